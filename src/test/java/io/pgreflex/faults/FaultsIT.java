package io.pgreflex.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Breaks everything, in seeded bursts, under concurrent writers, and checks every change. Lossy
 * faults have rounds of their own, since a reported gap would excuse any other loss.
 */
class FaultsIT {
  private static final int BURST = 4;

  private final long seed = Long.getLong("faults.seed", 1);
  private final Random random = new Random(seed);
  private final FaultDeployment deployment = new FaultDeployment(isOnDisk());
  private final DeliveredChanges deliveries = new DeliveredChanges(deployment);
  private final FaultInjector saboteur = new FaultInjector(deployment, random);
  private final DeliveryAudit audit = new DeliveryAudit(deployment, deliveries);
  private final Map<InjectedFault, Integer> caused = new TreeMap<>();

  /** Whether the queries have next to no memory. */
  boolean isOnDisk() {
    return false;
  }

  @AfterEach
  void close() {
    deliveries.close();
    deployment.close();
  }

  @Test
  void oneOfEachFaultLosesNothingAndALossyOneIsReported() {
    start();
    // The edits share the last burst, since each costs a start of both hosts.
    List<InjectedFault> lossless = shuffled(InjectedFault.LOSSLESS);
    lossless.sort(Comparator.comparing(InjectedFault.EDITS::contains));
    round(lossless);
    round(List.of(InjectedFault.RESTORE_STATE));
    report();
  }

  @Test
  @Tag("long")
  void andSoDoAThousand() {
    start();
    int count = Integer.getInteger("faults.count", 1000);
    for (int i = 0; total() < count; i++) {
      List<InjectedFault> lossless = new ArrayList<>(InjectedFault.LOSSLESS);
      // The edits come half as often, since each costs a start of both hosts.
      lossless.removeAll(InjectedFault.EDITS);
      lossless.addAll(InjectedFault.LOSSLESS);
      Collections.shuffle(lossless, random);
      round(lossless);
      List<InjectedFault> burst =
          new ArrayList<>(List.of(InjectedFault.LOSSY.get(i % InjectedFault.LOSSY.size())));
      lossless.stream().distinct().limit(BURST - 1).forEach(burst::add);
      round(burst);
    }
    report();
  }

  private void start() {
    deployment.subscribe();
    // A follower gets nothing until its slot exists and its query has been filled.
    deployment.state.database().awaitRows("SELECT DISTINCT state FROM pgreflex.status", "running");
  }

  private void round(List<InjectedFault> faults) {
    long began = System.nanoTime();
    faults.stream().filter(InjectedFault.LOSSY::contains).forEach(saboteur::prepare);
    deployment.ledger.start(random.nextLong());
    awaitSaved();
    for (int from = 0; from < faults.size(); from += BURST) {
      letSomeThrough();
      saboteur.cause(faults.subList(from, Math.min(from + BURST, faults.size())));
    }
    deployment.ledger.stop();
    saboteur.relent();
    audit.check(faults);
    faults.forEach(fault -> caused.merge(fault, 1, Integer::sum));
    System.out.printf(
        "%d faults; the last took %d s: %s%n",
        total(), Duration.ofNanos(System.nanoTime() - began).toSeconds(), faults);
  }

  /** So that a backup is older than the saved state. */
  private void awaitSaved() {
    String now = deployment.source.database().value("SELECT pg_current_wal_lsn()");
    deployment
        .source
        .database()
        .awaitRows(
            "SELECT confirmed_flush_lsn > '%s' FROM pg_replication_slots WHERE slot_name LIKE '%%bank'"
                .formatted(now),
            "t");
  }

  /** Until any reaction is at work again, while others may still be down or catching up. */
  private void letSomeThrough() {
    String delivered = "SELECT count(*) FROM calls";
    long goal =
        Long.parseLong(deployment.target.database().value(delivered)) + 1 + random.nextInt(300);
    Eventually.holds(
        Duration.ofMinutes(3),
        () -> {
          deployment.hosts.requireAlive();
          assertThat(Long.parseLong(deployment.target.database().value(delivered)))
              .isGreaterThanOrEqualTo(goal);
        });
  }

  private List<InjectedFault> shuffled(List<InjectedFault> faults) {
    List<InjectedFault> deck = new ArrayList<>(faults);
    Collections.shuffle(deck, random);
    return deck;
  }

  private int total() {
    return caused.values().stream().mapToInt(Integer::intValue).sum();
  }

  private void report() {
    assertThat(audit.changes()).isGreaterThan(1000);
    System.out.printf(
        "Seed %d: %d changes survived %d faults, with %d gaps reported: %s%n",
        seed, audit.changes(), total(), audit.gaps(), caused);
  }
}
