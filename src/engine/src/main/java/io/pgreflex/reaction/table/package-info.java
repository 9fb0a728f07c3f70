/**
 * The reaction {@code postgres-table}: a table kept equal to a query's result or a source's table.
 */
@NullMarked
package io.pgreflex.reaction.table;

import org.jspecify.annotations.NullMarked;
