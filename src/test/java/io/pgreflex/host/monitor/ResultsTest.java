package io.pgreflex.host.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ResultsTest {
  private static final String CONFIG =
      TestHost.SHOP
          + """
          queries:
          - {id: all, sources: [{sourceId: shop}], query: 'MATCH (i:items) RETURN i.id, i.n, i.note'}
          """;

  private final TestHost rig = TestHost.withItems();

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void pagesGiveEachRowOnceAndFollowChanges() {
    // Several times what one window holds, and one row that is larger than a window by itself.
    rig.source.sql(
        "INSERT INTO items SELECT g, g, repeat('x', 4000) FROM generate_series(1, 3000) g",
        "UPDATE items SET note = repeat('y', 5000000) WHERE id = 7");
    rig.start(CONFIG);
    assertSameAsTable();

    rig.source.sql(
        "DELETE FROM items WHERE id % 30 = 0",
        "UPDATE items SET n = -n WHERE id % 30 = 1",
        "INSERT INTO items SELECT g, g FROM generate_series(3001, 3050) g");
    Eventually.holds(() -> assertThat(monitor().result("all", null, 1).total()).isEqualTo(2950));
    assertSameAsTable();

    assertThatThrownBy(() -> monitor().result("all", "x", 1))
        .hasMessageContaining("start of a page");
    assertThatThrownBy(() -> monitor().result("all", null, 0)).hasMessageContaining("1 to 1000");
    assertThatThrownBy(() -> monitor().result("none", null, 1))
        .hasMessageContaining("no query none");
  }

  @Test
  void aPageNeverShowsAStateFromInsideATransaction() {
    rig.source.sql("INSERT INTO items VALUES (0, 0)");
    rig.start(CONFIG);
    rig.source.sql("INSERT INTO items SELECT g, 1 FROM generate_series(1, 60000) g");

    Set<Long> sizes = new HashSet<>();
    Eventually.holds(
        () -> {
          sizes.add(monitor().result("all", null, 1).total());
          assertThat(sizes).contains(60_001L);
        });
    assertThat(sizes).isSubsetOf(1L, 60_001L);
  }

  @Test
  void aSlowSubscriberIsCutOffWhileAPromptOneGoesOn() {
    rig.start(CONFIG);
    try (ResultSubscription prompt = monitor().changes("all");
        ResultSubscription slow = monitor().changes("all")) {
      List<Event> seen = new ArrayList<>();
      for (int id = 1; id <= 6; id++) {
        rig.source.sql("INSERT INTO items VALUES (%d, 1, repeat('x', 1000000))".formatted(id));
        int expected = id;
        Eventually.holds(
            () -> {
              seen.addAll(prompt.poll());
              assertThat(seen).hasSize(expected);
            });
      }
      assertThat(seen).extracting(Event::operation).containsOnly(Operation.INSERT);
      assertThat(slow.poll()).isEqualTo(seen.subList(0, 4));
      assertThatThrownBy(slow::poll).hasMessageContaining("faster than they were taken");

      rig.stop();
      assertThatThrownBy(prompt::poll).hasMessageContaining("has stopped");
    }
  }

  private void assertSameAsTable() {
    List<String> rows = new ArrayList<>();
    String next = null;
    do {
      ResultPage page = monitor().result("all", next, 400);
      page.rows().forEach(row -> rows.add(row.values().text(0) + "|" + row.values().text(1)));
      next = page.next();
    } while (next != null);
    assertThat(rows.stream().sorted().toList())
        .isEqualTo(rig.source.rows("SELECT id, n FROM items").stream().sorted().toList());
  }

  private HostMonitor monitor() {
    return rig.host().monitor();
  }
}
