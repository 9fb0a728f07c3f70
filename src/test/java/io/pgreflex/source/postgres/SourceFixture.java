package io.pgreflex.source.postgres;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.KeyRange;
import io.pgreflex.pipeline.TableChange;
import io.pgreflex.pipeline.TableChunk;
import io.pgreflex.pipeline.TableReader;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.testkit.Captures;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A database with one source on it, which a test stops and starts as the pipeline would. */
public final class SourceFixture implements AutoCloseable {
  public static final String VERSIONS = "io.pgreflex.testkit.TestPostgres#versions";

  public final TestDatabase db;
  public ConnectionSettings connection;
  public List<SourceTableSettings> tables = List.of();
  public List<String> schemas = List.of();
  public boolean allTables;
  public List<Operation> operations = List.of();
  public String slotName;
  public String publicationName;
  public List<TableKey> tableKeys = List.of();
  public Capture capture;
  public Bookmark saved;

  public SourceFixture(TestDatabase db) {
    this.db = db;
    connection = db.settings();
  }

  public SourceFixture() {
    this(TestPostgres.shared().newDatabase());
  }

  public SourceFixture sql(String... scripts) {
    db.sql(scripts);
    return this;
  }

  public SourceFixture track(String... names) {
    tables = Stream.of(names).map(SourceTableSettings::of).toList();
    return this;
  }

  public SourceFixture track(String name, List<String> columns, String where) {
    tables = List.of(new SourceTableSettings(name, columns, where));
    return this;
  }

  /** Connects as a new role with these attributes. */
  public void connectAs(String attributes) {
    String role = "role_" + db.name();
    db.sql("CREATE ROLE " + role + " LOGIN PASSWORD 'secret' " + attributes);
    connection = ConnectionSettings.of(db.dsn().replace("postgres@", role + ":secret@"));
  }

  public PostgresSourceSettings settings() {
    return new PostgresSourceSettings(
        connection,
        tables,
        schemas,
        allTables,
        operations,
        slotName,
        publicationName,
        tableKeys,
        null,
        null,
        null);
  }

  public String slot() {
    return new PostgresSource(settings(), Captures.SOURCE).slot();
  }

  public SourceFixture start() {
    return start(false);
  }

  public SourceFixture start(boolean acceptGap) {
    stop();
    capture = settings().create(Captures.SOURCE).open(saved, acceptGap);
    saved = capture.start();
    return this;
  }

  public SourceFixture stop() {
    if (capture != null) {
      capture.close();
      capture = null;
    }
    db.awaitRows(
        "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'walsender'");
    return this;
  }

  /** A start is refused, and doctor says the same. Returns the message. */
  public String assertRefused(Fault.Kind kind, String... words) {
    String message = assertFault(this::start, kind, words);
    assertThat(errors()).contains(message);
    return message;
  }

  public List<String> errors() {
    return findings(true);
  }

  public List<String> warnings() {
    return findings(false);
  }

  private List<String> findings(boolean fatal) {
    return new PostgresSource(settings(), Captures.SOURCE)
        .diagnose(saved).stream()
            .filter(finding -> finding.fatal() == fatal)
            .map(finding -> finding.problem() + " " + finding.remedy())
            .toList();
  }

  /** The statement that a message advises. */
  public static String fixIn(String message) {
    return message.substring(message.indexOf("Run: ") + "Run: ".length(), message.indexOf(';'));
  }

  /** A transaction that has run the script and is still open. */
  public Connection begin(String script) throws SQLException {
    Connection open = db.connect();
    open.setAutoCommit(false);
    open.createStatement().execute(script);
    return open;
  }

  /** A query on the source's row of pg_stat_replication. */
  public String sender(String columns) {
    return "SELECT %s FROM pg_stat_replication JOIN pg_replication_slots ON pid = active_pid WHERE slot_name = '%s'"
        .formatted(columns, slot());
  }

  public void check() {
    capture.check();
    saved = new Bookmark(saved.position(), capture.fingerprint(), saved.lastCommit(), null);
  }

  /** What has been committed and not yet read. Its position is saved and confirmed. */
  public List<Event> events() {
    List<EventBatch> batches = Captures.batches(capture);
    saved =
        new Bookmark(
            batches.get(batches.size() - 1).next(),
            capture.fingerprint(),
            capture.lastCommit(),
            null);
    capture.confirm(saved.position());
    return batches.stream()
        .flatMap(batch -> batch.events().stream())
        .filter(event -> !event.relation().equals(Relation.CLOCK))
        .toList();
  }

  /** The same as text, such as "UPDATE t 1|? > 2|b". */
  public List<String> changes() {
    return events().stream().map(SourceFixture::show).toList();
  }

  /**
   * Each row that the tables have now, such as "t 1|a". An ordered table is read in tiny chunks.
   */
  public List<String> existing() {
    List<String> rows = new ArrayList<>();
    for (Relation table : capture.tables()) {
      read(table, chunk -> chunk.rows().forEach(row -> rows.add(table.name() + " " + show(row))));
    }
    return rows;
  }

  public void read(Relation table, Consumer<TableChunk> chunks) {
    TableReader reader = capture.reader();
    var request = new TableReader.Request(table, null, 1 << 16, Set.of(), true);
    if (reader.order(table).isEmpty()) {
      reader.readAll(request, chunks);
      return;
    }
    for (KeyRange rest = KeyRange.ALL; rest != null; ) {
      TableChunk chunk = reader.readRange(request, rest, 2, null);
      chunks.accept(chunk);
      rest = chunk.rest();
    }
  }

  public List<String> newTables() {
    return capture.changes().stream()
        .filter(TableChange::outdatesCopies)
        .map(change -> change.table().name())
        .toList();
  }

  public static String show(Event event) {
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

  public static String assertFault(Runnable work, Fault.Kind kind, String... words) {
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
