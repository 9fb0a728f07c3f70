package io.pgreflex.value;

import static io.pgreflex.value.ScalarKeys.AS_PRINTED;
import static io.pgreflex.value.ScalarKeys.NO_LITERALS;
import static java.util.Objects.requireNonNull;

import io.pgreflex.value.Ordering.Shortcut;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Orders ranges by their lower bound and then by their upper. The empty range comes first. */
final class RangeOrderings {
  private static final String EMPTY = "empty";
  private static final String BOUND = "(?:\"(?:[^\"\\\\]++|\\\\.|\"\")*+\"|[^\",\\])]*+)";
  private static final Pattern RANGE =
      Pattern.compile("[\\[(]" + BOUND + "," + BOUND + "[\\])]", Pattern.DOTALL);
  // The server normalises these ranges to the form [a,b).
  private static final Set<String> DISCRETE = Set.of("int4range", "int8range", "daterange");
  // Bounds are quoted as the fields of a composite are.
  private static final ColumnType BOUNDS =
      ColumnType.composite(
          List.of(
              new ColumnDefinition("lower", ColumnType.TEXT),
              new ColumnDefinition("upper", ColumnType.TEXT)));

  private RangeOrderings() {}

  static Ordering ofRange(TypeOrigin range) {
    ColumnType subtype = requireNonNull(range.subtype());
    Ordering bound = Ordering.of(subtype);
    String family = range.name() + " of " + bound.family();
    Shortcut shortcut =
        bound.shortcut().promises(Shortcut.ONE_OUTPUT) ? Shortcut.ONE_OUTPUT : Shortcut.NONE;
    UnaryOperator<String> literal = text -> literal(text, bound, DISCRETE.contains(range.name()));
    return Ordering.of(family, shortcut, text -> key(text, bound), literal).holding(subtype, bound);
  }

  static Ordering ofMultirange(TypeOrigin multirange) {
    Ordering range = ofRange(multirange);
    Function<String, Object> key =
        text -> RANGE.matcher(text).results().map(MatchResult::group).map(range.key()).toList();
    return new Ordering(
        range.family(), range.shortcut(), key, NO_LITERALS, range.noEquality(), range.noOrder());
  }

  private static List<?> key(String text, Ordering bound) {
    if (text.equals(EMPTY)) {
      return List.of();
    }
    List<@Nullable String> bounds = bounds(text);
    String lower = bounds.get(0);
    String upper = bounds.get(1);
    return List.of(
        lower == null ? List.of(0L) : List.of(1L, bound.key().apply(lower), text.startsWith("(")),
        upper == null ? List.of(2L) : List.of(1L, bound.key().apply(upper), text.endsWith("]")));
  }

  /** Accepts only a literal that the server would not normalise. */
  private static String literal(String text, Ordering bound, boolean discrete) {
    if (text.equals(EMPTY)) {
      return text;
    }
    ScalarKeys.require(RANGE.matcher(text).matches(), AS_PRINTED);
    String lower = bounds(text).get(0);
    String upper = bounds(text).get(1);
    for (String each : bounds(text)) {
      ScalarKeys.require(each == null || bound.literal().apply(each).equals(each), AS_PRINTED);
    }
    boolean closedBelow = text.startsWith("[");
    boolean closedAbove = text.endsWith("]");
    boolean canonical = !discrete || ((lower == null || closedBelow) && !closedAbove);
    int order =
        lower == null || upper == null
            ? -1
            : KeyOrder.compare(bound.key().apply(lower), bound.key().apply(upper));
    boolean filled = order < 0 || (order == 0 && closedBelow && closedAbove);
    ScalarKeys.require(canonical && filled, AS_PRINTED);
    return text;
  }

  private static List<@Nullable String> bounds(String range) {
    return requireNonNull(
        NestedLiterals.fields(BOUNDS, "(" + range.substring(1, range.length() - 1) + ")"));
  }
}
