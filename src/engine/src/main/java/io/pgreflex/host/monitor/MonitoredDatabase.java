package io.pgreflex.host.monitor;

import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ReplicationSlot;
import java.util.function.Predicate;

/**
 * A database that a pipeline reads.
 *
 * @param source the pipeline's id
 * @param slot picks the slots that it reads there
 * @param listens whether it depends on NOTIFY
 */
public record MonitoredDatabase(
    String source,
    ConnectionSettings connection,
    Predicate<ReplicationSlot> slot,
    boolean listens) {}
