package io.pgreflex.template;

import java.util.function.Function;

/** A piece of a template: literal text, a value to write, or a section's expression. */
sealed interface TemplatePart {
  record Text(String text) implements TemplatePart {}

  /** A value to write. The offset is where its tag is in the template. */
  record Output(int offset, Function<TemplateScope, TemplateValue> value) implements TemplatePart {}

  /** The answer is a Boolean for a condition, and for other sections the scopes to run in. */
  record Section(int offset, Function<TemplateScope, Object> answer) implements TemplatePart {}
}
