package io.pgreflex.yaml;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Fills in variables. A variable's value is not searched for further variables. */
final class VariableExpander {
  // The groups are an escape, a path, a name and a default. Any other ${ matches alone.
  private static final Pattern REFERENCE =
      Pattern.compile(
          """
          ( \\$\\$\\{ )
          | \\$\\{ ( (?:body|headers) (?: \\.[^{}]++ )? ) }
          | \\$\\{ (?: ( [A-Za-z_]\\w*+ ) (?: :- ( (?: [^{}]++ | \\{[^{}]*+} )*+ ) )? } )?
          """,
          Pattern.COMMENTS);

  private final Map<String, String> environment;
  private boolean metUnset;

  VariableExpander(Map<String, String> environment) {
    this.environment = environment;
  }

  boolean hasMetUnset() {
    return metUnset;
  }

  String substitute(String text, Consumer<String> mistakes) {
    String[] parts = split(text, mistakes);
    if (parts.length > 1) {
      mistakes.accept(
          "A message cannot choose this value. ${body} and ${headers} work in log, setBody, setHeader and filter, and in SQL as :#name.");
    }
    return parts[0];
  }

  /** Plain text at the even indexes, and between them the paths that refer to a message. */
  String[] split(String text, Consumer<String> mistakes) {
    List<String> parts = new ArrayList<>();
    StringBuilder plain = new StringBuilder();
    Matcher match = REFERENCE.matcher(text);
    while (match.find()) {
      match.appendReplacement(plain, "");
      if (match.group(2) != null) {
        parts.addAll(List.of(plain.toString(), match.group(2)));
        plain.setLength(0);
      } else {
        plain.append(replacement(match.group(1) != null, match.group(3), match.group(4), mistakes));
      }
    }
    parts.add(match.appendTail(plain).toString());
    return parts.toArray(String[]::new);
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
      metUnset = true;
      mistakes.accept(
          "The variable %s is not set. Set it, or write ${%s:-default}.".formatted(name, name));
      return "";
    }
    return value;
  }
}
