package io.pgreflex.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.ForeignKey;
import io.pgreflex.testkit.Captures;
import io.pgreflex.testkit.Postgres;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What a change means. */
class ChangesTest {
  private static final String VERSIONS = "io.pgreflex.testkit.Postgres#versions";

  @ParameterizedTest
  @MethodSource(VERSIONS)
  void everyOperationArrivesAndAnOldRowHoldsOnlyWhatWasSent(Postgres server) {
    try (Fixture f = new Fixture(server.newDatabase())) {
      f.sql(
          """
          CREATE TABLE t (id int PRIMARY KEY, v text);
          CREATE TABLE u (id int PRIMARY KEY, t_id int CONSTRAINT owner REFERENCES t);
          INSERT INTO t VALUES (0, 'old')""");
      f.track("public.t", "u").start();
      f.sql(
          "INSERT INTO t VALUES (1, NULL)",
          "UPDATE t SET v = 'b' WHERE id = 1",
          "UPDATE t SET id = 2 WHERE id = 1",
          "DELETE FROM t WHERE id = 2");

      assertThat(f.existing()).containsExactly("t 0|old");
      f.sql("TRUNCATE t, u");
      assertThat(f.changes())
          .containsExactly(
              "INSERT t 1|NULL",
              "UPDATE t 1|b",
              "UPDATE t 1|? > 2|b",
              "DELETE t 2|?",
              "TRUNCATE t",
              "TRUNCATE u");
      f.check();
      f.start().sql("INSERT INTO t VALUES (3, 'c')");
      assertThat(f.newTables()).isEmpty();
      assertThat(f.existing()).containsExactly("t 3|c");
      assertThat(f.events().get(0).relation()).isSameAs(f.capture.tables().get(0));
      assertThat(f.capture.foreignKeys())
          .containsExactly(
              new ForeignKey(
                  "owner",
                  f.capture.tables().get(1),
                  List.of("t_id"),
                  f.capture.tables().get(0),
                  List.of("id")))
          .isEqualTo(new Inspection(f.settings(), Captures.SOURCE).foreignKeys());
    }
  }
}
