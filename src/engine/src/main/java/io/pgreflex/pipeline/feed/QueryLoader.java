package io.pgreflex.pipeline.feed;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.SnapshotProgress;
import io.pgreflex.pipeline.SourceSnapshot;
import io.pgreflex.pipeline.query.LiveQuery;
import io.pgreflex.pipeline.query.QueryFault;
import io.pgreflex.query.Query;
import io.pgreflex.query.QuerySettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Fills new queries with the rows of one snapshot. */
final class QueryLoader {
  private final PipelineEntries entries;
  private final RunContext context;
  private final Map<QuerySettings, Query> queries = new LinkedHashMap<>();

  /** Compiles the queries, so that a mistake shows before any row is read. */
  QueryLoader(
      PipelineEntries entries,
      RunContext context,
      List<QuerySettings> settings,
      Map<String, Query> old) {
    this.entries = entries;
    this.context = context;
    Capture capture = context.capture();
    RuntimeException first = null;
    for (QuerySettings each : settings) {
      try {
        Query before = old.get(each.id());
        queries.put(each, Query.compile(each, capture.tables(), capture.foreignKeys(), before));
      } catch (Fault e) {
        if (first == null) {
          first = QueryFault.blame(each.id(), e);
        } else if (e.kind() == Fault.Kind.CONFIG) {
          // Otherwise each would cost a run of its own.
          entries.fitCheck.stopQuery(each.id(), e);
        }
      }
    }
    if (first != null) {
      throw first;
    }
  }

  Stream<Relation> results() {
    return queries.values().stream().map(Query::result);
  }

  List<LiveQuery> perform() {
    List<LiveQuery> seeded = new ArrayList<>(start(false, context.start()));
    if (seeded.size() < queries.size()) {
      try (SourceSnapshot snapshot = context.capture().snapshot()) {
        List<LiveQuery> reading = start(true, snapshot.position());
        read(snapshot, reading);
        seeded.addAll(reading);
      }
    }
    return seeded;
  }

  private List<LiveQuery> start(boolean bootstrap, Position floor) {
    List<LiveQuery> started = new ArrayList<>();
    for (Map.Entry<QuerySettings, Query> each : queries.entrySet()) {
      String id = each.getKey().id();
      if (requireNonNullElse(each.getKey().enableBootstrap(), true) == bootstrap) {
        started.add(
            LiveQuery.fresh(id, each.getValue(), floor, entries.query(id), context.store()));
      }
    }
    return started;
  }

  private void read(SourceSnapshot snapshot, List<LiveQuery> reading) {
    Commit taken = Commit.ofRead(context.source(), snapshot.position());
    Commit commit = taken.at(entries.sourceClock.now(context));
    for (Relation table : snapshot.tables()) {
      List<LiveQuery> users = reading.stream().filter(each -> each.reads(table)).toList();
      if (!users.isEmpty()) {
        SnapshotProgress progress = new SnapshotProgress(entries.source, table, context.clock());
        try {
          snapshot.read(
              table,
              row -> {
                Event event = new Event(commit, 0, table, Operation.INSERT, null, row, 0);
                users.forEach(each -> each.seed(event));
                progress.row();
              });
        } catch (Fault e) {
          throw e.code() == FailureCode.NO_PRIVILEGE ? new QueryFault(users.get(0).id(), e) : e;
        }
        progress.done();
      }
    }
    reading.forEach(each -> each.endSeeding(commit));
  }
}
