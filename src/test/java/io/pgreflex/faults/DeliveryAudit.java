package io.pgreflex.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.StatusRow;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestDatabase;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Lets everything catch up, and compares what each reaction was given with what the source has
 * committed. A reaction may differ only after a lossy fault, and only if it is marked as having
 * missed changes. A follower of a query may instead have been given the right difference. A kept
 * table may never differ.
 */
final class DeliveryAudit {
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final Set<String> QUERY_FOLLOWERS = Set.of("queried", "threefold", "kafka");
  private static final String ORDER_AND_SPLITS =
      """
      SELECT count(*) FILTER (WHERE lsn < previous), count(*) FILTER (WHERE lsn = previous AND tx <> previous_tx)
      FROM (SELECT lsn, tx, lag(lsn) OVER w AS previous, lag(tx) OVER w AS previous_tx
            FROM calls, CAST(split_part(event, ':', 3) AS pg_lsn) AS lsn
            WHERE reaction = '%s' WINDOW w AS (ORDER BY seq)) pairs
      """;

  private final FaultDeployment deployment;
  private final DeliveredChanges deliveries;
  private final TestDatabase source;
  private final TestDatabase target;
  private Map<String, String> lastRows = Map.of();
  private long changes;
  private int gaps;

  DeliveryAudit(FaultDeployment deployment, DeliveredChanges deliveries) {
    this.deployment = deployment;
    this.deliveries = deliveries;
    this.source = deployment.source.database();
    this.target = deployment.target.database();
  }

  /** Checks all since the last audit, and then forgets it. The writers must have stopped. */
  void check(List<InjectedFault> caused) {
    boolean lossy = !Collections.disjoint(caused, InjectedFault.LOSSY);
    HostConfig hostConfig = deployment.config();
    // A source that crosses a gap gives its followers only what comes after, so this keeps writing.
    long since = deployment.ledger.latestVersion();
    awaitVersionAfter(
        since,
        hostConfig,
        () -> {
          if (lossy) {
            resyncWhereAsked(hostConfig);
          }
          deployment.ledger.writeSentinel();
        });
    // Each may share its batch with changes that another sink has yet to deliver, except the last.
    for (int i = 0; i < 2; i++) {
      awaitVersionAfter(deployment.ledger.writeSentinel() - 1, hostConfig, () -> {});
    }
    checkKeptTables();

    Set<String> marked = marked(hostConfig);
    if (!lossy) {
      // After a promotion, only a host that has lived through it knows how far these came.
      assertThat(marked)
          .isSubsetOf(
              caused.contains(InjectedFault.PROMOTE_SOURCE)
                  ? DeliveredChanges.AT_LEAST_ONCE
                  : List.of());
    }
    List<String> committed = source.rows("SELECT id, op, version FROM truth ORDER BY seq");
    Map<String, String> rows =
        source.rows("SELECT id, version FROM accounts").stream()
            .map(row -> row.split("\\|", -1))
            .collect(Collectors.toMap(row -> row[0], row -> row[1]));
    deliveries
        .read()
        .forEach(
            (reaction, given) -> {
              String id = reaction.equals("queried") ? deployment.config.queriedId() : reaction;
              if (!lossy || !marked.contains(id)) {
                AuditResult verdict =
                    lossy && QUERY_FOLLOWERS.contains(reaction)
                        ? AuditResult.ofRows(lastRows, given, rows)
                        : AuditResult.of(committed, given);
                assertThat(verdict)
                    .as("%s, after %s", reaction, caused)
                    .isEqualTo(AuditResult.CLEAN);
              }
            });
    assertThat(
            target.rows(
                "SELECT version FROM calls WHERE reaction = 'direct' GROUP BY 1 HAVING count(version) > 1"))
        .isEmpty();
    if (!lossy) {
      List.of("direct", "queried")
          .forEach(
              each -> assertThat(target.value(ORDER_AND_SPLITS.formatted(each))).isEqualTo("0|0"));
    }
    assertThat(deployment.state.database().rows("SELECT reason FROM pgreflex.dead_letters"))
        .isEmpty();
    assertThat(deliveries.surprises()).isEmpty();

    lastRows = rows;
    changes += committed.size();
    gaps += lossy && !marked.isEmpty() ? 1 : 0;
    Eventually.holds(() -> marked.forEach(new Admin(hostConfig)::acknowledge));
    source.sql("TRUNCATE truth");
    deliveries.clear();
  }

  /** How many changes have been checked. */
  long changes() {
    return changes;
  }

  /** How many lossy faults left reactions marked. */
  int gaps() {
    return gaps;
  }

  private void awaitVersionAfter(long version, HostConfig hostConfig, Runnable meanwhile) {
    Eventually.holds(
        PATIENCE,
        () -> {
          deployment.hosts.requireAlive();
          meanwhile.run();
          Map<String, List<String>> behind = deliveries.read();
          behind
              .values()
              .removeIf(given -> given.stream().anyMatch(change -> versionOf(change) > version));
          assertThat(behind.keySet()).as(() -> new Admin(hostConfig).status().toString()).isEmpty();
        });
  }

  private static long versionOf(String change) {
    return change.endsWith("NULL")
        ? 0
        : Long.parseLong(change.substring(change.lastIndexOf('|') + 1));
  }

  /** As an operator would, who does what the status says. */
  private static void resyncWhereAsked(HostConfig hostConfig) {
    new Admin(hostConfig)
        .status().stream()
            .filter(row -> row.detail().contains("pgreflex resync"))
            .map(StatusRow::source)
            .distinct()
            .forEach(new Admin(hostConfig)::resync);
  }

  private void checkKeptTables() {
    EditableConfig config = deployment.config;
    String sums = "SELECT id %% %d, sum(balance) FROM accounts GROUP BY 1 ORDER BY 1";
    target.awaitRows(
        "SELECT bucket, total FROM sums ORDER BY 1",
        source.rows(sums.formatted(config.buckets())).toArray(String[]::new));
    target.awaitRows(
        "TABLE " + config.copyTable() + " ORDER BY 1",
        source.rows("TABLE accounts ORDER BY 1").toArray(String[]::new));
  }

  private static Set<String> marked(HostConfig hostConfig) {
    Set<String> marked =
        new Admin(hostConfig)
            .status().stream()
                .filter(row -> row.missedChanges() != null)
                .map(StatusRow::id)
                .collect(Collectors.toSet());
    assertThat(marked).doesNotContain("table", "copy");
    return marked;
  }
}
