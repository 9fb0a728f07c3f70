package io.pgreflex.postgres;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.pgreflex.value.Collation;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ColumnType.Kind;
import io.pgreflex.value.TypeOrigin;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Looks up types on first use. A type that is unknown, or has been dropped, is read as text. */
public final class TypeCatalog {
  /** Objects from this OID on were made by users, and so may be altered. */
  private static final int FIRST_USER_OID = 16_384;

  private static final Set<String> PLAIN_TEXT = Set.of("text", "varchar", "name");
  private static final String TYPE =
      """
      SELECT t.typtype, t.typname, format_type(t.oid, %d), t.typbasetype::int, t.typtypmod,
             (SELECT e.oid::int FROM pg_type e WHERE e.oid = t.typelem AND e.typarray = t.oid),
             t.typrelid::int, t.typnamespace = 'pg_catalog'::regnamespace, t.typcollation <> 0
      FROM pg_type t WHERE t.oid = (%d)::oid""";
  private static final String FIELDS =
      """
      SELECT attname, atttypid::int, atttypmod, attcollation::int FROM pg_attribute
      WHERE attrelid = (%s)::oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum""";

  private static final String LABELS =
      """
      SELECT encode(convert_to(enumlabel, current_setting('server_encoding')), 'hex')
      FROM pg_enum WHERE enumtypid = (%d)::oid ORDER BY enumsortorder""";
  // A range with an operator class of its own does not have the order of its subtype.
  private static final String SUBTYPE =
      """
      SELECT rngsubtype::int, rngcollation::int FROM pg_range JOIN pg_opclass c ON c.oid = rngsubopc
      WHERE (%d)::oid IN (rngtypid, rngmultitypid) AND opcdefault""";

  /** A nested value is within another, where plain text needs its collation too. */
  private record Key(int oid, int modifier, int collation, boolean nested) {}

  private final Map<Key, ColumnType> builtIn = new ConcurrentHashMap<>();
  private final Collations collations = new Collations();

  /** The collation of each column of a table, for {@link #resolve}. */
  public static Map<String, Integer> collationsOf(CatalogConnection catalog, int table) {
    return catalog.query(FIELDS.formatted(table)).stream()
        .collect(toMap(field -> field.text(0), field -> field.integer(3)));
  }

  /** A null collation stands for the database's. */
  public ColumnType resolve(
      CatalogConnection catalog, int oid, int modifier, @Nullable Integer collation) {
    Key key = new Key(oid, modifier, requireNonNullElse(collation, Collations.DEFAULT), false);
    return resolve(catalog, key);
  }

  private ColumnType resolve(CatalogConnection catalog, Key key) {
    ColumnType type = builtIn.get(key);
    if (type == null) {
      List<ResultRow> found = catalog.query(TYPE.formatted(key.modifier, key.oid));
      type = found.isEmpty() ? ColumnType.TEXT : describe(catalog, found.get(0), key);
      if (Integer.compareUnsigned(key.oid, FIRST_USER_OID) < 0) {
        builtIn.put(key, type);
      }
    }
    return type;
  }

  private ColumnType describe(CatalogConnection catalog, ResultRow type, Key key) {
    if (type.text(0).equals("d")) {
      return resolve(catalog, new Key(type.integer(3), type.integer(4), key.collation, key.nested));
    }
    if (type.text(0).equals("c")) {
      List<ColumnDefinition> fields = new ArrayList<>();
      for (ResultRow field : catalog.query(FIELDS.formatted(type.text(6)))) {
        Key part = new Key(field.integer(1), field.integer(2), field.integer(3), true);
        fields.add(new ColumnDefinition(field.text(0), resolve(catalog, part)));
      }
      return ColumnType.composite(fields);
    }
    if (type.textOrNull(5) != null) {
      ColumnType element =
          resolve(catalog, new Key(type.integer(5), key.modifier, key.collation, true));
      // An array of a domain over an array quotes its elements, so it is not two-dimensional.
      return element.kind() == Kind.ARRAY
          ? new ColumnType("text[]", Kind.ARRAY, element, List.of())
          : ColumnType.arrayOf(element);
    }
    // A regclass and its kin name objects that another database does not have.
    boolean portable = type.isTrue(7) && !type.text(1).startsWith("reg");
    ColumnType read = portable ? ColumnType.of(type.text(2), kind(type.text(1))) : ColumnType.TEXT;
    TypeOrigin origin = origin(catalog, type, key, portable);
    return origin == null ? read : read.from(origin);
  }

  private @Nullable TypeOrigin origin(
      CatalogConnection catalog, ResultRow type, Key key, boolean portable) {
    String name = type.text(portable ? 2 : 1);
    if (type.text(0).equals("e")) {
      return TypeOrigin.ofEnum(name, labels(catalog, key.oid));
    }
    if (!type.text(0).equals("b")) {
      for (ResultRow range : catalog.query(SUBTYPE.formatted(key.oid))) {
        Key bound = new Key(range.integer(0), -1, range.integer(1), true);
        TypeOrigin.Form form =
            type.text(0).equals("r") ? TypeOrigin.Form.RANGE : TypeOrigin.Form.MULTIRANGE;
        return TypeOrigin.ofRange(form, name, resolve(catalog, bound));
      }
    }
    Collation collation = type.isTrue(8) ? collations.resolve(catalog, key.collation) : Collation.C;
    boolean plainText = !key.nested && PLAIN_TEXT.contains(type.text(1));
    boolean nameTellsAll =
        portable && collation.deterministic() && (plainText || collation.byCodePoint());
    return nameTellsAll ? null : TypeOrigin.base(name, collation);
  }

  /** Labels are converted as values are, so that one the server cannot convert still matches. */
  private static List<String> labels(CatalogConnection catalog, int oid) {
    Transcoder transcoder = Transcoder.of(catalog);
    return catalog.texts(LABELS.formatted(oid)).stream()
        .map(hex -> transcoder.text(ByteBuffer.wrap(HexFormat.of().parseHex(hex))))
        .toList();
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
