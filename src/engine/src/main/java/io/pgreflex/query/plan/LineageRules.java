package io.pgreflex.query.plan;

import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.plan.ColumnLineage.MapOf;
import io.pgreflex.query.plan.ColumnLineage.Typed;
import io.pgreflex.value.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Derives the {@link ColumnLineage} of a computed value from that of its parts. */
final class LineageRules {
  private static final Set<String> KEEP_REAL = Set.of("+", "-", "*", "/", "unary -", "abs", "sum");

  private LineageRules() {}

  /** Only the functions listed here pass an argument on. Any other gives a plain value. */
  static @Nullable ColumnLineage ofCall(String function, ColumnType result, List<Term> args) {
    ColumnLineage first = args.isEmpty() ? null : args.get(0).lineage();
    if (givesReal(function, args)) {
      return first;
    }
    return switch (function) {
      case "[,]" -> ColumnLineage.listOf(ofChoice(args));
      case "{}" -> ofMap(args);
      case "[]" ->
          args.get(1).type().kind() == ColumnType.Kind.INTEGER
              ? ColumnLineage.item(first)
              : ofMember(first, args.get(1));
      case "head", "last" -> ColumnLineage.item(first);
      case "[..]", "tail", "reverse", "+" ->
          ExpressionTypes.isString(result) ? null : ofList(function, result, args);
      case "nullif" -> first;

      case "properties" ->
          first instanceof Typed typed && ExpressionTypes.isDynamic(typed.type()) ? null : first;
      default -> null;
    };
  }

  /** Whether the result is a real, as in SQL. Other computations on a real use double precision. */
  static boolean givesReal(String function, List<Term> args) {
    return KEEP_REAL.contains(function) && args.stream().allMatch(Term::isReal);
  }

  /** The lineage of a value that is one of these. As in SQL, a literal takes the others' type. */
  static @Nullable ColumnLineage ofChoice(List<Term> all) {
    List<Term> choices =
        all.stream().filter(each -> !each.type().equals(ExpressionTypes.NOTHING)).toList();
    List<Term> variable = choices.stream().filter(each -> !each.isConstant()).toList();
    List<Term> constants = choices.stream().filter(Term::isConstant).toList();
    ColumnLineage first = variable.isEmpty() ? null : variable.get(0).lineage();
    if (first instanceof Typed typed
        && variable.stream().allMatch(each -> isOfFamily(each, typed))
        && constants.stream().allMatch(each -> Operands.fits(typed, each))) {
      boolean alike = variable.stream().allMatch(each -> isVerbatim(each, typed.type()));
      List<Object> literals =
          constants.stream().flatMap(each -> Stream.ofNullable(each.constant())).toList();
      return alike && literals.isEmpty() ? typed : typed.withLiterals(alike ? literals : List.of());
    } else if (choices.size() == 1) {
      return first;
    }
    // Numbers, durations and times compare by their own type, wherever they come from.
    ColumnType common = ExpressionTypes.common(Term.types(choices));
    return ExpressionTypes.isNumber(common) || Operands.isTypedByKind(common)
        ? null
        : ColumnLineage.mixed(choices.stream().map(Term::lineage));
  }

  static @Nullable ColumnLineage ofMembers(Map<String, Term> terms) {
    Map<String, ColumnLineage> members = new TreeMap<>();
    terms.forEach(
        (name, term) -> {
          if (term.lineage() != null) {
            members.put(name, term.lineage());
          }
        });
    return members.isEmpty() ? null : new MapOf(members);
  }

  private static boolean isVerbatim(Term term, ColumnType type) {
    return term.lineage() instanceof Typed typed && typed.verbatim() && typed.type().equals(type);
  }

  private static boolean isOfFamily(Term term, Typed typed) {
    return term.lineage() instanceof Typed other
        && other.ordering().family().equals(typed.ordering().family())
        && (other.ordering().noOrder() == null) == (typed.ordering().noOrder() == null)
        && (other.ordering().noEquality() == null) == (typed.ordering().noEquality() == null);
  }

  private static @Nullable ColumnLineage ofMap(List<Term> namesAndValues) {
    Map<String, Term> members = new TreeMap<>();
    for (int i = 0; i < namesAndValues.size(); i += 2) {
      members.put(String.valueOf(namesAndValues.get(i).constant()), namesAndValues.get(i + 1));
    }
    return ofMembers(members);
  }

  private static @Nullable ColumnLineage ofMember(@Nullable ColumnLineage whole, Term name) {
    if (name.isConstant() && name.constant() instanceof String text) {
      return ColumnLineage.member(whole, text);
    }
    List<@Nullable ColumnLineage> either = new ArrayList<>();
    either.add(ColumnLineage.member(whole, null));
    either.add(ExpressionTypes.isString(name.type()) ? null : ColumnLineage.item(whole));
    return ColumnLineage.mixed(either.stream());
  }

  private static @Nullable ColumnLineage ofList(
      String function, ColumnType result, List<Term> args) {
    if (result.element() == null && !ExpressionTypes.isDynamic(result)) {
      return null;
    }
    List<Term> items = new ArrayList<>();
    for (Term part : function.equals("+") ? args : args.subList(0, 1)) {
      if (part.isConstant() && part.constant() instanceof List<?> constants) {
        constants.forEach(each -> items.add(Term.constant(each)));
      } else {
        boolean isList = part.type().element() != null || ExpressionTypes.isDynamic(part.type());
        items.add(isList ? part.item() : part);
      }
    }
    return ColumnLineage.listOf(ofChoice(items));
  }
}
