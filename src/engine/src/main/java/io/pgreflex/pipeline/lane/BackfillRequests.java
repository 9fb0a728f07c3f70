package io.pgreflex.pipeline.lane;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.HeldKeys;
import io.pgreflex.pipeline.KeptTables;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.read.ReadProgress;
import io.pgreflex.pipeline.read.ReadPurpose;
import io.pgreflex.pipeline.read.TableRead;
import io.pgreflex.postgres.RecordJson;
import io.pgreflex.store.Backfills;
import io.pgreflex.store.Backfills.Request;
import io.pgreflex.store.StoredSlices;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables that one reaction is still to be given, in their order, and their saved progress. */
final class BackfillRequests {
  /** A request with its read, and the stored parts of its last chunk. */
  record Task(Request request, TableRead read, StoredSlices recorded) {}

  private final LaneContext context;
  private final RunContext run;
  private final Capture capture;
  private final Backfills saved;
  private final @Nullable KeptTables kept;
  private final Consumer<Runnable> withCheckpoint;
  private @Nullable List<ForeignKey> foreignKeys;
  private List<Task> tasks = new ArrayList<>();

  /** {@code withCheckpoint} commits a change to the store together with the reaction's marks. */
  BackfillRequests(
      LaneContext context,
      RunContext run,
      Backfills saved,
      @Nullable KeptTables kept,
      Consumer<Runnable> withCheckpoint) {
    this.context = context;
    this.run = run;
    this.capture = run.capture();
    this.saved = saved;
    this.kept = kept;
    this.withCheckpoint = withCheckpoint;
  }

  /** Reads the requests again. One that is unchanged keeps its read. */
  void load() {
    Map<Long, Request> requests = new HashMap<>(saved.all());
    requests.values().removeIf(request -> request.state() == Backfills.State.DONE);
    List<Task> loaded = new ArrayList<>();
    capture.tables().forEach(table -> addAfterParents(table, requests, loaded));
    if (kept != null && !loaded.isEmpty()) {
      kept.adopt(loaded.stream().map(task -> named(task.read.table())).toList());
    }
    tasks = loaded;
  }

  List<Task> all() {
    return tasks;
  }

  List<TableRead> reads() {
    return tasks.stream().map(Task::read).toList();
  }

  /** The first that is not paused. */
  Optional<Task> next() {
    return tasks.stream().filter(task -> task.request.state() == Backfills.State.DUE).findFirst();
  }

  /** The tables to read now. Only kept tables take the rows of two tables in any order. */
  List<TableRead> readable() {
    List<TableRead> due =
        tasks.stream()
            .filter(task -> task.request.state() == Backfills.State.DUE && !task.read.isDone())
            .map(Task::read)
            .limit(kept == null ? 1 : 2)
            .toList();
    return due.size() == 2
            && parentsOf(due.get(1).table()).anyMatch(due.get(0).table()::isSameTable)
        ? due.subList(0, 1)
        : due;
  }

  Optional<Task> of(TableRead read) {
    return tasks.stream().filter(task -> task.read.equals(read)).findAny();
  }

  boolean areOfKeptTables() {
    return kept != null;
  }

  HeldKeys.Page heldKeys(Relation table, @Nullable List<String> from) {
    return requireNonNull(kept).page(named(table), from);
  }

  /** Saves a task's progress and the checkpoint, in one transaction with the other change. */
  void save(Task task, int recorded, Runnable other) {
    TableRead read = task.read;
    withCheckpoint.accept(
        () -> {
          other.run();
          read.takeFlaw().ifPresent(this::markMissed);
          saved.save(
              task.request,
              RecordJson.write(read.progress()),
              read.rows(),
              read.expectedRows(),
              recorded);
        });
  }

  void abort(Task task, String why) {
    saved.abort(task.request, why);
    tasks.remove(task);
  }

  void finish(Task task) {
    withCheckpoint.accept(
        () -> {
          save(task, 0, () -> {});
          saved.finish(task.request);
        });
    tasks.remove(task);
  }

  void disconnect() {
    Optional.ofNullable(kept).ifPresent(KeptTables::disconnect);
  }

  private void markMissed(String cause) {
    run.store().missedChanges().mark(context.id(), run.source(), cause);
  }

  private Relation named(Relation table) {
    return context.reaction().names().of(table);
  }

  /** The target may well have the same foreign keys. */
  private void addAfterParents(Relation table, Map<Long, Request> requests, List<Task> loaded) {
    Request request = requests.remove(table.tableKey());
    if (request == null) {
      return;
    }
    Position since = request.since();
    boolean copied =
        since != null && !context.checkpoint().copiedAt(table.tableKey()).isBefore(since);
    if (copied || !context.planned().reaction().takes(named(table))) {
      saved.finish(request);
      return;
    }
    parentsOf(table).forEach(parent -> addAfterParents(parent, requests, loaded));
    TableRead read =
        tasks.stream()
            .filter(
                task ->
                    task.request.tableKey() == request.tableKey()
                        && task.request.number() == request.number())
            .map(Task::read)
            .findAny()
            .orElseGet(() -> newRead(table, request));
    loaded.add(new Task(request, read, saved.chunk(request)));
  }

  private Stream<Relation> parentsOf(Relation table) {
    foreignKeys = requireNonNullElseGet(foreignKeys, capture::foreignKeys);
    return foreignKeys.stream().filter(key -> key.from().isSameTable(table)).map(ForeignKey::to);
  }

  private TableRead newRead(Relation table, Request request) {
    ReadProgress first =
        kept != null && request.where() == null ? ReadProgress.COMPARING : ReadProgress.NEW;
    String json = request.progress();
    ReadProgress progress = json == null ? first : RecordJson.read(json, ReadProgress.class);
    return new TableRead(
        capture.reader(), table, purpose(table, request), request.where(), progress);
  }

  private ReadPurpose purpose(Relation table, Request request) {
    if (kept != null && request.where() == null) {
      return table.key().isEmpty() || kept.isComparable(named(table))
          ? ReadPurpose.KEPT_TABLE
          : ReadPurpose.REPLACEMENT;
    } else if (request.onDemand()) {
      return ReadPurpose.REPEAT;
    } else if (context.planned().mirrors()) {
      return ReadPurpose.REFILL;
    }
    // Release 0.1.0 may have given it any of the rows before it was stopped.
    boolean mayHaveRows = request.since() != null && !context.planned().isExactlyOnce();
    return mayHaveRows ? ReadPurpose.REPEAT : ReadPurpose.FIRST_COPY;
  }
}
