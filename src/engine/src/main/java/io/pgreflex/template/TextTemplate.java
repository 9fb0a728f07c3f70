package io.pgreflex.template;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.SpellingHints;
import io.quarkus.qute.Engine;
import io.quarkus.qute.EvalContext;
import io.quarkus.qute.IfSectionHelper;
import io.quarkus.qute.LoopSectionHelper;
import io.quarkus.qute.ValueResolver;
import io.quarkus.qute.ValueResolvers;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jboss.logging.Logger;

/**
 * Text with {@code {{path}}} tags. It is thread-safe. A {@link SqlTemplate} is built on one, and
 * writes a placeholder for each value.
 */
public final class TextTemplate {
  private static final Logger LOG = Logger.getLogger(TextTemplate.class);
  static final String PART = "part";

  private static final String RENDERING = "rendering";
  private static final Engine QUTE =
      Engine.builder()
          .addSectionHelpers(new IfSectionHelper.Factory(), new LoopSectionHelper.Factory())
          .addValueResolvers(
              ValueResolvers.mapperResolver(),
              ValueResolver.builder()
                  .applyToBaseClass(TemplateScope.class)
                  .resolveSync(TextTemplate::resolve)
                  .build())
          .useAsyncTimeout(false)
          .build();

  private record Rendering(TextTemplate template, Function<TemplateValue, String> format) {}

  final List<TemplatePart> parts;
  private final String source;

  private final List<PathLookup.Field> fields;
  private final io.quarkus.qute.Template sections;

  TextTemplate(String source, boolean sql) {
    QuteTranslator translator = new QuteTranslator(source, sql);
    this.source = source;
    parts = List.copyOf(translator.parts);
    fields = translator.fieldsNeeded();
    sections = QUTE.parse(translator.qute.toString());
  }

  /** Throws a {@link TemplateException} if it is not a template. */
  public static TextTemplate compile(String source) {
    return new TextTemplate(source, false);
  }

  /** See {@link TemplateException#atSetting}. */
  public static TextTemplate ofSetting(String source, String... path) {
    return TemplateException.atSetting(() -> compile(source), path);
  }

  public String render(Event event) {
    return renderWith(event, TemplateValue::display);
  }

  /**
   * @param escape makes a value safe for where the text goes. The template's own text is left alone
   * @throws TemplateException if a value to write is missing or was not sent
   */
  public String render(Event event, UnaryOperator<String> escape) {
    return renderWith(event, value -> escape.apply(value.display()));
  }

  /** The format gives the text that stands for a value. */
  String renderWith(Event event, Function<TemplateValue, String> format) {
    try {
      return sections
          .data("scope", TemplateScope.of(event))
          .setAttribute(RENDERING, new Rendering(this, format))
          .render();
    } catch (io.quarkus.qute.TemplateException e) {
      // Qute wraps what a resolver throws, once for each level of sections.
      TemplateException ours = ExceptionUtils.throwableOfType(e, TemplateException.class);
      throw ours != null ? ours : e;
    }
  }

  TemplateValue value(TemplatePart.Output output, TemplateScope scope) {
    return evaluate(output.value(), scope, output.offset());
  }

  /** Throws a CONFIG fault if the template needs an old value that this table never sends. */
  public void check(Relation relation) {
    if (relation.isMessage()) {
      return;
    }
    for (PathLookup.Field field : fields) {
      String name = field.column();
      int column = relation.indexOf(name);
      // Only a warning: the column may yet be added, or this kind of change may never happen.
      if (column < 0) {
        LOG.warnf(
            "A template uses %s.%s, but the events of %s have no such column. %s",
            field.row(), name, relation.label(), SpellingHints.hint(name, relation.columnNames()));
      } else if (field.row().equals("before")
          && !relation.wholeOldRow()
          && !relation.key().contains(column)) {
        throw new Fault(
            FailureCode.OLD_VALUES_NOT_SENT,
            "A template uses before.%s, but PostgreSQL sends only the key of an old row of %s."
                .formatted(name, relation.label()));
      }
    }
  }

  private <T> T evaluate(Function<TemplateScope, T> part, TemplateScope scope, int offset) {
    try {
      return part.apply(scope);
    } catch (TemplateException e) {
      throw e.at(source, offset);
    } catch (Fault e) {
      throw new TemplateException(e.getMessage()).at(source, offset);
    }
  }

  private static Object resolve(EvalContext reference) {
    Rendering rendering = (Rendering) reference.getAttribute(RENDERING);
    TextTemplate template = rendering.template();
    TemplateScope scope = (TemplateScope) reference.getBase();
    TemplatePart part =
        template.parts.get(Integer.parseInt(reference.getName().substring(PART.length())));
    if (part instanceof TemplatePart.Output output) {
      return rendering.format().apply(template.value(output, scope));
    } else if (part instanceof TemplatePart.Section section) {
      return template.evaluate(section.answer(), scope, section.offset());
    }
    return ((TemplatePart.Text) part).text();
  }
}
