package io.pgreflex.source.postgres;

import io.pgreflex.event.Position;
import java.util.function.Predicate;

/**
 * Where a capture begins.
 *
 * @param madeSlot whether the source created its slot, now or earlier, rather than finding it
 * @param inSnapshot whether the sender is still in the snapshot of a slot that it has just made
 * @param isNew whether a table's earlier changes were not captured
 * @param lastCommit see {@link StreamRecheck#note}
 */
record StartPoint(
    Position position,
    boolean madeSlot,
    boolean inSnapshot,
    Predicate<TableName> isNew,
    String lastCommit,
    WalHistory history) {}
