package io.pgreflex.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.fault.Fault;
import io.pgreflex.testkit.Ports;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class SeveralHostsTest {
  private static TestPostgres standbyServer;
  private static String standby;
  private static String primary;
  private static String down;

  @BeforeAll
  static void startAStandby() {
    standbyServer = TestPostgres.own();
    standbyServer.write("standby.signal", "");
    standbyServer.configure();
    standby = standbyServer.host() + ":" + standbyServer.port();
    primary = TestPostgres.shared().host() + ":" + TestPostgres.shared().port();
    down = "127.0.0.1:" + Ports.free();
  }

  @AfterAll
  static void stop() {
    standbyServer.close();
  }

  @Test
  void targetSessionAttrsChoosesTheServerAndThePrimaryIsTheDefault() {
    for (String wanted : List.of("primary", "read-write")) {
      assertThat(reach("target_session_attrs=" + wanted, down, standby, primary))
          .isEqualTo(primary);
    }
    for (String wanted : List.of("standby", "read-only", "prefer-standby")) {
      assertThat(reach("target_session_attrs=" + wanted, down, primary, standby))
          .isEqualTo(standby);
    }
    assertThat(reach("target_session_attrs=any", down, standby, primary)).isEqualTo(standby);
    assertThat(reach("target_session_attrs=prefer-standby", down, primary)).isEqualTo(primary);
    assertThat(reach("", standby, primary)).isEqualTo(primary);
    assertThat(reach("", standby)).isEqualTo(standby);
    String readOnly = "options=-c%20default_transaction_read_only%3Don&target_session_attrs=";
    assertThat(reach(readOnly + "read-only", primary, standby)).isEqualTo(primary);
  }

  @Test
  void replicationGoesToThePrimaryEvenIfAnyServerWouldDo() {
    String dsn =
        "postgres://postgres@%s,%s/postgres?target_session_attrs=any".formatted(standby, primary);
    try (ReplicationConnection sender =
        ReplicationConnection.open(ConnectionSettings.of(dsn), "test")) {
      assertThat(sender.row("SELECT pg_is_in_recovery()").isTrue(0)).isFalse();
    }
  }

  @Test
  void withoutAFittingServerItIsAnOutageThatNamesEach() {
    assertThatThrownBy(() -> reach("", down, standby))
        .isInstanceOfSatisfying(Fault.class, f -> assertThat(f.kind()).isEqualTo(Fault.Kind.OUTAGE))
        .hasMessageContainingAll(down, standby + "/postgres: it is a read-only standby");
  }

  @Test
  void aRefusedLoginEndsTheSearchAndNamesTheServerThatRefused() {
    assertThatThrownBy(() -> reach("user=nobody&password=x", down, standby, primary))
        .hasMessageContainingAll(standby, "password authentication failed")
        .hasMessageNotContainingAny(down, primary);
  }

  @Test
  void loadBalancingReachesEveryServer() {
    String random = "load_balance_hosts=random&target_session_attrs=any";
    assertThat(Stream.generate(() -> reach(random, primary, standby)).limit(60).distinct().limit(2))
        .containsExactlyInAnyOrder(primary, standby);
  }

  @Test
  void aSilentServerIsPassedOverAfterTheTimeOut() throws IOException {
    try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThatThrownBy(
              () -> reach("connect_timeout=1", "127.0.0.1:" + silent.getLocalPort(), down))
          .hasMessageContainingAll("has not answered for 1 s", down);
    }
  }

  @Test
  void aSourceItsStateAndATargetAllFindThePrimary() {
    try (TestHost rig = TestHost.withItems()) {
      String hosts = "postgres://postgres@%s,%s/".formatted(down, primary);
      rig.start(
          (TestHost.SHOP + "reactions:\n" + TestHost.recorder("all", "sources: [shop]"))
              .replace("${SOURCE}", hosts + rig.source.name())
              .replace("${TARGET}", hosts + rig.target.name()));
      rig.source.sql("INSERT INTO items VALUES (1, 10)");
      rig.awaitCalls("add|1|10");
    }
  }

  /** The server that messages name, having checked that it is the one that answers. */
  private static String reach(String parameters, String... hosts) {
    String dsn = "postgres://postgres@" + String.join(",", hosts) + "/postgres?" + parameters;
    try (Session session = Session.open(ConnectionSettings.of(dsn), "test")) {
      String reached =
          session.query("SELECT pg_is_in_recovery()").get(0).isTrue(0) ? standby : primary;
      assertThat(session.connection().endpoint()).hasToString("postgres@" + reached + "/postgres");
      return reached;
    }
  }
}
