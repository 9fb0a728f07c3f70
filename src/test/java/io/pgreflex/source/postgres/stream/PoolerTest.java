package io.pgreflex.source.postgres.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.dsn.Endpoint;
import io.pgreflex.source.postgres.SourceFixture;
import io.pgreflex.testkit.PgBouncer;
import io.pgreflex.testkit.Programs;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A pooler in the way is named as such. */
class PoolerTest {
  private static final int PASSES_REPLICATION_SINCE = 23;

  @ParameterizedTest
  @ValueSource(strings = {"extra_float_digits", "extra_float_digits,replication"})
  void pgBouncerIsRecognisedWhetherItRefusesOrIgnoresTheParameter(
      String ignored, @TempDir Path folder) throws Exception {
    String program = Programs.require("pgbouncer").toString();
    String version =
        new String(
            new ProcessBuilder(program, "--version").start().getInputStream().readAllBytes(),
            UTF_8);
    assumeTrue(Integer.parseInt(version.split("\\.", -1)[1]) < PASSES_REPLICATION_SINCE);
    try (SourceFixture f = new SourceFixture();
        PgBouncer pooler = new PgBouncer(f.db.server(), ignored, folder)) {
      f.sql("CREATE TABLE t (id int PRIMARY KEY)").track("t");
      f.connection = ConnectionSettings.of(pooler.dsn(f.db));

      f.assertRefused(Fault.Kind.SETUP, "is a connection pooler", "own host and port");
      try (Session application = Session.openUnpinned(f.connection, "test")) {
        assertThat(application.script("SELECT count(*) FROM t"))
            .as("our search path has not leaked")
            .hasSize(1);
      }
    }
  }

  @Test
  void neonsPoolerIsKnownByItsName() {
    Endpoint endpoint = ConnectionSettings.of("postgres://ep-1-pooler.neon.invalid/db").endpoint();
    assertThat(WalSenders.poolerByName(endpoint).orElseThrow().remedy())
        .endsWith("ep-1.neon.invalid.");
  }
}
