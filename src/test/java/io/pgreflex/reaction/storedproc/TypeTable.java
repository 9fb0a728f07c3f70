package io.pgreflex.reaction.storedproc;

import static java.util.stream.Collectors.joining;

import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.testkit.TestDatabase;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table with a column of each family of types, and awkward values for them. */
final class TypeTable {
  /** A type, then its values. */
  private static final String VALUES =
      """
      boolean # t # f
      smallint # -32768
      bigint # 9223372036854775807 # -9223372036854775808
      numeric # 123456789012345678901234567890.12345678901234567890 # NaN # -Infinity # 1.500
      real # 1.1754944e-38 # -0 # Infinity
      double precision # 0.30000000000000004 # NaN
      money # -92233720368547758.08
      text # tab\there, "quotes" \\ and é 😀 # NULL # \\N # \\.
      varchar(5) # abc
      char(4) # a
      "char" # x
      name # Name
      oid # 4294967295
      bytea # \\x00ff5c27
      uuid # a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
      date # 2024-02-03 # 0044-03-15 BC # infinity # 12345-01-02
      time # 24:00:00 # 01:02:03.000004
      timetz # 01:02:03+05:45
      timestamp # 2024-02-03 04:05:06.000007 # -infinity
      timestamptz # 1800-02-03 04:05:06+00 # 2024-11-03 01:30:00-02:30
      interval # 1 year -2 mons +3 days -04:05:06.7 # -1 days -01:00:00
      json # {"a":  1e400, "a": 2} # null
      jsonb # {"n": 12345678901234567890.10} # "text" # null
      jsonpath # $.a[*] ? (@ > 1)
      inet # ::1/64
      cidr # 192.0.2.0/24
      macaddr # 08:00:2b:01:02:03
      macaddr8 # 08:00:2b:01:02:03:04:05
      bit(3) # 101
      varbit # 1
      point # (0.1,2)
      line # {1,2,3}
      lseg # [(1,2),(3,4)]
      box[] # {(3,4),(1,2);(1,1),(0,0)}
      path # [(1,2),(3,4)]
      polygon # ((1,2),(3,4),(5,0))
      circle # <(1,2),3>
      tsvector # a:1 fat:2B
      tsquery # fat & !rat
      pg_lsn # 16/B374D848
      pg_snapshot # 10:20:14
      xid8 # 18446744073709551615
      tid # (1,2)
      numrange # (1.5,) # empty
      tstzrange # ["2024-02-03 04:05:06+00",infinity)
      datemultirange # {[2024-02-03,2024-03-02),[2025-01-01,)}
      int[] # [0:1][2:3]={{1,NULL},{3,4}} # {}
      text[] # {"NULL",NULL,"","a,b","\\\\","\\""}
      mood # so-so
      mood[] # {so-so,NULL}
      positive # 1.50
      pair # ("a ""b"" c",2024-02-03) # (,)
      pair[] # {"(x,2024-02-03)",NULL}
      """;

  private static final List<String[]> TYPES =
      VALUES.lines().map(line -> line.split(" # ", -1)).toList();
  private static final int ROWS = 5;

  private TypeTable() {}

  static void create(TestDatabase database, String... defaults) {
    database.sql(
        "CREATE TYPE mood AS ENUM ('so-so'); CREATE DOMAIN positive AS numeric CHECK (VALUE > 0)",
        "CREATE TYPE pair AS (label text, day date)",
        IntStream.range(0, TYPES.size())
            .mapToObj(i -> ", c" + i + " " + TYPES.get(i)[0])
            .collect(joining("", "CREATE TABLE types (id int PRIMARY KEY", ")")));
    List<String> usual =
        List.of("IntervalStyle = sql_standard", "bytea_output = escape", "extra_float_digits = -5");
    Stream.concat(usual.stream(), Stream.of(defaults))
        .forEach(
            setting ->
                database
                    .server()
                    .admin()
                    .sql("ALTER DATABASE " + database.name() + " SET " + setting));
  }

  static List<String> columns(TestDatabase database) {
    return database.rows(
        "SELECT attname FROM pg_attribute WHERE attrelid = 'types'::regclass AND attnum > 0 ORDER BY attnum");
  }

  /** The last row is all NULL. */
  static void insert(TestDatabase database, int firstId) {
    for (int row = 0; row < ROWS; row++) {
      int value = row + 1;
      database.sql(
          TYPES.stream()
              .map(type -> value < type.length ? Sql.literal(type[value]) : "NULL")
              .collect(joining(", ", "INSERT INTO types VALUES (" + (firstId + row) + ", ", ")")));
    }
  }

  /** Each row as text, under settings that hide nothing. */
  static List<String> read(TestDatabase database, String table) {
    try (Session session = Session.open(database.settings(), "test")) {
      return session.query("SELECT t::text FROM " + table + " t ORDER BY id").stream()
          .map(row -> row.text(0))
          .toList();
    }
  }
}
