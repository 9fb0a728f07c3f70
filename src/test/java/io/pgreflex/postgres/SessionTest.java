package io.pgreflex.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.login.VertxLogin;
import io.pgreflex.testkit.Logged;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Also pins the Vert.x internals that {@link VertxLogin} relies on. */
class SessionTest {
  @Test
  void aWarningOfTheServerIsLoggedOnceAndANoticeIsNot() {
    try (Logged logged = new Logged();
        Session warned = Session.open(TestPostgres.shared().admin().settings(), "test")) {
      warned.script(
          "DO $$ BEGIN RAISE WARNING 'disk is low'; RAISE WARNING 'disk is low'; RAISE NOTICE 'chatter'; END $$");
      assertThat(logged.text()).containsOnlyOnce("warns: disk is low").doesNotContain("chatter");
    }
  }

  @Test
  void aDatabasesLimitOnIdleSessionsDoesNotApply() {
    try (TestDatabase database = TestPostgres.shared().newDatabase()) {
      database.sql("ALTER DATABASE " + database.name() + " SET idle_session_timeout = '1h'");
      try (Session session = Session.openUnpinned(database.settings(), "test")) {
        assertThat(session.script("SHOW idle_session_timeout").get(0).text(0)).isEqualTo("0");
        session.script(Session.RESET);
        assertThat(session.script("SHOW idle_session_timeout").get(0).text(0)).isEqualTo("0");
      }
    }
  }

  @Test
  void theServerParsesParametersSoNoneIsCoerced() {
    try (Session session = Session.open(TestPostgres.shared().admin().settings(), "test")) {
      assertThat(session.query("SELECT jsonb_typeof($1)", "{\"a\": 1}").get(0).text(0))
          .isEqualTo("object");
      assertThatThrownBy(() -> session.query("SELECT $1::int", 5_000_000_000L))
          .isInstanceOfSatisfying(Fault.class, f -> assertThat(f.sqlState()).isEqualTo("22003"));
      assertThat(session.query("SELECT $1::text IS NULL", (Object) null).get(0).isTrue(0)).isTrue();
    }
  }

  @Test
  void aFlightNamesTheStatementThatFailed() {
    try (Session session = Session.open(TestPostgres.shared().admin().settings(), "test")) {
      StatementBatch batch = session.batch();
      for (int i = 0; i < 50_000; i++) {
        batch.addRow("SELECT 1 / $1::int", Tuple.of(String.valueOf(i - 40_000)));
      }
      assertThatThrownBy(batch::run).hasMessageContaining("division by zero");
      assertThat(batch.completed()).isEqualTo(40_000);
    }
  }

  @Test
  void aSessionThatGaveUpOnAnAnswerNeverTakesItForTheNext() {
    try (Session session = Session.open(TestPostgres.shared().admin().settings(), "test")) {
      Consumer<Tuple> failing =
          row -> {
            throw Fault.outage("given up");
          };
      assertThatThrownBy(() -> session.script("VALUES (1), (2)", failing)).hasMessage("given up");
      assertThatThrownBy(() -> session.script("SELECT 3")).hasMessageContaining("was lost");
    }
  }

  @Test
  void aValueLargerThanAnyBufferArrivesWhole() {
    byte[] blob = new byte[5_000_000];
    new Random(1).nextBytes(blob);
    try (Session session = Session.open(TestPostgres.shared().admin().settings(), "test")) {
      List<ByteBuffer> blobs = new ArrayList<>();
      session.blobs("SELECT $1::bytea FROM generate_series(1, 2)", blobs::add, blob);
      assertThat(blobs).containsExactly(ByteBuffer.wrap(blob), ByteBuffer.wrap(blob));
    }
  }

  @Test
  void sslVerifiesTheCertificateAndTheNameAndScramThePassword() {
    try (TestPostgres server = TestPostgres.own()) {
      server.admin().sql("CREATE ROLE app LOGIN PASSWORD 'p@ss:w/rd+%'");
      String dsn = "postgres://app:p@ss:w/rd+%@localhost:" + server.port() + "/postgres";
      assertRefused(secure(dsn, null), "does not offer TLS");

      Path root = server.enableTls();
      try (Session session = Session.open(secure(dsn, root), "test")) {
        String ssl =
            "SELECT ssl, repeat('x', 3000000) FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
        assertThat(session.query(ssl).get(0).isTrue(0)).isTrue();
      }
      assertRefused(secure(dsn, null), "certificate is not accepted");
      assertRefused(secure(dsn.replace("localhost", "127.0.0.1"), root), "is not accepted");
      assertRefused(secure(dsn.replace("w/rd", "wrong"), root), "password authentication failed");
      assertRefused(secure(dsn.replace(":p@ss:w/rd+%", ""), root), "asks for a password");
    }
  }

  @Test
  void keysWinOverTheDsnWhichWinsOverTheEnvironment() {
    var settings =
        new ConnectionSettings(
            "postgresql://my_db/shop", null, null, null, "ann", null, null, null, null, null);
    assertThat(settings.endpoint(Map.of("PGPORT", "6000", "PGHOST", "x", "PGUSER", "y")))
        .hasToString("ann@my_db:6000/shop");
  }

  private static ConnectionSettings secure(String dsn, Path root) {
    return new ConnectionSettings(dsn, null, null, null, null, null, null, true, root, null);
  }

  private static void assertRefused(ConnectionSettings settings, String reason) {
    assertThatThrownBy(() -> Session.open(settings, "test"))
        .isInstanceOfSatisfying(Fault.class, f -> assertThat(f.kind()).isEqualTo(Fault.Kind.SETUP))
        .hasMessageContaining(reason)
        .hasMessageNotContaining("p@ss");
  }
}
