/** Parses the text of a query into clauses and expressions. */
@NullMarked
package io.pgreflex.query.cypher;

import org.jspecify.annotations.NullMarked;
