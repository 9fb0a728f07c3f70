package io.pgreflex.web.console;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.definition.DefinitionView;
import io.pgreflex.host.monitor.EntryMetrics;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.monitor.EntryMetrics.Health;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OverviewTest {
  private static final EntryMetrics.Trouble REFUSED =
      new EntryMetrics.Trouble("Refused.", "Start it.", null, FailureCode.UNREACHABLE, true);

  @Test
  void fiftyReactionsThatFailAlikeAreOneConcernAndEachHasARowOfItsOwn() {
    List<EntryView> nodes =
        new ArrayList<>(List.of(node(DefinitionCategory.SOURCE, "shop", "running", null)));
    for (int i = 0; i < 50; i++) {
      nodes.add(node(DefinitionCategory.REACTION, "r" + i, "down", REFUSED, "shop"));
    }
    EntryOverview overview = new EntryOverview(nodes);

    assertThat(OperatorAlerts.of(overview))
        .singleElement()
        .returns("Reactions r0, r1, r2 and 47 more are down", OperatorAlert::title)
        .returns("Refused.", OperatorAlert::cause)
        .returns("Start it.", OperatorAlert::remedy);
    assertThat(OverviewGraph.of(overview).columns().get(2).nodes()).isEqualTo(nodes.subList(1, 51));
  }

  @Test
  void aResyncIsNotOfferedJustBecauseAFailureHasThatWord() {
    var denied =
        new EntryMetrics.Trouble(
            "No access to resync_log.", "", null, FailureCode.NO_PRIVILEGE, true);
    EntryOverview overview =
        new EntryOverview(List.of(node(DefinitionCategory.SOURCE, "shop", "stopped", denied)));
    assertThat(OperatorAlerts.of(overview).get(0).actions().toString())
        .contains("/doctor")
        .doesNotContain("/resync");
  }

  @Test
  void aStoppedSourceComesFirstWithItsResyncAndWhatWaitsForItIsNotBlamed() {
    var gap =
        new EntryMetrics.Trouble(
            "The slot is gone.", "Read it again.", null, FailureCode.CHANGES_MISSED, true);
    EntryOverview overview =
        new EntryOverview(
            List.of(
                node(DefinitionCategory.REACTION, "held", "paused", null),
                node(DefinitionCategory.SOURCE, "shop", "stopped", gap),
                node(DefinitionCategory.REACTION, "mail", "waiting", null, "shop")));

    List<OperatorAlert> concerns = OperatorAlerts.of(overview);

    assertThat(concerns)
        .extracting(OperatorAlert::title)
        .containsExactly("Source shop is stopped", "Reaction held is paused");
    assertThat(concerns.get(0).effect()).isEqualTo("Nothing reaches mail.");
    assertThat(concerns.get(0).actions().get(0).url()).isEqualTo("/console/sources/shop/resync");
    assertThat(OperatorAlerts.of(overview, overview.named("reactions", "mail")))
        .containsExactly(concerns.get(0));
  }

  @Test
  void aStandbyShowsNoRateOfZero() {
    EntryView node = node(DefinitionCategory.SOURCE, "shop", "running", null, true);

    assertThat(node.pulse()).isEqualTo("–");
    assertThat(HeadlineFigure.of(new EntryOverview(List.of(node))).get(0).value()).isEqualTo("–");
  }

  @Test
  void anEdgeThatSkipsTheQueriesDoesNotRunBehindOne() {
    EntryOverview overview =
        new EntryOverview(
            List.of(
                node(DefinitionCategory.SOURCE, "shop", "running", null),
                node(DefinitionCategory.QUERY, "big", "running", null, "shop"),
                node(DefinitionCategory.REACTION, "both", "running", null, "big", "shop")));

    assertThat(OverviewGraph.of(overview).edges())
        .extracting(OverviewGraph.Edge::path)
        .contains("M28 0.5C32 0.5 32 1.0 36 1.0h28C68 1.0 68 0.5 72 0.5");
  }

  @Test
  void markupInAnErrorOrItsRemedyIsText() {
    var trouble =
        new EntryMetrics.Trouble(
            "<i>cause", "Run `<u>this` <s>now", null, FailureCode.UNAVAILABLE, true);
    EntryOverview overview =
        new EntryOverview(List.of(node(DefinitionCategory.SOURCE, "\"><q>", "down", trouble)));

    String html = PageTemplates.render("parts/concerns", Map.of("it", OperatorAlerts.of(overview)));

    assertThat(html)
        .contains("&lt;i&gt;cause", "<code>&lt;u&gt;this</code>")
        .doesNotContain("<i>", "<u>", "<s>", "<q>");
  }

  private static EntryView node(
      DefinitionCategory category,
      String id,
      String state,
      EntryMetrics.Trouble trouble,
      String... follows) {
    return node(category, id, state, trouble, false, follows);
  }

  private static EntryView node(
      DefinitionCategory category,
      String id,
      String state,
      EntryMetrics.Trouble trouble,
      boolean standby,
      String... follows) {
    Health health =
        trouble != null ? Health.FAILING : state.equals("running") ? Health.GOOD : Health.IDLE;
    String detail = trouble == null ? "" : trouble.problem() + " " + trouble.remedy();
    var traffic = new EntryMetrics.Traffic(0, 0, 0, 0, null);
    return new EntryView(
        new DefinitionView(category, id, "kind", List.of(follows), null, false, Map.of(), null),
        new EntryMetrics(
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
