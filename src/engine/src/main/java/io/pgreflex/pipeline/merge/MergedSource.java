package io.pgreflex.pipeline.merge;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceTables;
import io.pgreflex.store.StateStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Reads several sources in turns. Their transactions have no order of their own, so each turn is
 * written to the store before its events are handed on, and a replay follows the same turns.
 *
 * @param members in a fixed order
 * @param readsTables whether its query can be repaired, so that a member's gap need not stop it
 */
public record MergedSource(
    String id, List<MergeMember> members, StateStore store, boolean readsTables) implements Source {
  private static final Logger LOG = Logger.getLogger(MergedSource.class);

  @Override
  public Capture open(@Nullable Bookmark saved, boolean acceptGap) {
    TurnLog turnLog = new TurnLog(store.turns());
    List<ReadAhead> readers = new ArrayList<>();
    Semaphore arrivals = new Semaphore(0);
    String gap = saved == null ? null : saved.gap();
    if (gap != null && !acceptGap) {
      throw stop(gap);
    }
    try {
      for (MergeMember member : members) {
        MergeMember.Opened opened =
            member.open(saved == null ? null : progress(readers.size(), saved, turnLog));
        readers.add(new ReadAhead(member, opened, arrivals));
        gap = gap != null ? gap : opened.gap();
      }
      if (gap != null && !acceptGap && !readsTables) {
        store.source().setGap(gap);
        throw stop(gap + " Without enableBootstrap its tables cannot be read again.");
      } else if (gap != null) {
        LOG.warnf("Source %s reads its tables again. %s", id, gap);
      }
      Position start =
          saved != null && gap == null ? saved.position() : newEra(saved, turnLog, readers);
      return new MergedCapture(id, start, turnLog, readers, arrivals);
    } catch (RuntimeException e) {
      readers.forEach(ReadAhead::close);
      throw e;
    }
  }

  @Override
  public SourceTables describe() {
    return members.stream()
        .map(each -> each.source().describe().renamed(t -> ReadAhead.under(each.feed(), t)))
        .reduce(SourceTables.NONE, SourceTables::plus);
  }

  @Override
  public void protectWrites() {
    members.forEach(member -> member.former().protectWrites());
  }

  @Override
  public Optional<Duration> verifyEvery() {
    return members.stream()
        .flatMap(member -> member.source().verifyEvery().stream())
        .min(Duration::compareTo);
  }

  private Fault stop(String cause) {
    return Fault.gap(
        cause + " Changes may have been missed.",
        "Run `pgreflex resync --source %s` to go on from now."
            .formatted(members.get(0).state().source()));
  }

  private static MergeMember.Progress progress(int member, Bookmark saved, TurnLog turnLog) {
    long first = TurnLog.turnAt(saved.position());
    String fingerprint = saved.fingerprint().lines().toList().get(member);
    Bookmark own = new Bookmark(turnLog.reached(member, first), fingerprint).withGap(saved.gap());
    return new MergeMember.Progress(
        own, turnLog.reached(member, turnLog.next()), first == turnLog.next());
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
