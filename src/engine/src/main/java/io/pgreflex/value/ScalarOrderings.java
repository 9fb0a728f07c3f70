package io.pgreflex.value;

import static io.pgreflex.value.Ordering.Shortcut.NONE;
import static io.pgreflex.value.Ordering.Shortcut.ONE_OUTPUT;
import static io.pgreflex.value.Ordering.Shortcut.ONE_TEXT;
import static io.pgreflex.value.Ordering.Shortcut.ONE_VALUE;
import static io.pgreflex.value.Ordering.Shortcut.TEXT_IS_KEY;
import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.value.Ordering.Shortcut;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The orderings of the types that contain no other type. An unlisted type cannot be compared. */
final class ScalarOrderings {
  private static final String UNKNOWN_ORDER = "whose order pgreflex does not know";

  private ScalarOrderings() {}

  static Ordering named(ColumnType type, String spelled, Collation collation) {
    String name = spelled.replaceFirst("\\(.*\\)", "");
    return switch (name.startsWith("interval ") ? "interval" : name) {
      case "text", "character varying", "name" -> collated(ownKey("text", text -> text), collation);
      case "character", "bpchar" ->
          collated(
              keyed("bpchar", spelled.equals(name) ? NONE : ONE_OUTPUT, ScalarKeys::unpadded),
              collation);
      case "citext" -> citext(collation);
      case "\"char\"" -> keyed(name, ONE_OUTPUT, ScalarKeys::oneByte);
      case "smallint", "integer", "bigint", "oid" -> parsed("number", ONE_OUTPUT, type);
      case "numeric" -> parsed("number", ONE_VALUE, type);
      case "double precision" -> parsed("float", ONE_VALUE, type);
      case "real" -> keyed("float", ONE_VALUE, text -> (double) Float.parseFloat(text));
      case "money" -> keyed(name, ONE_OUTPUT, ScalarKeys::money);
      case "boolean", "date", "time without time zone", "timestamp without time zone" ->
          parsed(name, ONE_OUTPUT, type);
      case "timestamp with time zone" ->
          Ordering.of(
              name, ONE_OUTPUT, text -> TimeText.instant(text).toInstant(), asWritten(type));
      case "time with time zone" ->
          Ordering.of(name, ONE_OUTPUT, ScalarKeys::timeWithZone, asWritten(type));
      case "interval" -> keyed("interval", NONE, text -> Interval.parse(text).length());
      case "uuid" -> ownKey(name, ScalarKeys::uuid);
      case "bytea" -> ownKey(name, ScalarKeys::bytea);
      case "bit", "bit varying", "\"bit\"" -> ownKey("bit", ScalarKeys::bits);
      case "macaddr" -> ownKey(name, text -> ScalarKeys.macAddress(text, 6));
      case "macaddr8" -> ownKey(name, text -> ScalarKeys.macAddress(text, 8));
      case "inet", "cidr" -> keyed("inet", ONE_OUTPUT, ScalarKeys::network);
      case "pg_lsn" -> keyed(name, ONE_OUTPUT, ScalarKeys::logPosition);
      case "xid8" -> keyed(name, ONE_OUTPUT, ScalarKeys::unsigned);
      case "tid" -> keyed(name, ONE_OUTPUT, ScalarKeys::tupleId);
      case "xid", "cid" ->
          keyed(name, ONE_OUTPUT, ScalarKeys::unsigned).withoutOrder("which has no order");
      case "ltree" -> keyed(name, ONE_OUTPUT, text -> List.of(text.split("\\.", -1)));
      case "jsonb" -> keyed(name, ONE_VALUE, ScalarKeys::jsonb).withoutOrder(UNKNOWN_ORDER);
      case "hstore", "tsvector" -> opaque(name);
      case "json", "xml", "point", "polygon" ->
          opaque(name).withoutEquality("which has no equality");
      default ->
          name.startsWith("reg") && type.origin() != null
              ? opaque(name)
              : opaque(name).withoutEquality("whose equality pgreflex does not know");
    };
  }

  /** An enum's key is the label's position. ADD VALUE can change that, so never store it. */
  static Ordering ofEnum(TypeOrigin origin) {
    Map<String, Long> places = new HashMap<>();
    origin.labels().forEach(label -> places.put(label, (long) places.size()));
    Function<String, Object> key =
        label -> {
          Long place = places.get(label);
          if (place == null) {
            throw new Fault(
                FailureCode.OUT_OF_DATE, "The enum " + origin.name() + " has a new label.");
          }
          return place;
        };
    UnaryOperator<String> literal =
        label -> {
          ScalarKeys.require(
              places.containsKey(label), "its labels are " + String.join(", ", origin.labels()));
          return label;
        };
    return Ordering.of("enum " + origin.labels(), ONE_TEXT, key, literal);
  }

  private static Ordering citext(Collation collation) {
    Collation.LowerCase rule = collation.lowerCase();
    Ordering ordering = keyed("citext " + rule, NONE, text -> ScalarKeys.lower(text, rule));
    return rule == Collation.LowerCase.LOCAL
        ? ordering.withoutEquality("whose lower case follows the language of the database")
        : collated(ordering, collation);
  }

  private static Ordering collated(Ordering ordering, Collation collation) {
    if (!collation.deterministic()) {
      return ordering.withoutEquality(
          "whose equality is that of the nondeterministic collation " + collation.name());
    }
    return collation.byCodePoint()
        ? ordering
        : ordering.withoutOrder("whose order is that of the collation " + collation.name());
  }

  private static Ordering ownKey(String family, UnaryOperator<String> literal) {
    return Ordering.of(family, TEXT_IS_KEY, text -> text, literal);
  }

  /** For a type whose key function also accepts literals, and throws for an invalid one. */
  private static Ordering keyed(String family, Shortcut shortcut, Function<String, Object> key) {
    UnaryOperator<String> literal =
        text -> {
          var unused = key.apply(text);
          return text;
        };
    return Ordering.of(family, shortcut, key, literal);
  }

  private static Ordering parsed(String family, Shortcut shortcut, ColumnType type) {
    Function<String, Object> key = text -> requireNonNull(ValueText.parse(type, text));
    return family.equals("number") || family.equals("float")
        ? keyed(family, shortcut, key)
        : Ordering.of(family, shortcut, key, asWritten(type));
  }

  /** The server reads dates in many forms. Only the form that it writes is accepted here. */
  private static UnaryOperator<String> asWritten(ColumnType type) {
    return text -> {
      ScalarKeys.require(
          ValueText.format(type, ValueText.parse(type, text)).equals(text), ScalarKeys.AS_PRINTED);
      return text;
    };
  }

  /** For a type of which it is known only that the server writes equal values alike. */
  private static Ordering opaque(String name) {
    return Ordering.of(name, ONE_OUTPUT, text -> text, ScalarKeys.NO_LITERALS)
        .withoutOrder(UNKNOWN_ORDER);
  }
}
