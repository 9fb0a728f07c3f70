package io.pgreflex.template;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A statement with {@code {{param path}}} tags. It is thread-safe. */
public final class SqlTemplate {
  // The protocol counts parameters in 16 bits.
  static final int MAX_PARAMETERS = 65_535;

  private final TextTemplate template;
  private final List<TemplatePart.Output> outputs = new ArrayList<>();
  private final @Nullable String fixedText;

  private SqlTemplate(TextTemplate template) {
    this.template = template;
    StringBuilder text = new StringBuilder();
    for (TemplatePart part : template.parts) {
      if (part instanceof TemplatePart.Output output) {
        text.append(placeholder(outputs, output));
      } else if (part instanceof TemplatePart.Text own) {
        text.append(own.text());
      }
    }
    boolean varies = template.parts.stream().anyMatch(TemplatePart.Section.class::isInstance);
    fixedText = varies ? null : text.toString();
  }

  /** Throws a {@link TemplateException} if it is no template, or would paste a value into SQL. */
  public static SqlTemplate compile(String source) {
    return new SqlTemplate(new TextTemplate(source, true));
  }

  /** The SQL, if the template has no sections. {@link #render} then returns this same instance. */
  public Optional<String> fixedText() {
    return Optional.ofNullable(fixedText);
  }

  /** Throws a {@link TemplateException} if a value to bind is missing or was not sent. */
  public BoundSql render(Event event) {
    if (fixedText == null) {
      return renderSections(event);
    }
    TemplateScope scope = TemplateScope.of(event);
    Tuple.Builder parameters = new Tuple.Builder(outputs.size());
    for (TemplatePart.Output output : outputs) {
      template.value(output, scope).bindTo(parameters);
    }
    return new BoundSql(fixedText, parameters.build());
  }

  /** See {@link TextTemplate#check}. */
  public void check(Relation relation) {
    template.check(relation);
  }

  private BoundSql renderSections(Event event) {
    List<TemplateValue> values = new ArrayList<>();
    String text = template.renderWith(event, value -> placeholder(values, value));
    Tuple.Builder parameters = new Tuple.Builder(values.size());
    values.forEach(value -> value.bindTo(parameters));
    return new BoundSql(text, parameters.build());
  }

  private static <T> String placeholder(List<T> parameters, T next) {
    if (parameters.size() == MAX_PARAMETERS) {
      throw new TemplateException(
          "A statement can bind " + MAX_PARAMETERS + " values at most. Bind the list as a whole.");
    }
    parameters.add(next);
    return "$" + parameters.size();
  }
}
