package io.pgreflex.value;

import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL's equality and order for one type, or the reason why they cannot be reproduced. Values
 * compare as their keys do under {@link Keys#compare}, so a key also serves to hash, group and
 * sort.
 *
 * @param family the keys of two types can be compared if this is the same
 * @param key takes the text that the server writes, or that {@code literal} gives
 * @param literal takes a text that a person wrote. It throws an IllegalArgumentException, with the
 *     reason, for one that is no value of the type or that only the server could read
 * @param noEquality why equality is unknown, as a clause that follows the type's name; or null
 * @param noOrder the same for the order
 */
public record Ordering(
    String family,
    Shortcut shortcut,
    Function<String, Object> key,
    UnaryOperator<String> literal,
    @Nullable String noEquality,
    @Nullable String noOrder) {

  /** What can be told without a key. Each holds all that those after it promise. */
  public enum Shortcut {
    /** The text is the key. */
    TEXT_IS_KEY,
    /** A value has one text, whoever wrote it. */
    ONE_TEXT,
    /** The server writes the equal values of one type alike. */
    ONE_OUTPUT,
    /** Values are equal if they are once parsed, as 1.0 and 1.00 are, but for an array's bounds. */
    ONE_VALUE,
    NONE;

    public boolean promises(Shortcut other) {
      return compareTo(other) <= 0;
    }
  }

  public static Ordering of(ColumnType type) {
    TypeOrigin origin = type.origin();
    if (origin != null) {
      return switch (origin.form()) {
        case BASE -> ScalarOrderings.named(type, origin.name(), origin.collation());
        case ENUM -> ScalarOrderings.ofEnum(origin);
        case RANGE -> RangeOrderings.ofRange(origin);
        case MULTIRANGE -> RangeOrderings.ofMultirange(origin);
      };
    }
    return switch (type.kind()) {
      case ARRAY -> NestedOrderings.ofArray(type);
      case COMPOSITE -> NestedOrderings.ofComposite(type);
      default -> ScalarOrderings.named(type, type.name(), Collation.C);
    };
  }

  static Ordering of(
      String family,
      Shortcut shortcut,
      Function<String, Object> key,
      UnaryOperator<String> literal) {
    return new Ordering(family, shortcut, key, literal, null, null);
  }

  Ordering withoutOrder(String reason) {
    return new Ordering(family, shortcut, key, literal, noEquality, reason);
  }

  Ordering withoutEquality(String reason) {
    return new Ordering(family, Shortcut.NONE, key, literal, reason, reason);
  }

  /** For a type that holds values of another, and so lacks what that lacks. */
  Ordering holding(ColumnType part, Ordering inner) {
    String holds = "which holds " + part.declaredName() + ", ";
    if (inner.noEquality != null) {
      return withoutEquality(holds + inner.noEquality);
    }
    return inner.noOrder == null || noOrder != null ? this : withoutOrder(holds + inner.noOrder);
  }
}
