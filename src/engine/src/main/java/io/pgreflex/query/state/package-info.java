/** A query's state: packed rows, the count of their memory, and their saved form. */
@NullMarked
package io.pgreflex.query.state;

import org.jspecify.annotations.NullMarked;
