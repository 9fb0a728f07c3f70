package io.pgreflex.query.plan;

import static java.util.Objects.requireNonNull;

import io.pgreflex.query.cypher.Expr;
import io.pgreflex.query.expression.Comparison;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.function.BuiltinFunction;
import io.pgreflex.query.function.CallArguments;
import io.pgreflex.query.function.Infinities;
import io.pgreflex.query.plan.ColumnLineage.Typed;
import io.pgreflex.query.plan.ComparisonKeys.Pair;
import io.pgreflex.query.plan.Operands.Use;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Binds a function or an operator so that it follows the types of its arguments' columns. */
record TypedCalls(TypeRules rules, Expr call) {
  // PostgreSQL casts a char(n) to text for these functions, which removes its padding.
  private static final Set<String> ON_TEXT =
      Set.of(
          ("+ tostring tostringornull toupper tolower ltrim replace split left right substring"
                  + " reverse size isempty char_length character_length")
              .split(" "));
  // PostgreSQL computes these from the exact value of a real, and not from its shortest text.
  private static final Set<String> ON_DOUBLES = Set.of("+", "-", "*", "/", "%", "^", "tofloat");
  private static final Set<String> SEARCHES = Set.of("starts with", "ends with", "contains", "=~");

  /** The items are those of the literal list of an IN, and otherwise null. */
  Expression bind(BuiltinFunction builtin, List<Term> args, @Nullable List<Term> items) {
    if (!rules.apply() || args.stream().allMatch(Term::isConstant)) {
      return builtin.bind(Term.values(args));
    }
    Expression typed =
        switch (call.name()) {
          case "=" -> equality(args.get(0), args.get(1), true);
          case "<>" -> equality(args.get(0), args.get(1), false);
          case "<", "<=", ">", ">=" ->
              order(args, requireNonNull(Comparison.ORDERINGS.get(call.name())));
          case "in" ->
              items == null ? inList(args.get(0), args.get(1)) : inItems(args.get(0), items);
          case "nullif" -> nullIf(args.get(0), args.get(1));
          default -> null;
        };
    if (typed != null) {
      return typed;
    } else if (Infinities.concern(call.name(), Term.types(args))) {
      rules.relyOnSpecialValues();
      return Infinities.around(call.name(), builtin).bind(converted(builtin, args));
    }
    return builtin.bind(SEARCHES.contains(call.name()) ? searched(args) : converted(builtin, args));
  }

  private @Nullable Expression equality(Term a, Term b, boolean wanted) {
    Pair keys = pair(a, b, Use.EQUALITY);
    if (keys == null) {
      return null;
    }
    return slots -> {
      Boolean equal = Comparison.equalKeys(keys.left().eval(slots), keys.right().eval(slots));
      return equal == null ? null : (Object) (equal == wanted);
    };
  }

  private @Nullable Expression order(List<Term> args, IntPredicate test) {
    Pair keys = pair(args.get(0), args.get(1), Use.ORDER);
    return keys == null
        ? null
        : slots -> Comparison.orderedKeys(keys.left().eval(slots), keys.right().eval(slots), test);
  }

  private @Nullable Expression nullIf(Term a, Term b) {
    Expression equal = equality(a, b, true);
    return equal == null ? null : slots -> equal.holds(slots) ? null : a.value().eval(slots);
  }

  private @Nullable Expression inItems(Term value, List<Term> items) {
    List<@Nullable Expression> tests = new ArrayList<>();
    items.forEach(item -> tests.add(equality(value, among(value, item, items), true)));
    if (tests.stream().allMatch(Objects::isNull)) {
      return null;
    }
    return slots ->
        Comparison.any(
            items.size(),
            i -> {
              Expression test = tests.get(i);
              return test != null
                  ? ExpressionTypes.truth(test.eval(slots))
                  : Comparison.equal(value.value().eval(slots), items.get(i).value().eval(slots));
            });
  }

  // PostgreSQL reads several literals of an IN as real, but a single one as double precision.
  private static Term among(Term value, Term item, List<Term> items) {
    boolean asReal =
        value.isReal()
            && item.isConstant()
            && items.stream().filter(Term::isConstant).limit(2).count() > 1
            && items.stream()
                .noneMatch(each -> each.isConstant() && each.constant() instanceof Double);
    return asReal && item.constant() instanceof Number number
        ? Term.constant((double) number.floatValue())
        : item;
  }

  private @Nullable Expression inList(Term value, Term list) {
    Pair keys = pair(value, list.item(), Use.EQUALITY);
    if (keys == null) {
      return null;
    }
    return slots -> {
      Object all = list.value().eval(slots);
      if (all == null) {
        return null;
      }
      List<?> items = CallArguments.as(List.class, "a list", all);
      Object key = keys.left().eval(slots);
      return Comparison.any(
          items.size(),
          i -> Comparison.equalKeys(key, keys.right().eval(new @Nullable Object[] {items.get(i)})));
    };
  }

  private List<Expression> converted(BuiltinFunction builtin, List<Term> args) {
    boolean widens =
        ON_DOUBLES.contains(call.name())
            && !LineageRules.givesReal(call.name(), args)
            && args.stream().allMatch(arg -> ExpressionTypes.isNumber(arg.type()));
    boolean onText =
        ON_TEXT.contains(call.name()) && builtin.typing().apply(Term.types(args)).element() == null;
    Function<Term, Expression> other = widens ? rules::widened : Term::value;
    return args.stream()
        .map(
            arg -> onText && !ExpressionTypes.isNumber(arg.type()) ? asText(arg) : other.apply(arg))
        .toList();
  }

  private Expression asText(Term arg) {
    return arg.lineage() instanceof Typed typed && typed.ordering().family().equals("bpchar")
        ? rules.key(typed, arg.stored())
        : arg.value();
  }

  /** As LIKE does, a search in a citext ignores case, and a char(n) pattern has no padding. */
  private List<Expression> searched(List<Term> args) {
    List<Expression> values = List.of(args.get(0).value(), asText(args.get(1)));
    if (args.get(0).lineage() instanceof Typed typed && ExpressionTypes.isString(typed.type())) {
      String family = typed.ordering().family();
      if (family.startsWith("citext") && call.isCall("=~")) {
        throw Operands.refusal(typed, "and =~ does not ignore case", call.at());
      } else if (family.startsWith("citext")) {
        Operands.require(typed, Use.EQUALITY, call.at());
        return values.stream().map(value -> rules.key(typed, value)).toList();
      } else if (family.equals("text") || family.equals("bpchar")) {
        Operands.require(typed, Use.EQUALITY, call.at());
      }
    }
    return values;
  }

  private @Nullable Pair pair(Term a, Term b, Use use) {
    return new ComparisonKeys(rules, use, call.at()).of(a, b);
  }
}
