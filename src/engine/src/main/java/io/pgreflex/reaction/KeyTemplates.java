package io.pgreflex.reaction;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.template.TemplateException;
import io.pgreflex.template.TextTemplate;

/** Compiles the templates that a reaction has under keys of its own. */
public final class KeyTemplates {
  private KeyTemplates() {}

  /**
   * @param path the keys that lead to the template
   * @throws BadSetting if it does not compile
   */
  public static TextTemplate text(String source, String... path) {
    try {
      return TextTemplate.compile(source);
    } catch (TemplateException e) {
      throw new BadSetting(e.getMessage(), path);
    }
  }
}
