package io.pgreflex.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Event;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.query.ResultRecorder.Change;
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
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each query in shapes.txt against PostgreSQL's answer to the same question. */
class SqlOracleTest {
  private static final DeclaredJoin PLACED_BY =
      new DeclaredJoin(
          "PLACED_BY",
          List.of(
              new DeclaredJoin.Key("orders", "customer_id"),
              new DeclaredJoin.Key("customers", "id")));

  @Test
  void everyShapeAgreesWithSqlAfterEveryTransactionAndAcrossRestarts() throws Exception {
    compare(1, 100, null);
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(longs = {2, 3})
  void theSameOverManyMoreTransactions(long seed) throws Exception {
    compare(seed, 500, null);
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(longs = {4, 5})
  void theSameWithNearlyAllStateOnDiskAndWithCachesThatAreDeletedOrDamaged(long seed)
      throws Exception {
    compare(seed, 200, 0);
  }

  private static void compare(long seed, int transactions, Integer memoryLimitMb) throws Exception {
    RandomWrites writes = new RandomWrites(seed);
    Random restarts = new Random(seed);
    try (TestDatabase db =
            TestPostgres.shared()
                .newDatabase("TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'")
                .sql(RandomWrites.SCHEMA);
        Capture capture = Captures.open(db, "customers", "orders", "items", "visits");
        Connection connection = db.connect();
        Statement sql = connection.createStatement()) {
      sql.setEscapeProcessing(false);
      sql.execute(
          "SET session_replication_role = replica; SET TimeZone = UTC; SET IntervalStyle = iso_8601; SET jit = off");
      List<Subject> subjects = subjects(capture, sql, memoryLimitMb);
      Set<String> seen = new TreeSet<>();
      for (int i = 0; i < transactions; i++) {
        String transaction = writes.transaction();
        sql.execute(transaction);
        List<Event> events = Captures.drain(capture);
        events.forEach(event -> seen.addAll(traits(event)));
        for (Subject subject : events.isEmpty() ? List.<Subject>of() : subjects) {
          subject.check(events, "seed %d, transaction %d:%n%s".formatted(seed, i, transaction));
          subject.maybeRestart(restarts);
        }
      }
      subjects.forEach(subject -> subject.restarted.close());
      assertThat(seen).contains("TRUNCATE", "key change", "unchanged TOAST");
      assertThat(subjects)
          .hasSizeGreaterThan(50)
          .allSatisfy(s -> assertThat(s.changes).as(s.title).isGreaterThan(10));
    }
  }

  private static List<String> traits(Event event) {
    Tuple after = event.after();
    boolean toast = after != null && !IntStream.range(0, after.size()).allMatch(after::isSent);
    boolean rekeyed = !event.relation().key().isEmpty() && event.key() != event.oldKey();
    return List.of(
        event.operation().name(), toast ? "unchanged TOAST" : "", rekeyed ? "key change" : "");
  }

  private static List<Subject> subjects(Capture capture, Statement sql, Integer memoryLimitMb)
      throws Exception {
    List<Subject> subjects = new ArrayList<>();
    try (InputStream in = SqlOracleTest.class.getResourceAsStream("shapes.txt")) {
      for (String shape : new String(in.readAllBytes(), UTF_8).split("\n\n", -1)) {
        if (!shape.startsWith("#")) {
          subjects.add(new Subject(shape.lines().toList(), capture, sql, memoryLimitMb));
        }
      }
    }
    return subjects;
  }

  /**
   * One shape, run twice: without a break, and with restarts, failovers and perhaps little memory.
   */
  private static final class Subject {
    final String title;
    int changes;
    private final int identifying;
    private final String question;
    private final Statement sql;
    private final RestartableQuery steady;
    private final RestartableQuery restarted;
    private final Map<UUID, String> follower = new HashMap<>();

    Subject(List<String> shape, Capture capture, Statement sql, Integer memoryLimitMb) {
      title = shape.get(0);
      identifying = title.charAt(0) - '0';
      question = shape.get(2);
      this.sql = sql;
      QuerySettings settings =
          new QuerySettings(
              "q",
              shape.get(1),
              null,
              List.of(SourceRef.of(Captures.SOURCE)),
              List.of(PLACED_BY),
              null,
              null);
      steady =
          new RestartableQuery(Query.compile(settings, capture.tables(), capture.foreignKeys()));
      restarted =
          new RestartableQuery(
              RestartableQuery.empty(
                  Query.restore("q", steady.query().definition(), memoryLimitMb)),
              memoryLimitMb);
      follower.putAll(rowsOf(steady));
    }

    void check(List<Event> events, String context) throws SQLException {
      String where = title + ", " + context;
      ResultRecorder output = run(steady, events);
      ResultRecorder again = run(restarted, events);
      assertThat(again.changes).as(where).isEqualTo(output.changes);
      assertThat(again.failures).as(where).isEqualTo(output.failures);
      assertThat(output.failures.isEmpty() || title.contains("fail"))
          .as(where + output.failures)
          .isTrue();
      assertThat(output.changes)
          .as(where)
          .isSortedAccordingTo(Comparator.comparing(c -> c.after() != null));

      List<String> before = List.copyOf(follower.values());
      for (Change change : output.changes) {
        String old =
            change.after() == null
                ? follower.remove(change.identity())
                : follower.put(change.identity(), change.after());
        assertThat(change.before()).as(where).isEqualTo(old).isNotEqualTo(change.after());
      }
      List<String> answer = answer();
      assertThat(sorted(follower.values())).as(where).isEqualTo(sorted(answer));
      assertThat(rowsOf(restarted)).as(where).isEqualTo(follower);
      if (identifying > 0) {
        assertThat(sorted(output.changes)).as(where).isEqualTo(difference(before, answer));
      }
      changes += output.changes.size();
    }

    void maybeRestart(Random random) {
      switch (random.nextInt(40)) {
        case 0, 1 -> restarted.restart();
        case 2 -> restarted.restart(folder -> FileUtils.deleteQuietly(folder.toFile()));
        case 3 -> restarted.restart(folder -> CacheDamage.cutAFile(folder, random));
        case 4, 5 -> restarted.failOver();
        case 6 -> {
          restarted.save();
          restarted.crash();
        }
        case 7, 8, 9, 10, 11, 12 -> restarted.feedStandby();
        case 13, 14, 15, 16, 17, 18 -> restarted.save();
        default -> {}
      }
    }

    private List<String> difference(List<String> before, List<String> after) {
      Map<String, String> left = before.stream().collect(Collectors.toMap(this::keyOf, row -> row));
      List<String> lines = new ArrayList<>();
      for (String row : after) {
        String old = left.remove(keyOf(row));
        if (!row.equals(old)) {
          lines.add(old == null ? "+" + row : old + " > " + row);
        }
      }
      left.values().forEach(row -> lines.add("-" + row));
      return sorted(lines);
    }

    private String keyOf(String row) {
      return Stream.of(row.split("\\|", -1)).limit(identifying).collect(joining("|"));
    }

    private List<String> answer() throws SQLException {
      try (ResultSet result = sql.executeQuery(question)) {
        List<String> rows = new ArrayList<>();
        while (result.next()) {
          String[] values = new String[result.getMetaData().getColumnCount()];
          Arrays.setAll(values, i -> Unchecked.get(() -> result.getString(i + 1)));
          rows.add(ResultRecorder.text(Tuple.of(values)));
        }
        return rows;
      }
    }

    private static ResultRecorder run(RestartableQuery running, List<Event> events) {
      events.forEach(running.query()::accept);
      return running.commit(events.get(0).commit());
    }

    private static Map<UUID, String> rowsOf(RestartableQuery running) {
      return running.result().changes.stream()
          .collect(Collectors.toMap(Change::identity, Change::after));
    }

    private static List<String> sorted(Collection<?> rows) {
      return rows.stream().map(Object::toString).sorted().toList();
    }
  }
}
