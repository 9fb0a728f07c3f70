package io.pgreflex.query.plan;

import io.pgreflex.query.cypher.TextRange;
import io.pgreflex.query.expression.CypherDuration;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.expression.KeyedValue;
import io.pgreflex.query.expression.TextValue;
import io.pgreflex.query.plan.ColumnLineage.MapOf;
import io.pgreflex.query.plan.ColumnLineage.Typed;
import io.pgreflex.query.plan.Operands.Use;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.KeyOrder;
import io.pgreflex.value.Ordering;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Chooses the key by which a term is grouped or sorted: where possible, the value itself. */
record GroupingKeys(TypeRules rules) {
  /** A group's id is a hash of this key, so the key is the value itself wherever that is right. */
  Expression groupKey(Term term, TextRange at) {
    Typed typed = rules.apply() ? Operands.typeOf(term, at) : null;
    if (typed == null) {
      if (term.lineage() instanceof MapOf map && !Operands.isNatural(map, Use.GROUPING)) {
        return groupKeyOfMap(term, map, at);
      }
      Operands.requireNatural(term.lineage(), Use.GROUPING, at);
      return term.value();
    }
    Operands.require(typed, Use.GROUPING, at);
    ColumnType.Kind kind = typed.type().kind();
    if (kind == ColumnType.Kind.INTERVAL) {
      rules.relyOn(typed);
      return slots ->
          term.value().eval(slots) instanceof CypherDuration duration ? duration.justified() : null;
    } else if (onlyLiteralsDiffer(typed)) {
      return literalOrValue(typed, term);
    } else if (!Operands.isNatural(typed, Use.GROUPING)) {
      return rules.key(typed, term.stored());
    } else if (kind != ColumnType.Kind.ARRAY && kind != ColumnType.Kind.JSON) {
      return term.value();
    }
    rules.relyOnSpecialValues();
    return slots -> {
      Object stored = term.stored().eval(slots);
      Object value = TextValue.value(stored);
      // The decoded value loses an array's bounds, and the difference between JSON's null and NULL.
      boolean hidesSome =
          stored instanceof TextValue text
              && (value == null
                  || (kind == ColumnType.Kind.ARRAY && text.toString().startsWith("[")));
      return hidesSome
          ? Collections.singletonMap("", typed.ordering().key().apply(String.valueOf(stored)))
          : value;
    };
  }

  Expression sortKey(Term term, TextRange at) {
    Typed typed = rules.apply() ? Operands.typeOf(term, at) : null;
    if (typed == null) {
      Operands.requireNatural(term.lineage(), Use.ORDER, at);
      return term.value();
    }
    Operands.require(typed, Use.ORDER, at);
    if (typed.type().kind() == ColumnType.Kind.FLOAT
        || (ExpressionTypes.isString(typed.type()) && Operands.isNatural(typed, Use.ORDER))) {
      return term.value();
    }
    return rules.key(typed, term.stored());
  }

  /** An aggregate's argument, as a {@link KeyedValue} if the value cannot be compared directly. */
  Expression argument(String function, boolean distinct, Term term, TextRange at) {
    if (!distinct && function.equals("avg")) {
      return rules.widened(term);
    }
    boolean picks = function.equals("min") || function.equals("max");
    Typed typed = Operands.typeOf(term, at);
    // collect() is never refused. If the type has no known order, Cypher's order is used.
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
      return each == null ? null : new KeyedValue(each, value.eval(slots));
    };
  }

  private static boolean onlyLiteralsDiffer(Typed typed) {
    boolean writtenAlike =
        ExpressionTypes.isString(typed.type())
            && typed.ordering().shortcut().promises(Ordering.Shortcut.ONE_OUTPUT);
    return !typed.verbatim()
        && !typed.literals().isEmpty()
        && (writtenAlike || ExpressionTypes.isNumber(typed.type()));
  }

  /** The key of a value that equals one of the literals is that literal; any other is its own. */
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

  private Expression groupKeyOfMap(Term term, MapOf map, TextRange at) {
    Map<Object, Expression> keys = new LinkedHashMap<>();
    map.members()
        .forEach(
            (name, member) ->
                keys.put(name, groupKey(Term.ofOnlySlot(ExpressionTypes.DYNAMIC, member), at)));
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
