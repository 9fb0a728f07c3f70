package io.pgreflex.migration;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.fault.Diagnosis;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.AfterEach;

/** A host that keeps tables of a source, as a superuser or as their owner. */
abstract class MigrationFixture {
  static final String COPY =
      "- {kind: postgres-table, id: copy, sources: [shop], dsn: '${TARGET}'}\n";

  enum Role {
    SUPERUSER,
    OWNER
  }

  final TestHost rig = TestHost.on(TestPostgres.shared());

  @AfterEach
  void close() {
    rig.close();
  }

  void connectAs(Role role) {
    if (role == Role.OWNER) {
      rig.asOwner();
    }
  }

  /** Runs each script as the host's role, so that it owns what is made. */
  void atSource(String... scripts) {
    rig.source.sql(ArrayUtils.addFirst(scripts, "SET ROLE " + rig.role()));
  }

  void atTarget(String... scripts) {
    rig.target.sql(ArrayUtils.addFirst(scripts, "SET ROLE " + rig.role()));
  }

  static String tracking(String tables) {
    return "sources: [{kind: postgres, id: shop, dsn: '${SOURCE}', tables: [%s]}]\n"
        .formatted(tables);
  }

  /** Starts with a scope that only a superuser can publish. */
  void startWide(String scope, String rest) {
    String config =
        "sources: [{kind: postgres, id: shop, dsn: '${SOURCE}', %s}]\n%s".formatted(scope, rest);
    if (!rig.role().equals("postgres")) {
      new Admin(rig.load(config.replace("${SOURCE}", rig.source.dsn())))
          .replication(null)
          .createPublication(null);
    }
    rig.start(config);
  }

  /** Waits until the kept table has the source's rows, in the columns that the source has now. */
  void awaitMirrored(String table) {
    awaitSame(Mirrored.rowsOf(rig.source, table));
  }

  void awaitSame(String query) {
    awaitSame(query, query);
  }

  void awaitSame(String atTarget, String atSource) {
    Eventually.holds(
        () ->
            assertThat(rig.target.rows(atTarget))
                .as("%s %s", atTarget, rig.host().unready())
                .containsExactlyInAnyOrderElementsOf(rig.source.rows(atSource)));
  }

  void assertNoDeadLetters() {
    assertThat(rig.source.rows("SELECT reason FROM pgreflex.dead_letters")).isEmpty();
  }

  List<String> doctorsErrors(String config) {
    return new Admin(rig.load(config))
        .doctor().stream()
            .filter(each -> each.level() == Diagnosis.Level.ERROR)
            .map(each -> each.problem() + " " + each.remedy())
            .toList();
  }
}
