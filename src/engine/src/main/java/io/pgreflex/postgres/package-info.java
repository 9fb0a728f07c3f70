/** Talking to PostgreSQL: connections, the wire protocol, replication, types and the catalog. */
@NullMarked
package io.pgreflex.postgres;

import org.jspecify.annotations.NullMarked;
