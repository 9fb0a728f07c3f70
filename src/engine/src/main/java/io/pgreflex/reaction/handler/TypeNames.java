package io.pgreflex.reaction.handler;

import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ColumnType.Kind;
import java.util.Locale;

/** Reads a type's name with no catalog to ask. As in the host, any other type is text. */
final class TypeNames {
  private TypeNames() {}

  static ColumnType parse(String sql) {
    String name = sql.strip().toLowerCase(Locale.ROOT);
    if (name.endsWith("[]")) {
      return ColumnType.arrayOf(parse(name.replace("[]", "")));
    }
    return ColumnType.of(name, kind(name.replaceAll(" ?\\(.*\\)", "")));
  }

  private static Kind kind(String name) {
    return switch (name) {
      case "boolean", "bool" -> Kind.BOOLEAN;
      case "smallint", "integer", "bigint", "int", "int2", "int4", "int8" -> Kind.INTEGER;
      case "smallserial", "serial", "bigserial" -> Kind.INTEGER;
      case "real", "double precision", "float", "float4", "float8" -> Kind.FLOAT;
      case "numeric", "decimal" -> Kind.NUMERIC;
      case "json", "jsonb" -> Kind.JSON;
      case "bytea" -> Kind.BYTES;
      case "uuid" -> Kind.UUID;
      case "date" -> Kind.DATE;
      case "time", "time without time zone" -> Kind.TIME;
      case "timetz", "time with time zone" -> Kind.TIMETZ;
      case "timestamp", "timestamp without time zone" -> Kind.TIMESTAMP;
      case "timestamptz", "timestamp with time zone" -> Kind.TIMESTAMPTZ;
      case "interval" -> Kind.INTERVAL;
      default -> Kind.TEXT;
    };
  }
}
