/**
 * The source {@code postgres}: the changes of tables, by logical replication. This package holds
 * the settings and the entry points. Its subpackages are layers, from the lowest: {@code scope},
 * {@code check}, {@code publication}, {@code continuity} and {@code stream}.
 */
@NullMarked
package io.pgreflex.source.postgres;

import org.jspecify.annotations.NullMarked;
