package io.pgreflex.config;

import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Fills in variables. What a variable holds is never looked at again. */
final class Variables {
  // The groups are an escape, a name and a default. A ${ that is none of these matches alone.
  private static final Pattern REFERENCE =
      Pattern.compile(
          """
          ( \\$\\$\\{ )
          | \\$\\{ (?: ( [A-Za-z_]\\w*+ ) (?: :- ( (?: [^{}]++ | \\{[^{}]*+} )*+ ) )? } )?
          """,
          Pattern.COMMENTS);

  private final Map<String, String> environment;

  Variables(Map<String, String> environment) {
    this.environment = environment;
  }

  String substitute(String text, Consumer<String> mistakes) {
    return REFERENCE
        .matcher(text)
        .replaceAll(
            match ->
                Matcher.quoteReplacement(
                    replacement(match.group(1) != null, match.group(2), match.group(3), mistakes)));
  }

  private String replacement(
      boolean escape, @Nullable String name, @Nullable String fallback, Consumer<String> mistakes) {
    if (escape) {
      return "${";
    }
    if (name == null) {
      mistakes.accept("Write a variable as ${NAME} or ${NAME:-default}, and a plain ${ as $${.");
      return "";
    }
    String value = environment.get(name);
    if (fallback != null && (value == null || value.isEmpty())) {
      return substitute(fallback, mistakes);
    }
    if (value == null) {
      mistakes.accept(
          "The variable %s is not set. Set it, or write ${%s:-default}.".formatted(name, name));
      return "";
    }
    return value;
  }
}
