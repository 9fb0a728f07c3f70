/**
 * Continuous queries: from the changes of tables to the changes of a Cypher query's result. Nothing
 * here does I/O. {@link io.pgreflex.query.Query} is the entry point, and the subpackages are its
 * parts.
 */
@NullMarked
package io.pgreflex.query;

import org.jspecify.annotations.NullMarked;
