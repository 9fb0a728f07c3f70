package io.pgreflex.value;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The type of a value, which says how to read its text. A domain has the type of its base.
 *
 * @param name a built-in type that holds the value exactly in any database, in SQL's spelling, such
 *     as {@code numeric(10,2)}. For an enum, a composite or an extension's type that is {@code
 *     text}
 * @param element the type of an array's elements
 * @param fields the fields of a composite
 * @param origin further facts that an {@link Ordering} needs. Events are stored and sent without it
 */
public record ColumnType(
    String name,
    Kind kind,
    @Nullable ColumnType element,
    List<ColumnDefinition> fields,
    @Nullable TypeOrigin origin) {
  public static final ColumnType TEXT = of("text", Kind.TEXT);
  public static final ColumnType JSONB = of("jsonb", Kind.JSON);

  /** The families of types that are read alike. A type with no other kind is TEXT. */
  public enum Kind {
    BOOLEAN,
    INTEGER,
    FLOAT,
    NUMERIC,
    TEXT,
    JSON,
    BYTES,
    UUID,
    DATE,
    TIME,
    TIMETZ,
    TIMESTAMP,
    TIMESTAMPTZ,
    INTERVAL,
    ARRAY,
    COMPOSITE
  }

  public ColumnType(
      String name, Kind kind, @Nullable ColumnType element, List<ColumnDefinition> fields) {
    this(name, kind, element, fields, null);
  }

  public static ColumnType of(String name, Kind kind) {
    return new ColumnType(name, kind, null, List.of());
  }

  public static ColumnType arrayOf(ColumnType element) {
    return new ColumnType(element.name + "[]", Kind.ARRAY, element, List.of());
  }

  public static ColumnType composite(List<ColumnDefinition> fields) {
    return new ColumnType("text", Kind.COMPOSITE, null, List.copyOf(fields));
  }

  public ColumnType from(TypeOrigin origin) {
    return new ColumnType(name, kind, element, fields, origin);
  }

  /** This type without any origin. Types with equal portable forms are read and written alike. */
  public ColumnType portable() {
    return new ColumnType(
        name, kind, element == null ? null : element.portable(), ColumnDefinition.portable(fields));
  }

  /** This type with only the enum labels, at any depth, that the older type also has. */
  public ColumnType withLabelsOf(ColumnType older) {
    List<ColumnDefinition> parts = new ArrayList<>(fields);
    for (int i = 0; i < parts.size() && i < older.fields.size(); i++) {
      ColumnType part = parts.get(i).type().withLabelsOf(older.fields.get(i).type());
      parts.set(i, new ColumnDefinition(parts.get(i).name(), part));
    }
    return new ColumnType(
        name,
        kind,
        (element == null || older.element == null) ? element : element.withLabelsOf(older.element),
        parts,
        (origin == null || older.origin == null) ? origin : origin.withLabelsOf(older.origin));
  }

  /** The name for people to read, such as {@code citext[]}. */
  public String declaredName() {
    if (element != null) {
      return element.declaredName() + "[]";
    }
    return origin != null ? origin.name() : kind == Kind.COMPOSITE ? "record" : name;
  }
}
