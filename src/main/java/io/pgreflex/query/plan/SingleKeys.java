package io.pgreflex.query.plan;

import io.pgreflex.query.cypher.Place;
import io.pgreflex.query.expression.Cell;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.Keyed;
import io.pgreflex.query.expression.Span;
import io.pgreflex.query.expression.Types;
import io.pgreflex.query.plan.Operands.Use;
import io.pgreflex.query.plan.Provenance.MapOf;
import io.pgreflex.query.plan.Provenance.Typed;
import io.pgreflex.value.KeyOrder;
import io.pgreflex.value.Ordering;
import io.pgreflex.value.Type;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the values of one term are grouped and sorted by: the value itself, where that is right. */
final class SingleKeys {
  private final TypeRules rules;

  SingleKeys(TypeRules rules) {
    this.rules = rules;
  }

  /** A group's identity is a hash of this, so it is the value wherever it can be. */
  Expression groupKey(Term term, Place at) {
    Typed typed = rules.apply() ? Operands.typeOf(term, at) : null;
    if (typed == null) {
      if (term.provenance() instanceof MapOf map && !Operands.isNatural(map, Use.GROUPING)) {
        return groupKeyOfMap(term, map, at);
      }
      Operands.requireNatural(term.provenance(), Use.GROUPING, at);
      return term.value();
    }
    Operands.require(typed, Use.GROUPING, at);
    Type.Kind kind = typed.type().kind();
    if (kind == Type.Kind.INTERVAL) {
      rules.relyOn(typed);
      return slots -> term.value().eval(slots) instanceof Span span ? span.justified() : null;
    } else if (onlyLiteralsDiffer(typed)) {
      return literalOrValue(typed, term);
    } else if (!Operands.isNatural(typed, Use.GROUPING)) {
      return rules.key(typed, term.stored());
    } else if (kind != Type.Kind.ARRAY && kind != Type.Kind.JSON) {
      return term.value();
    }
    rules.relyOnSpecialValues();
    return slots -> {
      Object stored = term.stored().eval(slots);
      Object value = Cell.value(stored);
      // A value does not show an array's bounds, nor tell JSON's null from NULL.
      boolean hidesSome =
          stored instanceof Cell cell
              && (value == null || (kind == Type.Kind.ARRAY && cell.toString().startsWith("[")));
      return hidesSome
          ? Collections.singletonMap("", typed.ordering().key().apply(String.valueOf(stored)))
          : value;
    };
  }

  Expression sortKey(Term term, Place at) {
    Typed typed = rules.apply() ? Operands.typeOf(term, at) : null;
    if (typed == null) {
      Operands.requireNatural(term.provenance(), Use.ORDER, at);
      return term.value();
    }
    Operands.require(typed, Use.ORDER, at);
    if (typed.type().kind() == Type.Kind.FLOAT
        || (Types.isString(typed.type()) && Operands.isNatural(typed, Use.ORDER))) {
      return term.value();
    }
    return rules.key(typed, term.stored());
  }

  /** The argument of an aggregate, as a {@link Keyed} if the function cannot go by the value. */
  Expression argument(String function, boolean distinct, Term term, Place at) {
    if (!distinct && function.equals("avg")) {
      return rules.widened(term);
    }
    boolean picks = function.equals("min") || function.equals("max");
    Typed typed = Operands.typeOf(term, at);
    // A list that is only passed on is never refused. Without its type's order it has Cypher's.
    boolean sorts =
        function.equals("collect") && typed != null && typed.ordering().noOrder() == null;
    Expression key =
        picks || sorts ? sortKey(term, at) : distinct ? groupKey(term, at) : term.value();
    if (key.equals(term.value())) {
      return key;
    }
    Expression value = picks ? term.stored() : term.value();
    return slots -> {
      Object each = key.eval(slots);
      return each == null ? null : new Keyed(each, value.eval(slots));
    };
  }

  private static boolean onlyLiteralsDiffer(Typed typed) {
    boolean writtenAlike =
        Types.isString(typed.type())
            && typed.ordering().shortcut().promises(Ordering.Shortcut.ONE_OUTPUT);
    return !typed.verbatim()
        && !typed.literals().isEmpty()
        && (writtenAlike || Types.isNumber(typed.type()));
  }

  /** A literal stands for the values that equal it, and any other value for itself. */
  private Expression literalOrValue(Typed typed, Term term) {
    Map<@Nullable Object, Object> byKey = new TreeMap<>(KeyOrder::compare);
    typed
        .literals()
        .forEach(each -> byKey.putIfAbsent(typed.ordering().key().apply(each.toString()), each));
    Expression key = rules.key(typed, term.stored());
    return slots -> {
      Object literal = byKey.get(key.eval(slots));
      return literal != null ? literal : term.value().eval(slots);
    };
  }

  private Expression groupKeyOfMap(Term term, MapOf map, Place at) {
    Map<Object, Expression> keys = new LinkedHashMap<>();
    map.members()
        .forEach(
            (name, member) -> keys.put(name, groupKey(Term.ofOnlySlot(Types.DYNAMIC, member), at)));
    return slots -> {
      if (!(term.value().eval(slots) instanceof Map<?, ?> members)) {
        return null;
      }
      Map<Object, @Nullable Object> keyed = new LinkedHashMap<>(members);
      keys.forEach(
          (name, key) -> keyed.put(name, key.eval(new @Nullable Object[] {members.get(name)})));
      return keyed;
    };
  }
}
