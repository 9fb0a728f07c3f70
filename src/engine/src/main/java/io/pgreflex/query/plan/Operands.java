package io.pgreflex.query.plan;

import static io.pgreflex.value.Ordering.Shortcut.ONE_TEXT;
import static io.pgreflex.value.Ordering.Shortcut.ONE_VALUE;
import static io.pgreflex.value.Ordering.Shortcut.TEXT_IS_KEY;
import static java.util.Objects.requireNonNull;

import io.pgreflex.query.cypher.QueryError;
import io.pgreflex.query.cypher.TextRange;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.expression.TextValue;
import io.pgreflex.query.plan.ColumnLineage.ListOf;
import io.pgreflex.query.plan.ColumnLineage.Typed;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the type by which an operand of a comparison is compared, or why it cannot be. */
final class Operands {
  /** The kind of comparison that a value is used in. */
  enum Use {
    /** Equality only with other values of the same expression. */
    GROUPING,
    EQUALITY,
    ORDER
  }

  private Operands() {}

  static boolean isTypedByKind(ColumnType type) {
    return type.kind() == ColumnType.Kind.INTERVAL || type.kind() == ColumnType.Kind.TIMETZ;
  }

  /** The single type that a term is compared as, or null. A list of one type counts as an array. */
  static @Nullable Typed typeOf(Term term, TextRange at) {
    ColumnLineage lineage = term.lineage();
    if (lineage instanceof ListOf list
        && list.item() instanceof Typed item
        && ExpressionTypes.listOf(item.type()).element() != null) {
      Typed array = new Typed("a list of " + item.column(), ColumnType.arrayOf(item.type()));
      return item.verbatim() ? array : array.withLiterals(List.of());
    }
    return lineage instanceof Typed typed
        ? typed
        : isTypedByKind(term.type()) ? new Typed(at.text(), term.type()) : null;
  }

  /** Whether Cypher's own rules give the right answer for every type in the value. */
  static boolean isNatural(@Nullable ColumnLineage lineage, Use use) {
    return lineage == null || lineage.leaves().allMatch(leaf -> isNatural(leaf, use));
  }

  /** Refuses a map or a value of mixed types, which has no key, unless Cypher's rules are right. */
  static void requireNatural(@Nullable ColumnLineage lineage, Use use, TextRange at) {
    if (lineage != null) {
      for (Typed leaf : lineage.leaves().toList()) {
        require(leaf, use, at);
        if (!isNatural(leaf, use)) {
          throw refusal(leaf, "and cannot be compared within a map or among other types", at);
        }
      }
    }
  }

  static void require(Typed typed, Use use, TextRange at) {
    String reason = use == Use.ORDER ? typed.ordering().noOrder() : typed.ordering().noEquality();
    if (reason != null) {
      throw refusal(typed, reason, at);
    }
  }

  static QueryError refusal(Typed typed, String reason, TextRange at) {
    String instead =
        switch (typed.type().kind()) {
          case ARRAY -> "Compare its items instead, or their texts: [x IN list | toString(x)].";
          case COMPOSITE -> "Compare its fields instead.";
          case JSON ->
              "Compare its members instead, or convert it with properties(), toDecimal() or toString().";
          default ->
              "To compare its text by code point instead, put toString() or toLower() around it.";
        };
    return at.error(typed + ", " + reason + ". " + instead);
  }

  /** A constant as the text of a value of this type. */
  static String literal(Typed typed, Term constant, TextRange at) {
    try {
      return typed.ordering().literal().apply(text(typed, constant));
    } catch (RuntimeException e) {
      String reason =
          e instanceof NumberFormatException || e instanceof IndexOutOfBoundsException
              ? "it is not valid"
              : RowError.of(e).reason();
      throw refusal(typed, "and " + constant.constant() + " cannot be read as that: " + reason, at);
    }
  }

  /** Whether a constant, exactly as it is written, is a value of this type. */
  static boolean fits(Typed typed, Term constant) {
    if (!ExpressionTypes.areComparable(typed.type(), constant.type())
        || constant.constant() instanceof Double) {
      return false;
    }
    try {
      return literal(typed, constant, new TextRange(0, 0, "")).equals(text(typed, constant));
    } catch (QueryError unfit) {
      return false;
    }
  }

  private static String text(Typed typed, Term constant) {
    Set<String> fields =
        typed.type().fields().stream().map(ColumnDefinition::name).collect(Collectors.toSet());
    if (!fields.isEmpty()
        && !(constant.constant() instanceof Map<?, ?> map && map.keySet().equals(fields))) {
      throw new RowError("it does not have the same fields");
    }
    return requireNonNull(TextValue.text(typed.type().portable(), constant.constant()));
  }

  private static boolean isNatural(Typed leaf, Use use) {
    boolean isText = ExpressionTypes.isString(leaf.type());
    return switch (use) {
      case GROUPING ->
          leaf.ordering().shortcut().promises(ONE_VALUE)
              && (leaf.verbatim()
                  || (!isText
                      && (leaf.type().element() == null || isMadeOfNatural(leaf, Use.EQUALITY))));
      case EQUALITY ->
          isText ? leaf.ordering().shortcut().promises(ONE_TEXT) : isMadeOfNatural(leaf, use);
      case ORDER ->
          isText
              ? leaf.ordering().shortcut().promises(TEXT_IS_KEY)
                  && leaf.ordering().noOrder() == null
              : isMadeOfNatural(leaf, use);
    };
  }

  private static boolean isMadeOfNatural(Typed leaf, Use use) {
    return switch (leaf.type().kind()) {
      case ARRAY -> isNatural(ColumnLineage.item(leaf), use);
      case COMPOSITE -> isNatural(ColumnLineage.member(leaf, null), use);
      case JSON -> use == Use.EQUALITY && leaf.ordering().noEquality() == null;
      default -> false;
    };
  }
}
