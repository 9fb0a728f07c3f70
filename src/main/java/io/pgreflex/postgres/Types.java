package io.pgreflex.postgres;

import io.pgreflex.value.Column;
import io.pgreflex.value.Type;
import io.pgreflex.value.Type.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Looks types up as they are met. One that is unknown, or has been dropped since, is text. */
public final class Types {
  /** Objects from this OID on were made by users, and so may be altered. */
  private static final int FIRST_USER_OID = 16_384;

  private static final String TYPE =
      """
      SELECT t.typtype, t.typname, format_type(t.oid, %d), t.typbasetype::int, t.typtypmod,
             (SELECT e.oid::int FROM pg_type e WHERE e.oid = t.typelem AND e.typarray = t.oid),
             t.typrelid::int, t.typnamespace = 'pg_catalog'::regnamespace
      FROM pg_type t WHERE t.oid = (%d)::oid""";
  private static final String FIELDS =
      """
      SELECT attname, atttypid::int, atttypmod FROM pg_attribute
      WHERE attrelid = (%s)::oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum""";

  private record Key(int oid, int modifier) {}

  private final Map<Key, Type> builtIn = new ConcurrentHashMap<>();

  public Type resolve(Catalog catalog, int oid, int modifier) {
    Key key = new Key(oid, modifier);
    Type type = builtIn.get(key);
    if (type == null) {
      List<Result> found = catalog.query(TYPE.formatted(modifier, oid));
      type = found.isEmpty() ? Type.TEXT : describe(catalog, found.get(0), modifier);
      if (Integer.compareUnsigned(oid, FIRST_USER_OID) < 0) {
        builtIn.put(key, type);
      }
    }
    return type;
  }

  private Type describe(Catalog catalog, Result type, int modifier) {
    if (type.text(0).equals("d")) {
      return resolve(catalog, (int) type.number(3), (int) type.number(4));
    }
    if (type.text(0).equals("c")) {
      List<Column> fields = new ArrayList<>();
      for (Result field : catalog.query(FIELDS.formatted(type.text(6)))) {
        Type fieldType = resolve(catalog, (int) field.number(1), (int) field.number(2));
        fields.add(new Column(field.text(0), fieldType));
      }
      return Type.composite(fields);
    }
    if (type.textOrNull(5) != null) {
      Type element = resolve(catalog, (int) type.number(5), modifier);
      // An array of a domain over an array quotes its elements, so it is no array of two
      // dimensions.
      return element.kind() == Kind.ARRAY
          ? new Type("text[]", Kind.ARRAY, element, List.of())
          : Type.arrayOf(element);
    }
    // A regclass and its kin name objects that another database does not have.
    boolean portable = type.isTrue(7) && !type.text(1).startsWith("reg");
    return portable ? Type.of(type.text(2), kind(type.text(1))) : Type.TEXT;
  }

  private static Kind kind(String name) {
    return switch (name) {
      case "bool" -> Kind.BOOLEAN;
      case "int2", "int4", "int8", "oid" -> Kind.INTEGER;
      case "float4", "float8" -> Kind.FLOAT;
      case "numeric" -> Kind.NUMERIC;
      case "json", "jsonb" -> Kind.JSON;
      case "bytea" -> Kind.BYTES;
      case "uuid" -> Kind.UUID;
      case "date" -> Kind.DATE;
      case "time" -> Kind.TIME;
      case "timetz" -> Kind.TIMETZ;
      case "timestamp" -> Kind.TIMESTAMP;
      case "timestamptz" -> Kind.TIMESTAMPTZ;
      case "interval" -> Kind.INTERVAL;
      default -> Kind.TEXT;
    };
  }
}
