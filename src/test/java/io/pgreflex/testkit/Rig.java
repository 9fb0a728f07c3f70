package io.pgreflex.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.Blueprint;
import io.pgreflex.host.Host;
import io.pgreflex.host.Status;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A host in this process, between a source database and a target database of its own. A config
 * names them as ${SOURCE} and ${TARGET}.
 */
public final class Rig implements AutoCloseable {
  /** The start of a config whose source "shop" tracks the table that {@link #withItems} makes. */
  public static final String SHOP =
      "sources: [{kind: postgres, id: shop, dsn: '${SOURCE}', tables: [public.items]}]\n";

  /** Templates for the procedure that {@link #withItems} makes. */
  public static final String RECORD =
      """
      {added: "CALL record('add', {{param after.id}}, {{param after.n}})", \
      updated: "CALL record('set', {{param after.id}}, {{param after.n}})", \
      deleted: "CALL record('del', {{param before.id}}, NULL)"}""";

  public final Database source;
  public final Database target;
  private final Map<String, Object> beans = new ConcurrentHashMap<>();
  private Blueprint blueprint;
  private Host host;

  public Rig(Database source, Database target) {
    this.source = source;
    this.target = target;
  }

  public static Rig on(Postgres server) {
    return new Rig(server.newDatabase(), server.newDatabase());
  }

  /**
   * With a source table items(id, n), and a target procedure that is not idempotent: it appends to
   * the table calls, and refuses an n that is in the table refused.
   */
  public static Rig withItems() {
    return withItems(Postgres.shared(), Postgres.shared());
  }

  public static Rig withItems(Postgres ofSource, Postgres ofTarget) {
    Rig rig = new Rig(ofSource.newDatabase(), ofTarget.newDatabase());
    rig.source.sql("CREATE TABLE items (id int PRIMARY KEY, n int, note text)");
    rig.target.sql("CREATE TABLE calls (seq serial, op text, id int, n int, xid xid8)");
    rig.target.sql("CREATE TABLE refused (n int)");
    return rig.createProcedure();
  }

  public Rig createProcedure() {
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

  public Rig bean(String name, Object handler) {
    beans.put(name, handler);
    return this;
  }

  /** Stops the host if one runs, starts one, and waits until it is ready. */
  public Rig start(String yaml) {
    return launch(yaml).awaitReady();
  }

  /** The same without waiting. */
  public Rig launch(String yaml) {
    stop();
    blueprint = load(yaml);
    host = Host.start(blueprint);
    return this;
  }

  /** Reads a config without starting it. */
  public Blueprint load(String yaml) {
    Path file = HostProcess.folderWith(yaml).resolve("pgreflex.yaml");
    return Blueprint.load(file, Map.of("SOURCE", source.dsn(), "TARGET", target.dsn()), beans::get);
  }

  public Rig awaitReady() {
    Eventually.holds(
        () -> assertThat(host.failure().isDone() ? List.of() : host.unready()).isEmpty());
    assertThat(host.failure()).isNotDone();
    return this;
  }

  public Rig awaitUnready(String... reasons) {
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
    return Status.of(blueprint).stream()
        .filter(row -> row.missedChanges() != null)
        .map(Status.Row::id)
        .toList();
  }

  public Host host() {
    return host;
  }

  public Blueprint blueprint() {
    return blueprint;
  }

  public Rig stop() {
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
