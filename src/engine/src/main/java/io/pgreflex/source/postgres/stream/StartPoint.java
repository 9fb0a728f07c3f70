package io.pgreflex.source.postgres.stream;

import io.pgreflex.event.Position;
import io.pgreflex.source.postgres.continuity.StreamRecheck;
import io.pgreflex.source.postgres.continuity.TableWatch;
import io.pgreflex.source.postgres.continuity.WalHistory;

/**
 * Where a capture begins.
 *
 * @param madeSlot whether the source created its slot, now or earlier, rather than finding it
 * @param lastCommit see {@link StreamRecheck#note}
 */
public record StartPoint(
    Position position,
    boolean madeSlot,
    TableWatch.Baseline baseline,
    String lastCommit,
    WalHistory history) {}
