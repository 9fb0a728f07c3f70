package io.pgreflex.template;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.BadSetting;
import java.util.function.Supplier;

/** A template does not compile, or does not render for one event. The message says where. */
public final class TemplateException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public TemplateException(String message) {
    super(message, null, false, false);
  }

  /** Compiles a template of the config. A mistake is a {@link BadSetting} at this path of keys. */
  public static <T> T atSetting(Supplier<T> compile, String... path) {
    try {
      return compile.get();
    } catch (TemplateException e) {
      throw new BadSetting(e.getMessage(), path);
    }
  }

  /** The same mistake, with its place in the template in front. */
  TemplateException at(String source, int offset) {
    String before = source.substring(0, offset);
    long line = 1 + before.chars().filter(c -> c == '\n').count();
    int column = offset - before.lastIndexOf('\n');
    return new TemplateException(
        "Line " + line + ", column " + column + " of the template: " + getMessage());
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
