package io.pgreflex.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Event;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.testkit.Captures;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.testkit.Unchecked;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each question of questions.txt about each type of types.txt, against PostgreSQL's answer. */
class TypeOracleTest {
  private static final String SCHEMA =
      """
      CREATE EXTENSION citext; CREATE EXTENSION hstore; CREATE EXTENSION ltree; CREATE EXTENSION cube;
      CREATE TYPE rating AS ENUM ('G', 'PG-13', 'R', 'NC-17');
      CREATE DOMAIN email AS citext; CREATE DOMAIN code AS char(4); CREATE DOMAIN grade AS rating;
      CREATE TYPE pair AS (r rating, c citext, n numeric);
      CREATE TYPE floatrange AS RANGE (subtype = float8);
      CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
      CREATE COLLATION english (provider = icu, locale = 'en')""";
  private static final String C = "LOCALE 'C'";
  private static final int ROWS = 14;

  @Test
  void everyTypeComparesAsInPostgresOrIsRefused() throws Exception {
    compare(1, 3, C, blocks("types.txt"));
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(longs = {2, 3})
  void theSameOverMoreTransactions(long seed) throws Exception {
    compare(seed, 20, C, blocks("types.txt"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "LOCALE 'C' LOCALE_PROVIDER icu ICU_LOCALE 'en'",
        "LOCALE 'C' LOCALE_PROVIDER builtin BUILTIN_LOCALE 'C.UTF-8'"
      })
  void theDatabasesCollationDecidesCaseAndOrder(String locale) throws Exception {
    String can = locale.contains("icu") ? "equality" : "order";
    compare(
        4,
        3,
        locale,
        List.of(
            List.of("citext", can, "'É' ~ 'é' ~ 'ΟΔΟΣ' ~ 'οδος' ~ 'οδοσ' ~ 'İ' ~ 'i' ~ 'ß' ~ 'SS'"),
            List.of("char(3)", can, "'a' ~ 'B' ~ 'a '")));
  }

  private static void compare(long seed, int transactions, String locale, List<List<String>> types)
      throws Exception {
    Random random = new Random(seed);
    List<Sample> samples =
        IntStream.range(0, types.size()).mapToObj(i -> new Sample("t" + i, types.get(i))).toList();
    SoftAssertions softly = new SoftAssertions();
    try (TestDatabase db =
            TestPostgres.shared()
                .newDatabase("TEMPLATE template0 ENCODING 'UTF8' " + locale)
                .sql(SCHEMA, "ALTER TYPE rating ADD VALUE 'PG' BEFORE 'PG-13'")
                .sql(samples.stream().map(Sample::create).collect(joining()));
        Capture capture =
            Captures.open(db, samples.stream().map(s -> s.table).toArray(String[]::new));
        Connection connection = db.connect();
        Statement sql = connection.createStatement()) {
      sql.setEscapeProcessing(false);
      sql.execute("SET TimeZone = UTC; SET IntervalStyle = iso_8601; SET jit = off");
      List<Subject> subjects = new ArrayList<>();
      List<List<String>> questions = blocks("questions.txt");
      for (Sample sample : samples) {
        questions.stream()
            .filter(sample::isAsked)
            .flatMap(question -> sample.subjects(question, capture, random, softly))
            .forEach(subjects::add);
      }
      for (int i = 0; i < transactions; i++) {
        boolean first = i == 0;
        sql.execute(samples.stream().map(s -> s.writes(random, first)).collect(joining()));
        List<Event> events = Captures.drain(capture);
        subjects.forEach(subject -> subject.check(events, sql, random, softly));
      }
    }
    softly.assertAll();
  }

  private static List<List<String>> blocks(String file) throws Exception {
    try (InputStream in = TypeOracleTest.class.getResourceAsStream(file)) {
      return Stream.of(new String(in.readAllBytes(), UTF_8).split("\n\n", -1))
          .filter(block -> !block.startsWith("#"))
          .map(block -> block.lines().toList())
          .toList();
    }
  }

  /** A table with two columns of one type. */
  private record Sample(String table, String type, String can, List<String> values) {
    Sample(String table, List<String> block) {
      this(table, block.get(0), block.get(1), List.of(block.get(2).split(" ~ ", -1)));
    }

    String create() {
      return "CREATE TABLE %s (id int PRIMARY KEY, a %s, b %2$s, t text, v varchar);"
          .formatted(table, type);
    }

    String writes(Random random, boolean fill) {
      StringBuilder writes = new StringBuilder();
      for (int i = 0; i < (fill ? ROWS : 4); i++) {
        int id = fill ? i : random.nextInt(ROWS);
        String a = fill && i < values.size() ? inSql(values.get(i)) : any(random);
        String text = "concat(" + any(random) + ")";
        writes.append(
            !fill && i == 0
                ? "DELETE FROM %s WHERE id = %d;".formatted(table, id)
                : ("INSERT INTO %s VALUES (%d, %s, %s, %s, %5$s) ON CONFLICT (id)"
                        + " DO UPDATE SET a = excluded.a, b = excluded.b;")
                    .formatted(table, id, a, any(random), text));
      }
      return writes.toString();
    }

    boolean isAsked(List<String> question) {
      String[] words = question.get(0).split(" only ", 2);
      boolean needsLiteral = question.get(1).contains("$x") && can.contains("no literals");
      return !needsLiteral && (words.length == 1 || type.matches(words[1]));
    }

    /** A question with a literal is asked with several. */
    Stream<Subject> subjects(
        List<String> question, Capture capture, Random random, SoftAssertions softly) {
      List<String> literals = values.stream().filter(value -> !value.startsWith("!")).toList();
      boolean many = question.get(0).contains("each");
      return (many && !literals.isEmpty() ? literals : List.of(pick(literals, random)))
          .stream().flatMap(x -> subject(question, x, pick(literals, random), capture, softly));
    }

    private Stream<Subject> subject(
        List<String> question, String x, String y, Capture capture, SoftAssertions softly) {
      String cypher =
          question
              .get(1)
              .replace("$t", table)
              .replace("$x", inCypher(x))
              .replace("$y", inCypher(y));
      String needs = question.get(0).split(" ", -1)[0];
      boolean answerable =
          needs.equals("nothing") || can.startsWith("order") || can.startsWith(needs);
      QuerySettings settings =
          new QuerySettings(
              "q", cypher, null, List.of(SourceRef.of(Captures.SOURCE)), List.of(), null, null);
      try {
        Query query = Query.compile(settings, capture.tables(), List.of());
        softly.assertThat(answerable).as("%s is refused: %s", type, cypher).isTrue();
        String inSql =
            question.get(2).replace("$t", table).replace("$x", inSql(x)).replace("$y", inSql(y));
        return answerable
            ? Stream.of(new Subject(type + ": " + cypher, inSql, query))
            : Stream.of();
      } catch (Fault refusal) {
        softly.assertThat(answerable).as("%s: %s: %s", type, cypher, refusal).isFalse();
        softly
            .assertThat(refusal.getMessage())
            .as(type)
            .containsPattern(table + "\\.[ab] is of type .* instead");
        return Stream.of();
      }
    }

    private String any(Random random) {
      return random.nextInt(8) == 0 ? "NULL" : inSql(pick(values, random));
    }

    private static String pick(List<String> values, Random random) {
      return values.isEmpty() ? "''" : values.get(random.nextInt(values.size()));
    }

    private static String inSql(String value) {
      return value.replaceFirst("^!", "").split(" is ", -1)[0];
    }

    private static String inCypher(String value) {
      String[] spellings = value.split(" is ", -1);
      return spellings.length > 1 ? spellings[1] : value.replace("\\", "\\\\");
    }
  }

  /** A query, with the rows that its changes have produced. */
  private static final class Subject {
    private final String title;
    private final String question;
    private final RestartableQuery running;
    private final Map<UUID, String> follower = new HashMap<>();

    Subject(String title, String question, Query query) {
      this.title = title;
      this.question = question;
      running = new RestartableQuery(query);
      follow(running.result());
    }

    void check(List<Event> events, Statement sql, Random random, SoftAssertions softly) {
      events.forEach(running.query()::accept);
      ResultRecorder output = running.commit(events.get(0).commit());
      follow(output);
      assertThat(output.failures).as(title).isEmpty();
      List<String> rows = follower.values().stream().sorted().toList();
      List<String> answer = Unchecked.get(() -> answer(sql));
      if (!rows.equals(answer)) {
        softly.fail("%s gives %s, but PostgreSQL gives %s", title, rows, answer);
      }
      if (random.nextInt(8) == 0) {
        running.restart();
      }
    }

    private void follow(ResultRecorder output) {
      output.changes.forEach(
          change -> follower.compute(change.identity(), (id, old) -> change.after()));
    }

    private List<String> answer(Statement sql) throws SQLException {
      try (ResultSet result = sql.executeQuery(question)) {
        List<String> rows = new ArrayList<>();
        while (result.next()) {
          String[] values = new String[result.getMetaData().getColumnCount()];
          Arrays.setAll(values, i -> Unchecked.get(() -> result.getString(i + 1)));
          rows.add(ResultRecorder.text(Tuple.of(values)));
        }
        return rows.stream().sorted().toList();
      } catch (SQLException e) {
        throw new SQLException(title + ": " + question + ": " + e.getMessage(), e);
      }
    }
  }
}
