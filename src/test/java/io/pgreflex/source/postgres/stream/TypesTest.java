package io.pgreflex.source.postgres.stream;

import static io.pgreflex.source.postgres.SourceFixture.VERSIONS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.source.postgres.SourceFixture;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Values arrive exact, and alike in the snapshot and the stream, whatever the database's defaults.
 */
class TypesTest {
  // The type, a literal, the text that must arrive, and the kind and name that it must be given.
  private static final String TABLE =
      """
      bool ~ yes ~ t ~ BOOLEAN boolean
      int2 ~ -32768 ~ -32768 ~ INTEGER smallint
      int8 ~ 9223372036854775807 ~ 9223372036854775807 ~ INTEGER bigint
      oid ~ 4294967295 ~ 4294967295 ~ INTEGER oid
      float4 ~ 1.1754944e-38 ~ 1.1754944e-38 ~ FLOAT real
      float8 ~ 0.30000000000000004 ~ 0.30000000000000004 ~ FLOAT double precision
      float8 ~ -inf ~ -Infinity ~ FLOAT double precision
      numeric ~ NaN ~ NaN ~ NUMERIC numeric
      numeric ~ 123456789012345678901234567890.1000 ~ 123456789012345678901234567890.1000 ~ NUMERIC numeric
      numeric(6,2) ~ 1.5 ~ 1.50 ~ NUMERIC numeric(6,2)
      money ~ 1234567.89 ~ $1,234,567.89 ~ TEXT money
      text ~ żółć 🦊 \\ " ~ żółć 🦊 \\ " ~ TEXT text
      varchar(5) ~ NULL ~ NULL ~ TEXT character varying(5)
      char(1) ~ x ~ x ~ TEXT character(1)
      name ~ n ~ n ~ TEXT name
      bytea ~ \\x005c7fff ~ \\x005c7fff ~ BYTES bytea
      bit(3) ~ 101 ~ 101 ~ TEXT bit(3)
      varbit ~ 10 ~ 10 ~ TEXT bit varying
      uuid ~ A0EEBC999C0B4EF8BB6D6BB9BD380A11 ~ a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11 ~ UUID uuid
      date ~ 2024-02-03 ~ 2024-02-03 ~ DATE date
      date ~ 0044-03-15 BC ~ 0044-03-15 BC ~ DATE date
      date ~ infinity ~ infinity ~ DATE date
      time ~ 24:00 ~ 24:00:00 ~ TIME time without time zone
      timetz ~ 01:02:03.000004+05:45 ~ 01:02:03.000004+05:45 ~ TIMETZ time with time zone
      timestamp ~ 12345-01-02 03:04:05.678901 ~ 12345-01-02 03:04:05.678901 ~ TIMESTAMP timestamp without time zone
      timestamptz ~ 1850-01-02 03:04:05+00:19:32 ~ 1850-01-02 02:44:33+00 ~ TIMESTAMPTZ timestamp with time zone
      interval ~ P1Y-2DT3.000004S ~ P1Y-2DT3.000004S ~ INTERVAL interval
      json ~ {"a":  1, "a": "\\u0000"} ~ {"a":  1, "a": "\\u0000"} ~ JSON json
      jsonb ~ {"n":12345678901234567890.10} ~ {"n": 12345678901234567890.10} ~ JSON jsonb
      jsonpath ~ $.a ~ $."a" ~ TEXT jsonpath
      inet ~ ::1/64 ~ ::1/64 ~ TEXT inet
      cidr ~ 10.1/16 ~ 10.1.0.0/16 ~ TEXT cidr
      macaddr ~ 08002b010203 ~ 08:00:2b:01:02:03 ~ TEXT macaddr
      point ~ 0.1,2 ~ (0.1,2) ~ TEXT point
      circle ~ 1,2,3 ~ <(1,2),3> ~ TEXT circle
      polygon ~ 0,0,1,1,1,0 ~ ((0,0),(1,1),(1,0)) ~ TEXT polygon
      tsvector ~ b a:1 ~ 'a':1 'b' ~ TEXT tsvector
      pg_lsn ~ 16/B374D848 ~ 16/B374D848 ~ TEXT pg_lsn
      int2vector ~ 1 2 ~ 1 2 ~ TEXT int2vector
      regclass ~ public.t ~ public.t ~ TEXT text
      tstzrange ~ [2024-02-03 00:00+01,) ~ ["2024-02-02 23:00:00+00",) ~ TEXT tstzrange
      int4multirange ~ {[1,2],[5,6)} ~ {[1,3),[5,6)} ~ TEXT int4multirange
      text[] ~ {{a,NULL},{"NULL",""}} ~ {{a,NULL},{"NULL",""}} ~ ARRAY text[]
      numeric(3,1)[] ~ [0:1]={1,2} ~ [0:1]={1.0,2.0} ~ ARRAY numeric(3,1)[]
      box[] ~ {1,1,0,0;2,2,0,0} ~ {(1,1),(0,0);(2,2),(0,0)} ~ ARRAY box[]
      mood ~ so so ~ so so ~ TEXT text
      mood[] ~ {"so so"} ~ {"so so"} ~ ARRAY text[]
      price ~ 2 ~ 2.00 ~ NUMERIC numeric(5,2)
      prices ~ {2} ~ {2.00} ~ ARRAY numeric(5,2)[]
      prices[] ~ {"{2,3}"} ~ {"{2.00,3.00}"} ~ ARRAY text[]
      stay ~ (2024-02-03,1) ~ (2024-02-03,1.00) ~ COMPOSITE text
      citext ~ MiXed ~ MiXed ~ TEXT text
      """;

  @ParameterizedTest
  @MethodSource(VERSIONS)
  void everyTypeArrivesExactAndItsNamedTypeHoldsIt(TestPostgres server) {
    List<String[]> cases = TABLE.lines().map(line -> line.split(" ~ ")).toList();
    String columns =
        IntStream.range(0, cases.size())
            .mapToObj(i -> "c" + i + " " + cases.get(i)[0])
            .collect(joining(", "));
    String insert =
        cases.stream()
            .map(c -> Sql.literal(c[1]))
            .collect(joining(", ", "INSERT INTO t VALUES (", ")"));
    try (SourceFixture f = new SourceFixture(server.newDatabase())) {
      f.sql(
          """
          CREATE EXTENSION citext; CREATE TYPE mood AS ENUM ('so so');
          CREATE DOMAIN price AS numeric(5,2); CREATE DOMAIN prices AS price[];
          CREATE TYPE stay AS (day date, cost price)""",
          "CREATE TABLE t (" + columns + ")",
          insert);
      Stream.of(
              "DateStyle = 'SQL, DMY'",
              "TimeZone = 'Asia/Kathmandu'",
              "IntervalStyle = sql_standard",
              "bytea_output = escape",
              "extra_float_digits = -3",
              "standard_conforming_strings = off")
          .forEach(setting -> f.sql("ALTER DATABASE " + f.db.name() + " SET " + setting));

      String row = cases.stream().map(c -> c[2]).collect(joining("|", "t ", ""));
      assertThat(f.track("t").start().existing()).containsExactly(row);

      f.sql("INSERT INTO t SELECT * FROM t");
      Event event = f.events().get(0);
      assertThat(SourceFixture.show(event)).isEqualTo("INSERT " + row);
      List<ColumnType> types =
          event.relation().columns().stream().map(ColumnDefinition::type).toList();
      assertThat(types)
          .map(type -> type.kind() + " " + type.name())
          .isEqualTo(cases.stream().map(c -> c[3]).toList());
      assertThat(types.get(types.size() - 2).fields())
          .containsExactly(
              new ColumnDefinition("day", ColumnType.of("date", ColumnType.Kind.DATE)),
              new ColumnDefinition("cost", ColumnType.of("numeric(5,2)", ColumnType.Kind.NUMERIC)));
      try (Session elsewhere = Session.open(server.admin().settings(), "test")) {
        for (int i = 0; i < types.size(); i++) {
          String text = event.after().text(i);
          assertThat(elsewhere.query("SELECT $1::" + types.get(i).name(), text).get(0).text(0))
              .isEqualTo(text);
        }
      }
    }
  }

  @Test
  void anotherEncodingIsConverted() {
    try (SourceFixture f =
        new SourceFixture(
            TestPostgres.shared().newDatabase("ENCODING 'LATIN1' TEMPLATE template0"))) {
      f.sql("CREATE TABLE \"café\" (v text PRIMARY KEY); INSERT INTO \"café\" VALUES ('thé')");
      assertThat(f.track("café").start().existing()).containsExactly("café thé");

      f.sql("INSERT INTO \"café\" VALUES ('crème')");
      assertThat(f.changes()).containsExactly("INSERT café crème");
    }
  }

  @Test
  void aDatabaseWithoutAnEncodingIsRefused() {
    try (SourceFixture f =
        new SourceFixture(
            TestPostgres.shared().newDatabase("ENCODING 'SQL_ASCII' TEMPLATE template0"))) {
      f.sql("CREATE TABLE t (id int)").track("t").assertRefused(Fault.Kind.SETUP, "SQL_ASCII");
    }
  }
}
