package io.pgreflex.web.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.definition.DefinitionView;
import io.pgreflex.host.monitor.EntryMetrics;
import io.pgreflex.host.monitor.EntryMetrics.Health;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OverviewTest {
  private static final EntryMetrics.LastError REFUSED =
      new EntryMetrics.LastError("Refused.", "Start it.", null, FailureCode.UNREACHABLE, true);

  @Test
  void fiftyReactionsThatFailAlikeAreOneAlertAndEachHasARowOfItsOwn() {
    List<EntryView> entries =
        new ArrayList<>(List.of(entry(DefinitionCategory.SOURCE, "shop", "running", null)));
    for (int i = 0; i < 50; i++) {
      entries.add(entry(DefinitionCategory.REACTION, "r" + i, "down", REFUSED, "shop"));
    }
    EntryOverview overview = new EntryOverview(entries);

    assertThat(OperatorAlerts.of(overview))
        .singleElement()
        .returns("Reactions r0, r1, r2 and 47 more are down", OperatorAlert::title)
        .returns("Refused.", OperatorAlert::cause)
        .returns("Start it.", OperatorAlert::remedy);
    assertThat(OverviewGraph.of(overview).columns().get(2).entries())
        .isEqualTo(entries.subList(1, 51));
  }

  @Test
  void aResyncIsNotOfferedJustBecauseAFailureHasThatWord() {
    var denied =
        new EntryMetrics.LastError(
            "No access to resync_log.", "", null, FailureCode.NO_PRIVILEGE, true);
    EntryOverview overview =
        new EntryOverview(List.of(entry(DefinitionCategory.SOURCE, "shop", "stopped", denied)));
    assertThat(OperatorAlerts.of(overview).get(0).actions().toString())
        .contains("/doctor")
        .doesNotContain("/resync");
  }

  @Test
  void aStoppedSourceComesFirstWithItsResyncAndWhatWaitsForItIsNotBlamed() {
    var gap =
        new EntryMetrics.LastError(
            "The slot is gone.", "Read it again.", null, FailureCode.CHANGES_MISSED, true);
    EntryOverview overview =
        new EntryOverview(
            List.of(
                entry(DefinitionCategory.REACTION, "held", "paused", null),
                entry(DefinitionCategory.SOURCE, "shop", "stopped", gap),
                entry(DefinitionCategory.REACTION, "mail", "waiting", null, "shop")));

    List<OperatorAlert> alerts = OperatorAlerts.of(overview);

    assertThat(alerts)
        .extracting(OperatorAlert::title)
        .containsExactly("Source shop is stopped", "Reaction held is paused");
    assertThat(alerts.get(0).effect()).isEqualTo("Nothing reaches mail.");
    assertThat(alerts.get(0).actions().get(0).url()).isEqualTo("/console/sources/shop/resync");
    assertThat(OperatorAlerts.of(overview, overview.named("reactions", "mail")))
        .containsExactly(alerts.get(0));
  }

  @Test
  void aStandbyShowsNoRateOfZero() {
    EntryView entry = entry(DefinitionCategory.SOURCE, "shop", "running", null, true);

    assertThat(entry.activity()).isEqualTo("–");
    assertThat(HeadlineFigure.of(new EntryOverview(List.of(entry))).get(0).value()).isEqualTo("–");
  }

  @Test
  void anEdgeThatSkipsTheQueriesDoesNotRunBehindOne() {
    EntryOverview overview =
        new EntryOverview(
            List.of(
                entry(DefinitionCategory.SOURCE, "shop", "running", null),
                entry(DefinitionCategory.QUERY, "big", "running", null, "shop"),
                entry(DefinitionCategory.REACTION, "both", "running", null, "big", "shop")));

    assertThat(OverviewGraph.of(overview).edges())
        .extracting(OverviewGraph.Edge::path)
        .contains("M28 0.5C32 0.5 32 1.0 36 1.0h28C68 1.0 68 0.5 72 0.5");
  }

  private static EntryView entry(
      DefinitionCategory category,
      String id,
      String state,
      EntryMetrics.LastError trouble,
      String... follows) {
    return entry(category, id, state, trouble, false, follows);
  }

  private static EntryView entry(
      DefinitionCategory category,
      String id,
      String state,
      EntryMetrics.LastError trouble,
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
            null,
            null,
            standby,
            null));
  }
}
