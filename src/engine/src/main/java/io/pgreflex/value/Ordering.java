package io.pgreflex.value;

import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL's equality and order for one type, or the reason why they cannot be reproduced. Values
 * compare as their keys do under {@link KeyOrder#compare}, so a key also serves to hash, group and
 * sort.
 *
 * @param family the keys of two types can be compared if their family is the same
 * @param key makes the key of a text that the server wrote, or that {@code literal} returned
 * @param literal normalises a text that a person wrote. It throws an IllegalArgumentException, with
 *     the reason, if the text is not a value of the type or only the server could read it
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
  /** When values can be compared without computing a key. Each constant implies the later ones. */
  public enum Shortcut {
    /** The text is the key. */
    TEXT_IS_KEY,
    /** Equal values have the same text, even if one is a literal. */
    ONE_TEXT,
    /** The server writes equal values of one type as the same text. */
    ONE_OUTPUT,
    /** Equal values are equal once parsed, as 1.0 and 1.00 are. Array bounds are the exception. */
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

  /** Makes the ordering of a containing type inherit the limits of the type that it contains. */
  Ordering holding(ColumnType part, Ordering inner) {
    String holds = "which holds " + part.declaredName() + ", ";
    if (inner.noEquality != null) {
      return withoutEquality(holds + inner.noEquality);
    }
    return inner.noOrder == null || noOrder != null ? this : withoutOrder(holds + inner.noOrder);
  }
}
