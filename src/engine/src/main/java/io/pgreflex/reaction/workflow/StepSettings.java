package io.pgreflex.reaction.workflow;

import io.pgreflex.api.FileOnly;
import io.pgreflex.api.Secret;
import io.pgreflex.fault.BadSetting;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** One entry of {@code steps}. It has exactly one of these keys. */
public record StepSettings(
    @FileOnly @Nullable To to,
    @Nullable Log log,
    @Nullable Code process,
    @Nullable MessageExpression setBody,
    @Nullable Header setHeader,
    @Nullable MessageExpression filter) {
  public StepSettings {
    if (Stream.of(to, log, process, setBody, setHeader, filter).filter(Objects::nonNull).count()
        != 1) {
      throw new BadSetting(
          "A step is exactly one of to, log, process, setBody, setHeader and filter, after a dash of its own.");
    }
  }

  /**
   * @param query the statement, which unlike one in the URI needs no escapes
   */
  public record To(String uri, @Nullable String query) {
    public static To of(String uri) {
      return new To(uri, null);
    }

    /** Without the dsn. */
    @Override
    public String toString() {
      return "to";
    }
  }

  public record Log(MessageExpression message, Logger.@Nullable Level level) {
    public static Log template(Object message) {
      return new Log(MessageExpression.template(message), null);
    }
  }

  /**
   * @param ref the name of a handler
   */
  public record Code(
      @Nullable String ref,
      @Nullable Path script,
      @Nullable Integer timeoutMs,
      @FileOnly @Secret Map<String, String> env) {
    public Code {
      if ((ref == null) == (script == null) || (ref != null && !env.isEmpty())) {
        throw new BadSetting("Give either ref, for a handler, or script, which may have env.");
      }
    }
  }

  public record Header(String name, @Secret MessageExpression value) {}
}
