package io.pgreflex.web.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.host.defined.Category;
import io.pgreflex.host.defined.Entry;
import io.pgreflex.host.monitor.Reading;
import io.pgreflex.host.monitor.Reading.Health;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OverviewTest {
  private static final Reading.Trouble REFUSED =
      new Reading.Trouble("Refused.", "Start it.", null, FailureCode.UNREACHABLE, true);

  @Test
  void fiftyReactionsThatFailAlikeAreOneConcernAndEachHasARowOfItsOwn() {
    List<Node> nodes = new ArrayList<>(List.of(node(Category.SOURCE, "shop", "running", null)));
    for (int i = 0; i < 50; i++) {
      nodes.add(node(Category.REACTION, "r" + i, "down", REFUSED, "shop"));
    }
    Board board = new Board(nodes);

    assertThat(Triage.of(board))
        .singleElement()
        .returns("Reactions r0, r1, r2 and 47 more are down", Concern::title)
        .returns("Refused.", Concern::cause)
        .returns("Start it.", Concern::remedy);
    assertThat(Graph.of(board).columns().get(2).nodes()).isEqualTo(nodes.subList(1, 51));
  }

  @Test
  void aResyncIsNotOfferedJustBecauseAFailureHasThatWord() {
    var denied =
        new Reading.Trouble("No access to resync_log.", "", null, FailureCode.NO_PRIVILEGE, true);
    Board board = new Board(List.of(node(Category.SOURCE, "shop", "stopped", denied)));
    assertThat(Triage.of(board).get(0).actions().toString())
        .contains("/doctor")
        .doesNotContain("/resync");
  }

  @Test
  void aStoppedSourceComesFirstWithItsResyncAndWhatWaitsForItIsNotBlamed() {
    var gap =
        new Reading.Trouble(
            "The slot is gone.", "Read it again.", null, FailureCode.CHANGES_MISSED, true);
    Board board =
        new Board(
            List.of(
                node(Category.REACTION, "held", "paused", null),
                node(Category.SOURCE, "shop", "stopped", gap),
                node(Category.REACTION, "mail", "waiting", null, "shop")));

    List<Concern> concerns = Triage.of(board);

    assertThat(concerns)
        .extracting(Concern::title)
        .containsExactly("Source shop is stopped", "Reaction held is paused");
    assertThat(concerns.get(0).effect()).isEqualTo("Nothing reaches mail.");
    assertThat(concerns.get(0).actions().get(0).url()).isEqualTo("/console/sources/shop/resync");
    assertThat(Triage.of(board, board.named("reactions", "mail"))).containsExactly(concerns.get(0));
  }

  @Test
  void aStandbyShowsNoRateOfZero() {
    Node node = node(Category.SOURCE, "shop", "running", null, true);

    assertThat(node.pulse()).isEqualTo("–");
    assertThat(Figure.of(new Board(List.of(node))).get(0).value()).isEqualTo("–");
  }

  @Test
  void anEdgeThatSkipsTheQueriesDoesNotRunBehindOne() {
    Board board =
        new Board(
            List.of(
                node(Category.SOURCE, "shop", "running", null),
                node(Category.QUERY, "big", "running", null, "shop"),
                node(Category.REACTION, "both", "running", null, "big", "shop")));

    assertThat(Graph.of(board).edges())
        .extracting(Graph.Edge::path)
        .contains("M28 0.5C32 0.5 32 1.0 36 1.0h28C68 1.0 68 0.5 72 0.5");
  }

  @Test
  void markupInAnErrorOrItsRemedyIsText() {
    var trouble =
        new Reading.Trouble(
            "<i>cause", "Run `<u>this` <s>now", null, FailureCode.UNAVAILABLE, true);
    Board board = new Board(List.of(node(Category.SOURCE, "\"><q>", "down", trouble)));

    String html = Templates.render("parts/concerns", Map.of("it", Triage.of(board)));

    assertThat(html)
        .contains("&lt;i&gt;cause", "<code>&lt;u&gt;this</code>")
        .doesNotContain("<i>", "<u>", "<s>", "<q>");
  }

  private static Node node(
      Category category, String id, String state, Reading.Trouble trouble, String... follows) {
    return node(category, id, state, trouble, false, follows);
  }

  private static Node node(
      Category category,
      String id,
      String state,
      Reading.Trouble trouble,
      boolean standby,
      String... follows) {
    Health health =
        trouble != null ? Health.FAILING : state.equals("running") ? Health.GOOD : Health.IDLE;
    String detail = trouble == null ? "" : trouble.problem() + " " + trouble.remedy();
    var traffic = new Reading.Traffic(0, 0, 0, 0, null);
    return new Node(
        new Entry(category, id, "kind", List.of(follows), null, false, Map.of(), null),
        new Reading(
            category.toString(),
            id,
            state,
            health,
            detail,
            trouble,
            traffic,
            null,
            null,
            null,
            null,
            null,
            null,
            standby,
            null));
  }
}
