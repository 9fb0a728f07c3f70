package io.pgreflex.value;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.event.Relation;
import io.pgreflex.event.RowJson;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.value.ColumnType.Kind;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The server is the oracle: for a value's text, for its parts, and with to_jsonb for its JSON. */
class ValuesTest {
  private static final ColumnType INT = ColumnType.of("integer", Kind.INTEGER);
  private static final ColumnType PAIR =
      ColumnType.composite(
          List.of(
              new ColumnDefinition("a", ColumnType.TEXT),
              new ColumnDefinition("b", ColumnType.arrayOf(ColumnType.TEXT))));
  private static final List<String> PIECES =
      List.of("\"", "\\", ",", ";", "{", "}", "(", ")", " ", "\n", "NULL", "null", "é😀", "'", "a");

  private static TestDatabase database;
  private static Session session;

  @BeforeAll
  static void connect() {
    database = TestPostgres.shared().newDatabase("ENCODING 'UTF8' TEMPLATE template0");
    database.sql("CREATE TYPE pair AS (a text, b text[])");
    session = Session.open(database.settings(), "test");
  }

  @AfterAll
  static void disconnect() {
    session.close();
    database.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          boolean     | BOOLEAN     | true ~ false
          bigint      | INTEGER     | 9223372036854775807 ~ -9223372036854775808
          float8      | FLOAT       | 0.1 ~ -0 ~ 100 ~ 1e14 ~ 1e15 ~ 1.5e-5 ~ 1e308 ~ NaN ~ -Infinity
          real        | FLOAT       | 0.1 ~ 3.4e38
          numeric     | NUMERIC     | 1.10 ~ 1e2000 ~ -1e-30 ~ NaN ~ Infinity ~ -Infinity
          text        | TEXT        | NULL ~ a"b\\c ~ é😀
          box         | TEXT        | (1,2),(3,4)
          bytea       | BYTES       | \\x ~ \\x00ff5c
          uuid        | UUID        | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
          date        | DATE        | 0001-01-01 ~ 0001-02-29 BC ~ 5874897-12-31 ~ infinity ~ -infinity
          time        | TIME        | 00:00 ~ 24:00 ~ 23:59:59.999999 ~ 01:02:03.04
          timetz      | TIMETZ      | 24:00+00 ~ 10:00-05:30 ~ 10:00:00.5+15:00:59 ~ 10:00+02
          timestamp   | TIMESTAMP   | 2024-02-29 1:02:03.5 ~ 4713-01-01 BC ~ 294276-12-31 ~ -infinity
          timestamptz | TIMESTAMPTZ | 2024-01-01 0:00:00.000001+05:45 ~ 0044-03-15 BC ~ infinity
          interval    | INTERVAL    | 0 ~ -14 mons 3 days -4:05:06.7 ~ -0.5 s ~ 50 s ~ 1 day ~ 900 h
          """)
  void aValueComesBackAsTheServerWroteIt(String name, Kind kind, String inputs) {
    ColumnType type = ColumnType.of(name, kind);
    for (String input : inputs.split(" ~ ", -1)) {
      assertAgrees(type, "$1::" + name, input);
      assertAgrees(
          ColumnType.arrayOf(type), "ARRAY[[$1::%s, NULL], [$1, $1]]".formatted(name), input);
    }
  }

  @Test
  void valuesMeanWhatTheyMeanToTheServer() {
    assertThat(parse(Kind.DATE, "0044-03-15 BC")).isEqualTo(LocalDate.of(-43, 3, 15));
    assertThat(parse(Kind.TIME, "01:02:03.04")).isEqualTo(LocalTime.of(1, 2, 3, 40_000_000));
    assertThat(parse(Kind.TIMESTAMPTZ, "1900-01-01 00:00:00+00:19:32"))
        .isEqualTo(OffsetDateTime.parse("1899-12-31T23:40:28Z"));
    assertThat(parse(Kind.INTERVAL, "P-1Y-2M3DT-1M-0.5S"))
        .isEqualTo(new Interval(-14, 3, -60_500_000));
    assertThat(parse(Kind.INTERVAL, "-infinity")).hasToString("-infinity");
    assertThat(ValueText.parse(ColumnType.arrayOf(INT), "[0:1][-1:-1]={{1},{2}}"))
        .isEqualTo(List.of(List.of(1L), List.of(2L)));
    assertThatThrownBy(() -> parse(Kind.DATE, "soon")).isInstanceOf(Fault.class);
  }

  @Test
  void randomArraysOfCompositesAgreeWithTheServer() {
    Random random = new Random(45);
    for (int run = 0; run < 300; run++) {
      String a = randomText(random);
      String b = randomText(random);
      String sql = "ARRAY[($1, ARRAY[$2, $1])::pair, NULL, ($2, NULL)::pair, ($1, '{}')::pair]";
      Object value = assertAgrees(ColumnType.arrayOf(PAIR), sql, a, b);
      Map<?, ?> first = (Map<?, ?>) ((List<?>) value).get(0);
      assertThat(first.get("a")).isEqualTo(a);
      assertThat(first.get("b")).isEqualTo(Arrays.asList(b, a));
    }
  }

  @Test
  void aCompositeOfAnotherShapeStaysText() {
    assertThat(ValueText.parse(PAIR, "(x,{},3)")).isEqualTo("(x,{},3)");
  }

  @Test
  void jsonNumbersAreExact() {
    String json = "{\"a\":[9007199254740993,0.10,123456789012345678901234567890,null,true]}";
    assertThat(ExactJson.write(ExactJson.parse(json))).isEqualTo(json);
    assertThat(ExactJson.parse("[1, 0.10]")).isEqualTo(List.of(1L, new BigDecimal("0.10")));
    assertThat(ExactJson.write(ExactJson.parse("1e999999999"))).isEqualTo("1E+999999999");
  }

  @Test
  void whatIsNotJsonOrIsTooDeepIsRefused() {
    for (String text : List.of("", "[1", "1 2", "[".repeat(2000) + "]".repeat(2000))) {
      assertThatThrownBy(() -> ExactJson.parse(text)).isInstanceOf(Fault.class);
    }
  }

  @Test
  void aRowForwardsJsonUnparsedAndLeavesOutWhatWasNotSent() {
    Relation relation =
        Relation.ofQuery(
            "q",
            List.of(
                new ColumnDefinition("j", ColumnType.JSONB),
                new ColumnDefinition("n", INT),
                new ColumnDefinition("u", INT)));
    Tuple row = new Tuple.Builder(3).add("[1e2,\n\"\\u0000\"]").add(null).addNotSent().build();
    assertThat(RowJson.of(relation, row)).isEqualTo("{\"j\":[1e2, \"\\u0000\"],\"n\":null}");
  }

  private static Object assertAgrees(ColumnType type, String expression, Object... parameters) {
    String sql = "SELECT v, to_jsonb(v) FROM (SELECT " + expression + " AS v) t";
    ResultRow server = session.query(sql, parameters).get(0);
    String text = server.text(0);
    Object value = ValueText.parse(type, text);
    assertThat(ValueText.format(type, value)).isEqualTo(text);
    for (String json :
        List.of(
            ExactJson.write(value),
            ExactJson.text(out -> ExactJson.writeColumn(out, type, text)))) {
      assertThat(session.query("SELECT $1::jsonb", json).get(0).text(0)).isEqualTo(server.text(1));
    }
    return value;
  }

  private static Object parse(Kind kind, String text) {
    return ValueText.parse(ColumnType.of(kind.name(), kind), text);
  }

  private static String randomText(Random random) {
    int pieces = random.nextInt(6) - 1;
    return pieces < 0
        ? null
        : random.ints(pieces, 0, PIECES.size()).mapToObj(PIECES::get).collect(joining());
  }
}
