package io.pgreflex.pipeline.merge;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceTables;
import io.pgreflex.store.StateStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Reads several sources in turns. Their transactions have no order of their own, so each turn is
 * written to the store before its events are handed on, and a replay follows the same turns.
 *
 * @param members by the ids that their tables are to have as feed, in a fixed order. Each must have
 *     a slot of its own
 */
public record MergedSource(
    String id, Map<String, Source> members, StateStore store, HostClock clock) implements Source {
  private static final String LOST_TURNS =
      "Source %s was restored or failed over, and lacks transactions that were read.";

  @Override
  public Capture open(@Nullable Bookmark saved, boolean acceptGap) {
    TurnLog turnLog = new TurnLog(store.turns());
    long first = saved == null ? 0 : TurnLog.turnAt(saved.position());
    List<ReadAhead> readers = new ArrayList<>();
    Semaphore arrivals = new Semaphore(0);
    boolean continues = saved != null;
    try {
      for (Map.Entry<String, Source> member : members.entrySet()) {
        int index = readers.size();
        Bookmark own = null;
        if (saved != null) {
          Position reached = turnLog.reached(index, first);
          own =
              new Bookmark(reached, saved.fingerprint().lines().toList().get(index))
                  .withGap(saved.gap());
        }
        Capture capture = member.getValue().open(own, acceptGap);
        // Turns are stored ahead of the saved position, and must be replayed as they were.
        if (own != null && capture.history().lacks(turnLog.reached(index, turnLog.next()))) {
          capture.close();
          capture =
              member.getValue().open(own.withGap(LOST_TURNS.formatted(member.getKey())), acceptGap);
        }
        readers.add(new ReadAhead(member.getKey(), capture, arrivals, clock));
        continues &= own != null && own.position().era() == capture.start().position().era();
      }
      Position start =
          saved != null && continues ? saved.position() : newEra(saved, turnLog, readers);
      return new MergedCapture(id, start, turnLog, readers, arrivals);
    } catch (RuntimeException e) {
      readers.forEach(ReadAhead::close);
      throw e;
    }
  }

  @Override
  public SourceTables describe() {
    return members.entrySet().stream()
        .map(each -> each.getValue().describe().renamed(t -> ReadAhead.under(each.getKey(), t)))
        .reduce(SourceTables.NONE, SourceTables::plus);
  }

  @Override
  public void protectWrites() {
    members.values().forEach(Source::protectWrites);
  }

  @Override
  public List<String> slotBlockers() {
    return members.values().stream().flatMap(member -> member.slotBlockers().stream()).toList();
  }

  @Override
  public Optional<Duration> verifyEvery() {
    return members.values().stream()
        .flatMap(member -> member.verifyEvery().stream())
        .min(Duration::compareTo);
  }

  private static Position newEra(
      @Nullable Bookmark saved, TurnLog turnLog, List<ReadAhead> readers) {
    for (int i = 0; i < readers.size(); i++) {
      turnLog.add(i, readers.get(i).capture().start().position());
    }
    long era = (saved == null ? Position.ORIGIN : saved.position()).nextEra();
    return TurnLog.startOf(turnLog.next(), era);
  }
}
