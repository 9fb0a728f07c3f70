package io.pgreflex.postgres;

import io.pgreflex.value.Collation;
import io.pgreflex.value.Collation.LowerCase;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Looks up collations on first use, and caches them. */
final class Collations {
  /** The OID that stands for the database's own collation. */
  static final int DEFAULT = 100;

  // The columns for providers and their locales differ between versions, so rows are read as JSON.
  private static final String OF_DATABASE =
      """
      SELECT coalesce(j ->> 'datlocprovider', 'c'),
        coalesce(j ->> 'datlocale', j ->> 'daticulocale', j ->> 'datcollate'),
        coalesce(j ->> 'datlocale', j ->> 'daticulocale', j ->> 'datctype'),
        pg_encoding_to_char(encoding)
      FROM pg_database d, to_jsonb(d) j WHERE datname = current_database()""";
  private static final String NAMED =
      """
      SELECT collprovider, coalesce(j ->> 'colllocale', j ->> 'collcollate', ''), collname,
        collisdeterministic
      FROM pg_collation c, to_jsonb(c) j WHERE c.oid = (%d)::oid AND collprovider <> 'd'""";
  private static final String ICU = "i";
  private static final Set<String> ENCODED_BY_CODE_POINT = Set.of("UTF8", "LATIN1", "SQL_ASCII");

  private final Map<Integer, Collation> known = new ConcurrentHashMap<>();

  Collation resolve(CatalogConnection catalog, int oid) {
    Collation collation = known.get(oid);
    if (collation == null) {
      collation = describe(catalog, oid);
      known.put(oid, collation);
    }
    return collation;
  }

  private static Collation describe(CatalogConnection catalog, int oid) {
    ResultRow database = catalog.row(OF_DATABASE);
    List<ResultRow> named = catalog.query(NAMED.formatted(oid));
    ResultRow own = named.isEmpty() ? database : named.get(0);
    boolean byCodePoint =
        !own.text(0).equals(ICU)
            && own.text(1).matches("(?i)C|POSIX|C\\.UTF-?8|PG_UNICODE_FAST")
            && ENCODED_BY_CODE_POINT.contains(database.text(3));
    String name = own.text(named.isEmpty() ? 1 : 2);
    LowerCase lowerCase = lowerCase(database.text(0), database.text(2));
    return new Collation(name, byCodePoint, named.isEmpty() || own.isTrue(3), lowerCase);
  }

  private static LowerCase lowerCase(String provider, String locale) {
    if (locale.matches("(?i)(tr|az|lt|crh|ku|tt|turkish|azer[a-z]*)([^a-z].*)?")) {
      return LowerCase.LOCAL;
    } else if (provider.equals(ICU) || locale.equals("PG_UNICODE_FAST")) {
      return LowerCase.FULL;
    }
    return locale.matches("C|POSIX") ? LowerCase.ASCII : LowerCase.SIMPLE;
  }
}
