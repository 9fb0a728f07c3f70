package io.pgreflex.source.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.LockYield;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;

/** Installs and removes the schema {@code pgstream}, which all sources of a database share. */
final class OutboxSchema {
  static final String PUBLICATION = "pgstream_events";

  private static final String LOCK = "SELECT pg_advisory_xact_lock(hashtext('pgstream'), 0)";
  // A function that its author had to put beside its table would outlive the schema.
  private static final String DROP =
      """
      DO $$ DECLARE drafter regprocedure; BEGIN
        FOR drafter IN SELECT p.oid FROM pgstream.subscriptions s
          JOIN pg_proc p ON p.proname = 'pgstream_' || replace(s.id::text, '-', '')
        LOOP EXECUTE format('DROP FUNCTION %%s CASCADE', drafter); END LOOP;
      END $$;
      DROP PUBLICATION IF EXISTS %s;
      DROP SCHEMA pgstream CASCADE"""
          .formatted(PUBLICATION);

  private OutboxSchema() {}

  static boolean exists(Session session) {
    return has(session, "commits");
  }

  static void install(Session session) {
    session.transaction(
        () -> {
          session.script(LOCK);
          if (exists(session)) {
            upgrade(session);
            return;
          }
          if (has(session, "subscriptions") || has(session, "events")) {
            throw Fault.setup(
                "The schema pgstream holds the tables of another program.",
                "Copy its subscriptions aside, drop it, start again and insert them anew.");
          }
          session.script(Sql.ensureSchema("pgstream"));
          session.script(script("tables.sql") + script("triggers.sql") + sinceFirstRelease());
        });
  }

  /**
   * Creates the publication, unless it exists and publishes the events.
   *
   * @return its {@link #signature}
   */
  static String publish(Session session) {
    LockYield.transaction(
        session,
        () -> {
          session.script(LOCK);
          if (signature(session).isEmpty()) {
            // The rest of an event is read from the table. Column lists came with version 15.
            boolean lists = session.script("SHOW server_version_num").get(0).number(0) >= 150_000;
            session.script(
                "DROP PUBLICATION IF EXISTS %1$s; CREATE PUBLICATION %1$s FOR TABLE pgstream.events %2$s WITH (publish = 'insert')"
                    .formatted(PUBLICATION, lists ? "(stream_id, created_at, xid, seq)" : ""));
          }
        });
    return signature(session);
  }

  /** A text that changes whenever the publication does. It is empty if no events are published. */
  static String signature(Session session) {
    String sql =
        """
        SELECT concat_ws(' ', p.oid, p.xmin, r.oid) FROM pg_publication p
        JOIN pg_publication_rel r ON r.prpubid = p.oid AND r.prrelid = 'pgstream.events'::regclass
        WHERE p.pubname = $1 AND p.pubinsert AND to_jsonb(r) ->> 'prqual' IS NULL""";
    return session.query(sql, PUBLICATION).stream().map(row -> row.text(0)).findAny().orElse("");
  }

  static void dropIfUnread(Session session) {
    LockYield.transaction(
        session,
        () -> {
          session.script(LOCK);
          if (session.script("SELECT FROM pgstream.readers").isEmpty()) {
            session.script(DROP);
          }
        });
  }

  /** Upgrades a schema that an earlier release installed, if this role owns it. */
  private static void upgrade(Session session) {
    String lacking =
        """
        SELECT FROM pg_class WHERE oid = 'pgstream.subscriptions'::regclass
          AND pg_has_role(relowner, 'USAGE') AND to_regproc('pgstream.acquire') IS NULL""";
    if (!session.script(lacking).isEmpty()) {
      session.script(LockYield.SHORT_WAITS + ";" + sinceFirstRelease());
    }
  }

  private static String sinceFirstRelease() {
    return script("locks.sql") + script("expire.sql");
  }

  private static boolean has(Session session, String table) {
    String sql = "SELECT FROM pg_tables WHERE schemaname = 'pgstream' AND tablename = $1";
    return !session.query(sql, table).isEmpty();
  }

  private static String script(String name) {
    return Uncheck.get(() -> IOUtils.toString(OutboxSchema.class.getResource(name), UTF_8));
  }
}
