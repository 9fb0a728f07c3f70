package io.pgreflex.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.run.Host;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.TestPostgres;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The first start on what release 0.1.0 stored has an edited config. */
class EditedUpgradeTest {
  private static final String CALLS =
      "SELECT string_agg(id::text, ' ' ORDER BY seq) FROM calls WHERE reaction = '%s'";

  @Test
  @Tag("long")
  void doctorChangesNothingAndNoEditLosesAChangeInSilence() {
    try (ReleasedState released = new ReleasedState(TestPostgres.shared())) {
      String original = ReleasedState.file("pgreflex.yaml");
      HostConfig edited =
          load(
              released,
              original
                  .replace("id: torn", "id: whole\n    renamedFrom: torn")
                  .replaceFirst("  - kind: \\S+\n    id: paused\n(    .*\n)+", "")
                  .replace("schema: mirror", "schema: other"));
      assertThat(Admin.requireStored(edited).doctor())
          .filteredOn(found -> found.problem().startsWith("A start would"))
          .extracting(found -> found.subject() + ": " + found.problem().split("\\.", -1)[0])
          .containsExactly(
              "reaction whole: A start would rename it",
              "reaction paused: A start would orphan it");
      assertThat(released.shop.rows("SELECT version FROM pgreflex.migrations"))
          .containsExactly("1");

      released.shop.sql("INSERT INTO orders VALUES (6, 1, 60, 'paid')");
      try (Host host = Host.start(edited)) {
        released.report.awaitRows(CALLS.formatted("torn"), "2 3 4 5 6");
        released.report.awaitRows(
            "SELECT id FROM other.orders ORDER BY 1",
            released.shop.rows("SELECT id FROM orders ORDER BY 1").toArray(String[]::new));
      }
      try (Host host = Host.start(load(released, original.replace("id: torn", "id: whole")))) {
        Eventually.holds(() -> assertThat(host.unready()).isEmpty());
        new Admin(host).setPaused("paused", false);
        released.report.awaitRows(CALLS.formatted("paused"), "2 3 4 5 6");
      }
    }
  }

  private static HostConfig load(ReleasedState released, String yaml) {
    var variables =
        Map.of("SHOP", released.shop.dsn(), "PGREFLEX_SHARED_REPORT", released.report.dsn());
    return HostConfig.load(
        HostProcess.folderWith(yaml).resolve("pgreflex.yaml"), variables, name -> name);
  }
}
