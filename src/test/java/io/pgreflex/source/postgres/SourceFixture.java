package io.pgreflex.source.postgres;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.SourceSnapshot;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.testkit.Captures;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A database with one source on it, which a test stops and starts as the pipeline would. */
final class SourceFixture implements AutoCloseable {
  static final String VERSIONS = "io.pgreflex.testkit.TestPostgres#versions";

  final TestDatabase db;
  ConnectionSettings connection;
  List<SourceTableSettings> tables = List.of();
  List<String> schemas = List.of();
  boolean allTables;
  List<Operation> operations = List.of();
  String slotName;
  String publicationName;
  List<TableKey> tableKeys = List.of();
  Capture capture;
  Bookmark saved;

  SourceFixture(TestDatabase db) {
    this.db = db;
    connection = db.settings();
  }

  SourceFixture() {
    this(TestPostgres.shared().newDatabase());
  }

  SourceFixture sql(String... scripts) {
    db.sql(scripts);
    return this;
  }

  SourceFixture track(String... names) {
    tables = Stream.of(names).map(SourceTableSettings::of).toList();
    return this;
  }

  SourceFixture track(String name, List<String> columns, String where) {
    tables = List.of(new SourceTableSettings(name, columns, where));
    return this;
  }

  /** Connects as a new role with these attributes. */
  void connectAs(String attributes) {
    String role = "role_" + db.name();
    db.sql("CREATE ROLE " + role + " LOGIN PASSWORD 'secret' " + attributes);
    connection = ConnectionSettings.of(db.dsn().replace("postgres@", role + ":secret@"));
  }

  PostgresSourceSettings settings() {
    return new PostgresSourceSettings(
        connection, tables, schemas, allTables, operations, slotName, publicationName, tableKeys);
  }

  String slot() {
    return ServerObjectNames.of(settings(), Captures.SOURCE).slot();
  }

  SourceFixture start() {
    return start(false);
  }

  SourceFixture start(boolean acceptGap) {
    stop();
    capture = settings().create(Captures.SOURCE).open(saved, acceptGap);
    saved = capture.start();
    return this;
  }

  SourceFixture stop() {
    if (capture != null) {
      capture.close();
      capture = null;
    }
    db.awaitRows(
        "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'walsender'");
    return this;
  }

  /** A start is refused, and doctor says the same. Returns the message. */
  String assertRefused(Fault.Kind kind, String... words) {
    String message = assertFault(this::start, kind, words);
    assertThat(errors()).contains(message);
    return message;
  }

  List<String> errors() {
    return findings(true);
  }

  List<String> warnings() {
    return findings(false);
  }

  private List<String> findings(boolean fatal) {
    return new SourceInspection(settings(), Captures.SOURCE)
        .diagnose(saved).stream()
            .filter(finding -> finding.fatal() == fatal)
            .map(finding -> finding.problem() + " " + finding.remedy())
            .toList();
  }

  /** The statement that a message advises. */
  static String fixIn(String message) {
    return message.substring(message.indexOf("Run: ") + "Run: ".length(), message.indexOf(';'));
  }

  /** A transaction that has run the script and is still open. */
  Connection begin(String script) throws SQLException {
    Connection open = db.connect();
    open.setAutoCommit(false);
    open.createStatement().execute(script);
    return open;
  }

  /** A query on the source's row of pg_stat_replication. */
  String sender(String columns) {
    return "SELECT %s FROM pg_stat_replication JOIN pg_replication_slots ON pid = active_pid WHERE slot_name = '%s'"
        .formatted(columns, slot());
  }

  void check() {
    saved = new Bookmark(saved.position(), capture.check(), saved.lastCommit(), null);
  }

  /** What has been committed and not yet read. Its position is saved and confirmed. */
  List<Event> events() {
    List<EventBatch> batches = Captures.batches(capture);
    saved =
        new Bookmark(
            batches.get(batches.size() - 1).next(), saved.memo(), capture.lastCommit(), null);
    capture.confirm(saved.position());
    return batches.stream()
        .flatMap(batch -> batch.events().stream())
        .filter(event -> !event.relation().equals(Relation.CLOCK))
        .toList();
  }

  /** The same as text, such as "UPDATE t 1|? > 2|b". */
  List<String> changes() {
    return events().stream().map(SourceFixture::show).toList();
  }

  /** Each row of a snapshot, such as "t 1|a". */
  List<String> existing() {
    try (SourceSnapshot snapshot = capture.snapshot()) {
      return rows(snapshot);
    }
  }

  List<String> newTables() {
    return capture.newTables().stream().map(Relation::name).toList();
  }

  static List<String> rows(SourceSnapshot snapshot) {
    List<String> rows = new ArrayList<>();
    for (Relation table : snapshot.tables()) {
      snapshot.read(table, row -> rows.add(table.name() + " " + show(row)));
    }
    return rows;
  }

  static String show(Event event) {
    String rows =
        Stream.of(event.before(), event.after())
            .filter(Objects::nonNull)
            .map(SourceFixture::show)
            .collect(joining(" > "));
    return (event.operation() + " " + event.relation().name() + " " + rows).strip();
  }

  static String show(Tuple row) {
    return IntStream.range(0, row.size())
        .mapToObj(i -> row.isSent(i) ? requireNonNullElse(row.text(i), "NULL") : "?")
        .collect(joining("|"));
  }

  static String assertFault(Runnable work, Fault.Kind kind, String... words) {
    return assertThatThrownBy(work::run)
        .hasMessageContainingAll(words)
        .isInstanceOfSatisfying(Fault.class, fault -> assertThat(fault.kind()).isEqualTo(kind))
        .actual()
        .getMessage();
  }

  @Override
  public void close() {
    if (capture != null) {
      capture.close();
    }
    db.close();
  }
}
