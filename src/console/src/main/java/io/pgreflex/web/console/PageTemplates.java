package io.pgreflex.web.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.pgreflex.host.generate.DatabaseSurvey;
import io.quarkus.qute.Engine;
import io.quarkus.qute.HtmlEscaper;
import io.quarkus.qute.ReflectionValueResolver;
import io.quarkus.qute.SectionHelperFactory;
import io.quarkus.qute.TemplateLocator.TemplateLocation;
import io.quarkus.qute.UserTagSectionHelper;
import io.quarkus.qute.ValueResolver;
import io.quarkus.qute.Variant;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Renders the console's HTML. Every value is escaped, and one that is missing is an error. */
@RegisterForReflection(
    targets = {
      PageAction.class,
      HistoryChart.class,
      OperatorAlert.class,
      RowDiff.class,
      HeadlineFigure.class,
      OverviewGraph.class,
      RecentEvent.class,
      EntryView.class,
      DeadLetterView.class,
      DoctorLine.class,
      ResultTable.class,
      ReplicationObjects.class,
      ReactionChoice.class,
      DatabaseSurvey.class
    })
final class PageTemplates {
  private static final List<String> TAGS =
      List.of(
          "action",
          "cell",
          "concerns",
          "diff",
          "figures",
          "findings",
          "icon",
          "links",
          "prose",
          "server");

  private static final Engine ENGINE =
      Engine.builder()
          .addDefaults()
          .addSectionHelpers(
              TAGS.stream()
                  .map(tag -> new UserTagSectionHelper.Factory(tag, "parts/" + tag))
                  .toArray(SectionHelperFactory<?>[]::new))
          .addValueResolver(new ReflectionValueResolver())
          .addValueResolver(ofText("encoded", text -> URLEncoder.encode(text, UTF_8)))
          .addValueResolver(ofText("pieces", text -> List.of(text.split("`"))))
          .addResultMapper(new HtmlEscaper(List.of(Variant.TEXT_HTML)))
          .addLocator(name -> Optional.of(new Resource(name)))
          .strictRendering(true)
          .build();

  private record Resource(String name) implements TemplateLocation {
    @Override
    public Reader read() {
      // A tag may stand inside a line, where the line break that ends its file would show.
      return new StringReader(new String(resource(name + ".html"), UTF_8).stripTrailing());
    }

    @Override
    public Optional<Variant> getVariant() {
      return Optional.of(Variant.forContentType(Variant.TEXT_HTML));
    }
  }

  private PageTemplates() {}

  static String render(String name, Map<String, ?> data) {
    return ENGINE.getTemplate(name).render(data);
  }

  static byte[] resource(String name) {
    try (InputStream in = requireNonNull(PageTemplates.class.getResourceAsStream(name), name)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ValueResolver ofText(String name, Function<String, Object> property) {
    return ValueResolver.builder()
        .applyToBaseClass(String.class)
        .applyToName(name)
        .resolveSync(context -> property.apply((String) context.getBase()))
        .build();
  }
}
