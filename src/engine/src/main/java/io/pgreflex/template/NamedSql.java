package io.pgreflex.template;

import static io.pgreflex.template.SqlTemplate.MAX_PARAMETERS;
import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Tuple;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One statement whose parameters are named, as in {@code :#id} and {@code IN (:#in:ids)}, or
 * numbered as PostgreSQL does. Text inside quotes or comments is ignored.
 */
public final class NamedSql {
  private static final Pattern SPECIAL =
      Pattern.compile(
          "::|\\$(?<number>\\d{1,5})|:#(?<list>in:)?(?<name>[\\p{L}_][\\p{L}\\w]*+(?:\\.[\\p{L}\\w]++)*+)");
  private static final Pattern TAKES_THE_CONNECTION =
      Pattern.compile(
          "(?is)(begin|start|commit|end|rollback|abort|savepoint|release|copy\\b.*\\bstdin)\\b.*");

  /** A named parameter. A list stands for any number of values. */
  public record Parameter(String name, boolean isList) {}

  private final List<String> texts = new ArrayList<>();
  private final List<Parameter> named = new ArrayList<>();
  private int numbered;

  /** Throws a {@link TemplateException} if this cannot be run as one statement among others. */
  public NamedSql(String sql) {
    StringBuilder text = new StringBuilder();
    Matcher special = SPECIAL.matcher(sql);
    for (int at = 0, end; at < sql.length(); at = end) {
      boolean found = special.region(at, sql.length()).lookingAt();
      end = found ? special.end() : SqlTokens.end(sql, at);
      if (found && special.group("name") != null) {
        named.add(new Parameter(special.group("name"), special.group("list") != null));
        texts.add(text.toString());
        text.setLength(0);
      } else {
        text.append(SqlTokens.isComment(sql, at) ? " " : sql.substring(at, end));
      }
      if (found && special.group("number") != null) {
        numbered = Math.max(numbered, Integer.parseInt(special.group("number")));
      }
    }
    texts.add(text.toString().stripTrailing().replaceFirst(";$", ""));
    if (numbered > 0 && !named.isEmpty()) {
      throw new TemplateException("Use either $1 or :#name in a statement, not both.");
    }
    if (TAKES_THE_CONNECTION.matcher(texts.get(0).strip()).matches()) {
      throw new TemplateException("A step cannot begin or end a transaction, or COPY FROM STDIN.");
    }
  }

  /** How many values a statement with $1, $2 and so on takes. */
  public int numbered() {
    return numbered;
  }

  /** Binds a statement whose parameters are {@link #numbered}. */
  public BoundSql bind(List<@Nullable String> values) {
    return bound(texts.get(0), values);
  }

  /** The lookup gives the one value of a parameter, or all those of a list. */
  public BoundSql bind(Function<Parameter, List<@Nullable String>> lookup) {
    StringBuilder sql = new StringBuilder(texts.get(0));
    List<@Nullable String> values = new ArrayList<>();
    for (int i = 0; i < named.size(); i++) {
      int first = values.size() + 1;
      values.addAll(lookup.apply(named.get(i)));
      if (values.size() < first) {
        // IN () is not SQL, and NOT IN (NULL) would silently match nothing.
        throw new TemplateException("The list " + named.get(i).name() + " is empty.");
      }
      sql.append(placeholders(first, values.size())).append(texts.get(i + 1));
    }
    return bound(sql.toString(), values);
  }

  public static String placeholders(int first, int last) {
    return IntStream.rangeClosed(first, last).mapToObj(n -> "$" + n).collect(joining(", "));
  }

  private static BoundSql bound(String sql, List<@Nullable String> values) {
    if (values.size() > MAX_PARAMETERS) {
      throw new TemplateException("A statement can bind " + MAX_PARAMETERS + " values at most.");
    }
    return new BoundSql(sql, Tuple.of(values.toArray(new String[0])));
  }
}
