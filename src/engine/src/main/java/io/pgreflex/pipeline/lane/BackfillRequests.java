package io.pgreflex.pipeline.lane;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.pgreflex.event.Event;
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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
  private final @Nullable KeptTableFitter fitter;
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
    this.fitter = kept == null ? null : new KeptTableFitter(context, run, saved, kept);
    this.withCheckpoint = withCheckpoint;
  }

  /** Reads the requests again. One that is unchanged keeps its read. */
  void load() {
    Optional.ofNullable(fitter).ifPresent(KeptTableFitter::fitAll);
    Map<Long, Request> requests = new HashMap<>(saved.all());
    requests.values().removeIf(request -> request.state() == Backfills.State.DONE);
    List<Task> loaded = new ArrayList<>();
    capture.tables().forEach(table -> addAfterParents(table, requests, loaded));
    tasks = loaded;
  }

  /** Whether a kept table waits to be fitted. */
  boolean hasSetAside() {
    return fitter != null && fitter.hasSetAside();
  }

  /** Returns whether a kept table that was set aside is to be read now. */
  boolean retrySetAside() {
    return fitter != null && fitter.retry();
  }

  /**
   * The events that the kept tables can take. {@code asked} runs if a table must be read for the
   * others.
   */
  List<Event> fitting(List<Event> events, Runnable asked) {
    if (fitter == null) {
      return events;
    }
    List<Event> fitting = new ArrayList<>(events.size());
    Set<Relation> lacking = new HashSet<>();
    for (Event event : events) {
      Relation table = event.relation();
      if (!table.isTable() || (fitter.flows(table) && fitter.fits(event))) {
        fitting.add(event);
      } else if (fitter.flows(table) && !context.checkpoint().covers(event)) {
        lacking.add(table);
      }
    }
    for (Relation table : lacking) {
      if (tasks.stream()
          .noneMatch(
              task ->
                  task.read.table().isSameTable(table)
                      && task.request.where() == null
                      && !task.read.hasBegun())) {
        fitter.lacksRows(table);
        asked.run();
      }
    }
    return fitting.size() == events.size() ? events : fitting;
  }

  List<Task> all() {
    return tasks;
  }

  List<TableRead> reads() {
    return tasks.stream().map(Task::read).toList();
  }

  Optional<Task> next() {
    return due().findFirst();
  }

  /** The tables to read now. Only kept tables take the rows of two tables in any order. */
  List<TableRead> readable() {
    List<TableRead> due =
        due()
            .filter(task -> !task.read.isDone())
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

  /** Only for kept tables. */
  KeptTableFitter fitter() {
    return requireNonNull(fitter);
  }

  /** Asks for all rows of some tables and queries. */
  void askAgain(List<Relation> tables) {
    saved.ask(tables.stream().filter(Relation::isTable).toList());
    saved.askOnDemand(tables.stream().filter(Relation::isQuery).toList(), null);
  }

  HeldKeys heldKeys() {
    return kept != null ? kept : HeldKeys.NONE;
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
    Optional.ofNullable(fitter).ifPresent(tables -> tables.finished(task.read));
  }

  void disconnect() {
    Optional.ofNullable(kept).ifPresent(KeptTables::disconnect);
  }

  /** Those that are not paused, and do not refer to a table that is. */
  private Stream<Task> due() {
    Set<Long> paused = new HashSet<>();
    return tasks.stream()
        .filter(
            task -> {
              boolean waits =
                  task.request.state() != Backfills.State.DUE
                      || (!paused.isEmpty()
                          && parentsOf(task.read.table())
                              .map(Relation::tableKey)
                              .anyMatch(paused::contains));
              if (waits) {
                paused.add(task.request.tableKey());
              }
              return !waits;
            });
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
    } else if (fitter != null && !fitter.flows(table)) {
      if (fitter.leavesOut(table)) {
        saved.abort(request, "The table is left out.");
      }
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
      return kept.isComparable(named(table)) ? ReadPurpose.KEPT_TABLE : ReadPurpose.REPLACEMENT;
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
