package io.pgreflex.query.plan;

import static io.pgreflex.value.Ordering.Shortcut.ONE_OUTPUT;
import static io.pgreflex.value.Ordering.Shortcut.ONE_TEXT;

import io.pgreflex.query.cypher.TextRange;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.plan.ColumnLineage.Typed;
import io.pgreflex.query.plan.Operands.Use;
import io.pgreflex.value.ColumnType;
import org.jspecify.annotations.Nullable;

/** Chooses the keys by which two terms are compared, as PostgreSQL chooses an operator by type. */
record ComparisonKeys(TypeRules rules, Use use, TextRange at) {
  /** Two keys, to compare in their total order. */
  record Pair(Expression left, Expression right) {
    Pair swapped() {
      return new Pair(right, left);
    }
  }

  /** Null where Cypher's own comparison of the values is right, as for integers and plain text. */
  @Nullable Pair of(Term a, Term b) {
    if (!rules.apply() || isNull(a) || isNull(b) || (a.isConstant() && b.isConstant())) {
      return null;
    } else if (isNumeric(a) && isNumeric(b)) {
      return ofNumbers(a, b);
    }
    Typed left = Operands.typeOf(a, at);
    Typed right = Operands.typeOf(b, at);
    boolean anyColumn = a.lineage() instanceof Typed || b.lineage() instanceof Typed;
    boolean natural = Operands.isNatural(a.lineage(), use) && Operands.isNatural(b.lineage(), use);
    boolean ofLists = !anyColumn && (a.lineage() != null || b.lineage() != null);
    if (ofLists && natural && !a.isConstant() && !b.isConstant()) {
      return null;
    } else if (left != null && right != null) {
      return ofTyped(left, a, right, b);
    } else if (left != null) {
      return ofTypedAndPlain(left, a, b);
    } else if (right != null) {
      Pair pair = ofTypedAndPlain(right, b, a);
      return pair == null ? null : pair.swapped();
    }
    Operands.requireNatural(a.lineage(), use, at);
    Operands.requireNatural(b.lineage(), use, at);
    return null;
  }

  private @Nullable Pair ofTyped(Typed left, Term a, Typed right, Term b) {
    Operands.require(left, use, at);
    Operands.require(right, use, at);
    boolean bothNatural = isTextual(left) && isTextual(right);
    if (!left.ordering().family().equals(right.ordering().family())) {
      if (bothNatural && use == Use.EQUALITY) {
        return null;
      }
      throw Operands.refusal(left, "but " + right, at);
    }
    boolean writtenAlike =
        use == Use.EQUALITY
            && ExpressionTypes.isString(left.type())
            && left.type().equals(right.type())
            && left.verbatim()
            && right.verbatim()
            && left.ordering().shortcut().promises(ONE_OUTPUT);
    return bothNatural || writtenAlike ? null : new Pair(key(left, a), key(right, b));
  }

  private @Nullable Pair ofTypedAndPlain(Typed typed, Term a, Term plain) {
    Operands.require(typed, use, at);
    ColumnType type = typed.type();
    if (plain.isConstant()) {
      return ExpressionTypes.areComparable(type, plain.type()) ? ofLiteral(typed, a, plain) : null;
    }
    Operands.requireNatural(plain.lineage(), use, at);
    String family = typed.ordering().family();
    if (family.equals("bpchar")) {
      // Against varchar, padding is ignored on both sides; against text, only in the char(n).
      boolean varying = plain.type().name().startsWith("character varying");
      return new Pair(key(typed, a), varying ? rules.key(typed, plain.value()) : plain.value());
    } else if (family.startsWith("citext") && ExpressionTypes.isString(type)) {
      // PostgreSQL compares a citext and a text as two texts.
      return null;
    } else if (ExpressionTypes.isDynamic(type)) {
      return new Pair(key(typed, a), rules.key(typed, plain.value()));
    } else if (type.element() != null && plain.type().element() != null) {
      Typed list = new Typed("the other side", ExpressionTypes.forColumn(plain.type()));
      if (list.ordering().family().equals(family)) {
        return ofTyped(typed, a, list, plain);
      }
    }
    if (ExpressionTypes.isString(type)
        ? use == Use.EQUALITY && isTextual(typed)
        : Operands.isNatural(typed, use)) {
      return null;
    }
    throw Operands.refusal(typed, "but the other side is of type " + plain.type().name(), at);
  }

  private @Nullable Pair ofLiteral(Typed typed, Term a, Term constant) {
    String text = Operands.literal(typed, constant, at);
    if (!isTextual(typed)) {
      return new Pair(key(typed, a), new Expression.Constant(typed.ordering().key().apply(text)));
    } else if (text.equals(constant.constant())) {
      return null;
    }
    rules.relyOn(typed);
    return new Pair(a.value(), new Expression.Constant(text));
  }

  /** Where either is a float both become double precision, and NaN is the greatest number. */
  private @Nullable Pair ofNumbers(Term a, Term b) {
    boolean floats =
        a.type().kind() == ColumnType.Kind.FLOAT || b.type().kind() == ColumnType.Kind.FLOAT;
    if (!floats && !mayBeNaN(a) && !mayBeNaN(b)) {
      return null;
    }
    rules.relyOnSpecialValues();
    return floats ? new Pair(asDouble(a), asDouble(b)) : new Pair(a.value(), b.value());
  }

  private Expression asDouble(Term term) {
    if (term.lineage() instanceof Typed real) {
      return key(real, term);
    }
    return slots -> {
      Object value = term.value().eval(slots);
      return value instanceof Number number ? (Object) number.doubleValue() : value;
    };
  }

  private Expression key(Typed typed, Term term) {
    return rules.key(typed, term.stored());
  }

  /** Whether comparing the texts gives the right answer. */
  private boolean isTextual(Typed typed) {
    return typed.ordering().shortcut().promises(ONE_TEXT) && Operands.isNatural(typed, use);
  }

  private static boolean isNull(Term term) {
    return term.type().equals(ExpressionTypes.NOTHING)
        || (term.isConstant() && term.constant() == null);
  }

  private static boolean isNumeric(Term term) {
    return term.lineage() instanceof Typed typed
        ? ExpressionTypes.isNumber(typed.type())
        : term.lineage() == null
            && (ExpressionTypes.isNumber(term.type()) || ExpressionTypes.isDynamic(term.type()));
  }

  private static boolean mayBeNaN(Term term) {
    return term.type().kind() == ColumnType.Kind.NUMERIC && !term.isConstant();
  }
}
