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
import io.pgreflex.pipeline.Progress;
import io.pgreflex.pipeline.Snapshot;
import io.pgreflex.pipeline.Tenancy;
import io.pgreflex.query.Query;
import io.pgreflex.query.QuerySettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Fills new queries with the rows of one snapshot. */
final class Seeding {
  private final Roster roster;
  private final Tenancy tenancy;
  private final Map<QuerySettings, Query> queries = new LinkedHashMap<>();

  /** Compiles the queries, so that a mistake shows before any row is read. */
  Seeding(Roster roster, Tenancy tenancy, List<QuerySettings> settings, Map<String, Query> old) {
    this.roster = roster;
    this.tenancy = tenancy;
    Capture capture = tenancy.capture();
    RuntimeException first = null;
    for (QuerySettings each : settings) {
      try {
        queries.put(
            each, Query.compile(each, capture.tables(), capture.foreignKeys(), old.get(each.id())));
      } catch (Fault e) {
        if (first == null) {
          first = QueryFault.blame(each.id(), e);
        } else if (e.kind() == Fault.Kind.CONFIG) {
          // Otherwise each would cost a run of its own.
          roster.misfits().stopQuery(each.id(), e);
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
    List<LiveQuery> seeded = new ArrayList<>(start(false, tenancy.capture().start().position()));
    if (seeded.size() < queries.size()) {
      try (Snapshot snapshot = tenancy.capture().snapshot()) {
        List<LiveQuery> reading = start(true, snapshot.position());
        read(snapshot, reading);
        seeded.addAll(reading);
      }
    }
    return seeded;
  }

  private List<LiveQuery> start(boolean bootstrap, Position floor) {
    List<LiveQuery> started = new ArrayList<>();
    queries.forEach(
        (settings, query) -> {
          if (requireNonNullElse(settings.enableBootstrap(), true) == bootstrap) {
            started.add(LiveQuery.fresh(settings.id(), query, floor, roster, tenancy.store()));
          }
        });
    return started;
  }

  private void read(Snapshot snapshot, List<LiveQuery> reading) {
    Commit commit =
        Commit.ofSnapshot(tenancy.source(), snapshot.position()).at(roster.clock().now(tenancy));
    for (Relation table : snapshot.tables()) {
      List<LiveQuery> users =
          reading.stream()
              .filter(each -> each.query().tables().stream().anyMatch(table::isSameTable))
              .toList();
      if (!users.isEmpty()) {
        Progress progress = new Progress(roster.source(), table);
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
