package io.pgreflex.web.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.host.config.ReactionChoice;
import io.pgreflex.host.generate.DatabaseSurvey;
import io.pgreflex.web.ConsoleRequest;
import io.quarkus.qute.CheckedTemplate;
import io.quarkus.qute.RawString;
import io.quarkus.qute.TemplateExtension;
import io.quarkus.qute.TemplateInstance;
import java.net.URLEncoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The files in {@code templates/pgreflex}. Quarkus implements these methods, and fails the build if
 * an expression does not fit their parameters. Every value is escaped.
 */
@CheckedTemplate(basePath = "pgreflex", defaultName = CheckedTemplate.HYPHENATED_ELEMENT_NAME)
final class PageTemplates {
  /** Declares the tags, such as <code>{#pgreflex/icon 'plus' /}</code>, to have them checked. */
  @CheckedTemplate(basePath = "tags/pgreflex")
  static final class TemplateTags {
    static native TemplateInstance action(PageAction it);

    static native TemplateInstance alerts(List<OperatorAlert> it);

    static native TemplateInstance cell(RowDiff.Cell it);

    static native TemplateInstance diff(RowDiff it);

    static native TemplateInstance figures(List<HeadlineFigure> it);

    static native TemplateInstance findings(List<DoctorLine> it);

    static native TemplateInstance icon(String it);

    static native TemplateInstance links(List<EntryView> it);

    static native TemplateInstance prose(String it);

    static native TemplateInstance server(String it);
  }

  private PageTemplates() {}

  static native TemplateInstance page(
      PageResponses.Page page, long failing, String deadLetters, String headers, RawString content);

  static native TemplateInstance signIn(boolean failed);

  static native TemplateInstance refusal(String problem, String remedy);

  static native TemplateInstance notice(Severity severity, String text);

  static native TemplateInstance overview(
      String headline,
      String counts,
      List<OperatorAlert> alerts,
      List<HeadlineFigure> figures,
      OverviewGraph graph);

  static native TemplateInstance entry(
      EntryView entry,
      EntryOverview overview,
      List<OperatorAlert> alerts,
      List<HeadlineFigure> figures,
      @Nullable ResultTable result,
      boolean day,
      List<HistoryChart> charts,
      List<RecentEvent> events);

  static native TemplateInstance deadLetters(
      @Nullable String owner,
      List<EntryView> owners,
      List<DeadLetterView> letters,
      List<PageAction> actions,
      List<PageAction> pager);

  static native TemplateInstance deadLetter(
      DeadLetterView letter, String eventId, String committed, RowDiff diff);

  static native TemplateInstance deadLetterGone();

  static native TemplateInstance replication(
      String source, List<String> sources, @Nullable ReplicationObjects objects);

  static native TemplateInstance doctor();

  static native TemplateInstance findings(List<DoctorLine> findings);

  static native TemplateInstance export(String yaml);

  static native TemplateInstance newTrigger(List<TriggerPages.ConnectionChoice> connections);

  static native TemplateInstance newWaiting();

  static native TemplateInstance newSteps(
      DatabaseSurvey survey,
      List<DoctorLine> faults,
      List<EntryView> feeds,
      List<String> operations,
      List<ReactionChoice> kinds,
      List<String> scripts,
      List<String> handlers,
      List<TriggerPages.ConnectionChoice> connections,
      List<EntryView> reactions,
      ReplicationObjects objects);

  static native TemplateInstance newColumns(String table, List<DatabaseSurvey.Attribute> columns);

  static native TemplateInstance newReplication(ReplicationObjects objects);

  static native TemplateInstance newReview(List<DoctorLine> findings, String script, String name);

  /** In a template, {@code pgreflex:base}. It goes before every path that a browser follows. */
  @TemplateExtension(namespace = "pgreflex")
  static String base() {
    return ConsoleRequest.current().base();
  }

  /** In a template, {@code pgreflex:encoded(text)}. */
  @TemplateExtension(namespace = "pgreflex")
  static String encoded(String text) {
    return URLEncoder.encode(text, UTF_8);
  }
}
