package io.pgreflex.template;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import java.util.function.UnaryOperator;

/** Text with {@code {{path}}} tags. It is thread-safe. */
public final class TextTemplate {
  private final Template template;

  private TextTemplate(Template template) {
    this.template = template;
  }

  /**
   * @throws TemplateException if it is not a template
   */
  public static TextTemplate compile(String source) {
    return new TextTemplate(new Template(source, false));
  }

  /** See {@link TemplateException#atSetting}. */
  public static TextTemplate ofSetting(String source, String... path) {
    return TemplateException.atSetting(() -> compile(source), path);
  }

  public String render(Event event) {
    return render(event, UnaryOperator.identity());
  }

  /**
   * @param escape makes a value safe for where the text goes. The template's own text is left alone
   * @throws TemplateException if a value to write is missing or was not sent
   */
  public String render(Event event, UnaryOperator<String> escape) {
    return template.render(event, value -> escape.apply(value.display()));
  }

  /**
   * @throws Fault of kind CONFIG if the template needs an old value that this table never sends
   */
  public void check(Relation relation) {
    template.check(relation);
  }
}
