package io.pgreflex.host.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.PipelinePlanner;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ConnectionBudgetTest {
  private static final String SOURCE =
      "- {kind: postgres-notify, id: s%d, dsn: '%s', channels: [a]}\n";

  private final TestHost rig = TestHost.on(TestPostgres.shared());

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void oneDatabaseUnderTwoAddressesIsCountedOnce() {
    String dsn = rig.source.dsn();
    String respelled =
        dsn.contains("localhost")
            ? dsn.replace("localhost", "127.0.0.1")
            : dsn.replace("127.0.0.1", "localhost");
    assertThat(respelled).isNotEqualTo(dsn);

    rig.source.sql("ALTER DATABASE %s CONNECTION LIMIT 9".formatted(rig.source.name()));
    assertThat(excesses(dsn, respelled)).isEmpty();

    rig.source.sql("ALTER DATABASE %s CONNECTION LIMIT 8".formatted(rig.source.name()));
    assertThat(excesses(dsn, respelled))
        .singleElement()
        .asString()
        .contains("6 of the 8 connections of the database " + rig.source.name());
  }

  @Test
  void aRolesLimitCountsAcrossDatabases() {
    rig.source.sql("CREATE USER budgeted PASSWORD 'budgeted' CONNECTION LIMIT 8");
    try {
      String login = "', user: budgeted, password: 'budgeted";
      assertThat(excesses(rig.source.dsn() + login, rig.target.dsn() + login))
          .singleElement()
          .asString()
          .contains(
              "6 of the 8 connections of the role budgeted",
              "CONNECTION LIMIT of the role budgeted to 12");
    } finally {
      rig.source.sql("DROP USER budgeted");
    }
  }

  private List<Fault> excesses(String first, String second) {
    HostConfig config =
        rig.load("sources:\n" + SOURCE.formatted(1, first) + SOURCE.formatted(2, second));
    return ConnectionBudget.excesses(config, PipelinePlanner.of(config));
  }
}
