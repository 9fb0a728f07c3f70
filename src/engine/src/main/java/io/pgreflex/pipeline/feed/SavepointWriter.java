package io.pgreflex.pipeline.feed;

import io.pgreflex.event.Position;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.lane.OrderedLane;
import io.pgreflex.pipeline.query.LiveQuery;
import io.pgreflex.store.StateStore;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/** Commits a position together with the queries' changes and the reactions' checkpoints. */
final class SavepointWriter implements SafePosition.SavedState {
  private final StateStore store;
  private final List<LiveQuery> queries;
  private final Collection<OrderedLane> lanes;
  private final OrphanedEntries orphans;
  private final Capture capture;
  private String savedFingerprint;
  private String lastCommit;

  SavepointWriter(
      RunContext context,
      List<LiveQuery> queries,
      Collection<OrderedLane> lanes,
      OrphanedEntries orphans) {
    this.store = context.store();
    this.queries = queries;
    this.lanes = lanes;
    this.orphans = orphans;
    this.lastCommit = context.capture().start().lastCommit();
    this.capture = context.capture();
    this.savedFingerprint = capture.start().fingerprint();
  }

  void setLastCommit(String latest) {
    lastCommit = latest;
  }

  @Override
  public Consumer<Runnable> capture(Position position) {
    String commit = lastCommit;
    List<Runnable> queryWrites = queries.stream().map(LiveQuery::save).toList();
    return work -> commit(position, commit, queryWrites, work);
  }

  private void commit(Position position, String commit, List<Runnable> queryWrites, Runnable work) {
    lanes.forEach(lane -> lane.checkBefore(position));
    orphans.flush();
    String latest = capture.fingerprint();
    store.transaction(
        () -> {
          lanes.forEach(OrderedLane::saveCheckpoint);
          queryWrites.forEach(Runnable::run);
          work.run();
          store.source().save(position, commit);
          if (!latest.equals(savedFingerprint)) {
            store.source().saveFingerprint(latest);
          }
        });
    savedFingerprint = latest;
  }
}
