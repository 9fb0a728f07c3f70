/**
 * Sessions with PostgreSQL, replication, types and the catalog, over the subpackages {@code dsn},
 * {@code protocol} and {@code login}.
 */
@NullMarked
package io.pgreflex.postgres;

import org.jspecify.annotations.NullMarked;
