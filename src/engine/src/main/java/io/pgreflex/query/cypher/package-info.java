/** From the text of a query to its tree. */
@NullMarked
package io.pgreflex.query.cypher;

import org.jspecify.annotations.NullMarked;
