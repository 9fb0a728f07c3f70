package io.pgreflex.source.postgres.stream;

import io.pgreflex.event.Position;
import io.pgreflex.source.postgres.continuity.StreamRecheck;
import io.pgreflex.source.postgres.continuity.WalHistory;
import io.pgreflex.source.postgres.scope.TableName;
import java.util.function.Predicate;

/**
 * Where a capture begins.
 *
 * @param madeSlot whether the source created its slot, now or earlier, rather than finding it
 * @param isNew whether a table's earlier changes were not captured
 * @param lastCommit see {@link StreamRecheck#note}
 */
public record StartPoint(
    Position position,
    boolean madeSlot,
    Predicate<TableName> isNew,
    String lastCommit,
    WalHistory history) {}
