package io.pgreflex.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.StatusRow;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.run.Host;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * A host in this process, between a source database and a target database of its own. A config
 * names them as ${SOURCE} and ${TARGET}.
 */
public final class TestHost implements AutoCloseable {
  /** The start of a config whose source "shop" tracks the table that {@link #withItems} makes. */
  public static final String SHOP =
      "sources: [{kind: postgres, id: shop, dsn: '${SOURCE}', tables: [public.items]}]\n";

  /** Templates for the procedure that {@link #withItems} makes. */
  public static final String RECORD =
      """
      {added: "CALL record('add', {{param after.id}}, {{param after.n}})", \
      updated: "CALL record('set', {{param after.id}}, {{param after.n}})", \
      deleted: "CALL record('del', {{param before.id}}, NULL)"}""";

  public final TestDatabase source;
  public final TestDatabase target;
  private final Map<String, Object> beans = new ConcurrentHashMap<>();
  private String role = "postgres";
  private HostConfig config;
  private Host host;

  public TestHost(TestDatabase source, TestDatabase target) {
    this.source = source;
    this.target = target;
  }

  public static TestHost on(TestPostgres server) {
    return new TestHost(server.newDatabase(), server.newDatabase());
  }

  /**
   * With a source table items(id, n), and a target procedure that is not idempotent: it appends to
   * the table calls, and refuses an n that is in the table refused.
   */
  public static TestHost withItems() {
    return withItems(TestPostgres.shared(), TestPostgres.shared());
  }

  public static TestHost withItems(TestPostgres ofSource, TestPostgres ofTarget) {
    TestHost rig = new TestHost(ofSource.newDatabase(), ofTarget.newDatabase());
    rig.source.sql("CREATE TABLE items (id int PRIMARY KEY, n int, note text)");
    rig.target.sql("CREATE TABLE calls (seq serial, op text, id int, n int, xid xid8)");
    rig.target.sql("CREATE TABLE refused (n int)");
    return rig.createProcedure();
  }

  public TestHost createProcedure() {
    target.sql(
        """
        CREATE PROCEDURE record(op text, id int, value int) LANGUAGE plpgsql AS $$ BEGIN
          IF value IN (SELECT n FROM refused) THEN RAISE 'refusing %', value; END IF;
          INSERT INTO calls VALUES (DEFAULT, op, id, value, pg_current_xact_id());
        END $$
        """);
    return this;
  }

  /** One line of a list of reactions, which calls record. */
  public static String recorder(String id, String keys) {
    return "- {kind: storedproc-postgres, id: %s, dsn: '${TARGET}', %s, defaultTemplate: %s}\n"
        .formatted(id, keys, RECORD);
  }

  /** Makes the host connect as a new role that owns both databases, and is no superuser. */
  public TestHost asOwner() {
    role = "owner_" + source.name();
    source.sql("CREATE ROLE %s LOGIN REPLICATION PASSWORD 'secret'".formatted(role));
    Stream.of(source, target)
        .forEach(db -> db.sql("ALTER DATABASE %s OWNER TO %s".formatted(db.name(), role)));
    return this;
  }

  /** The role that the host connects as. */
  public String role() {
    return role;
  }

  /** The variables that a config may use. */
  public Map<String, String> variables() {
    String login = role.equals("postgres") ? "postgres@" : role + ":secret@";
    return Map.of(
        "SOURCE",
        source.dsn().replace("postgres@", login),
        "TARGET",
        target.dsn().replace("postgres@", login));
  }

  public TestHost bean(String name, Object handler) {
    beans.put(name, handler);
    return this;
  }

  /** Stops the host if one runs, starts one, and waits until it is ready. */
  public TestHost start(String yaml) {
    return launch(yaml).awaitReady();
  }

  /** The same without waiting. */
  public TestHost launch(String yaml) {
    stop();
    config = load(yaml);
    host = Host.start(config);
    return this;
  }

  /** Reads a config without starting it. */
  public HostConfig load(String yaml) {
    Path file = HostProcess.folderWith(yaml).resolve("pgreflex.yaml");
    return HostConfig.load(file, variables(), beans::get);
  }

  public TestHost awaitReady() {
    Eventually.holds(
        () -> assertThat(host.failure().isDone() ? List.of() : host.unready()).isEmpty());
    assertThat(host.failure()).isNotDone();
    return this;
  }

  public TestHost awaitUnready(String... reasons) {
    Eventually.holds(() -> assertThat(String.join("\n", host.unready())).contains(reasons));
    return this;
  }

  /** Waits until record has had exactly these calls, each as "op|id|n". */
  public void awaitCalls(String... calls) {
    target.awaitRows("SELECT op, id, n FROM calls ORDER BY seq", calls);
  }

  /** Waits until the source's slot is confirmed past all that has been written. */
  public void awaitConfirmed() {
    source.awaitRows(
        "SELECT bool_and(confirmed_flush_lsn >= '%s') FROM pg_replication_slots WHERE database = current_database()"
            .formatted(markWal()),
        "t");
  }

  /** The reactions that are marked as having missed changes. */
  public List<String> marked() {
    return new Admin(config)
        .status().stream().filter(row -> row.missedChanges() != null).map(StatusRow::id).toList();
  }

  public Host host() {
    return host;
  }

  public HostConfig config() {
    return config;
  }

  public TestHost stop() {
    if (host != null) {
      host.close();
      host = null;
    }
    return this;
  }

  @Override
  public void close() {
    stop();
    source.close();
    target.close();
  }

  /** Enough WAL follows the position that it returns for a host to find it worth saving. */
  private String markWal() {
    String lsn = source.value("SELECT pg_current_wal_lsn()");
    source.sql("SELECT pg_logical_emit_message(true, 'test', repeat('x', 20000))");
    return lsn;
  }
}
