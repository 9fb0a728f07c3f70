/** Opens the slot, reads snapshots, and turns the replication stream into batches of events. */
@NullMarked
package io.pgreflex.source.postgres.stream;

import org.jspecify.annotations.NullMarked;
