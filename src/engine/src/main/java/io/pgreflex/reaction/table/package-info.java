/** The reaction {@code postgres-table}, which keeps a copy of a query's result or of a table. */
@NullMarked
package io.pgreflex.reaction.table;

import org.jspecify.annotations.NullMarked;
