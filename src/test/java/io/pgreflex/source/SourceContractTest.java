package io.pgreflex.source;

import io.pgreflex.testkit.Rig;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What every source that reads a database must do. */
class SourceContractTest {
  private static final String INSERT = "INSERT INTO items VALUES (%1$d, %1$d)";

  enum Kind {
    POSTGRES("kind: postgres, tables: [public.items]", "after.id", INSERT),
    POLL("kind: postgres-poll, table: items, pollSince: n, pollInterval: 50ms", "after.id", INSERT),
    OUTBOX("kind: postgres-outbox", "after.new.id", INSERT),
    NOTIFY("kind: postgres-notify, channels: [items]", "after.id", "NOTIFY items, '{\"id\": %d}'");

    private final String keys;
    private final String id;
    private final String write;

    Kind(String keys, String id, String write) {
      this.keys = keys;
      this.id = id;
      this.write = write;
    }
  }

  @ParameterizedTest
  @EnumSource
  void deliversOnceAndInOrderAcrossARestartOrSaysThatItMayHaveMissedSome(Kind kind) {
    String config =
        """
        sources: [{id: it, dsn: '${SOURCE}', %s}]
        reactions:
        - {kind: storedproc-postgres, id: sync, sources: [it], dsn: '${TARGET}', defaultTemplate: {
           added: "CALL record('add', {{param %s}}, 0)", truncated: "CALL record('gap', 0, 0)"}}
        """
            .formatted(kind.keys, kind.id);
    try (Rig rig = Rig.withItems().start(config)) {
      if (kind == Kind.OUTBOX) {
        rig.source.sql(
            "INSERT INTO pgstream.subscriptions (key, stream_id, operation, schema_name, table_name)"
                + " VALUES ('k', 1, 'INSERT', 'public', 'items')");
      }
      rig.source.sql(String.format(kind.write, 1), String.format(kind.write, 2));
      rig.target.awaitRows("SELECT id FROM calls WHERE op = 'add' ORDER BY seq", "1", "2");
      rig.stop().source.sql(String.format(kind.write, 3));
      rig.start(config).source.sql(String.format(kind.write, 4));
      rig.target.awaitRows(
          "SELECT string_agg(CASE op WHEN 'gap' THEN op ELSE id::text END, ' ' ORDER BY seq) FROM calls",
          kind == Kind.NOTIFY ? "gap 1 2 gap 4" : "1 2 3 4");
    }
  }
}
