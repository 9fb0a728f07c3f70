package io.pgreflex.bench.driver;

import static io.pgreflex.bench.driver.Figure.Goal.atLeast;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/**
 * Writes to tables of other shapes, in the schema {@code work}. Each but pgbench's is a script in
 * resources/workloads, with a procedure {@code work} and perhaps one called {@code seed}.
 */
record Workload(String name, long changes) implements Load {
  static final String PGBENCH = "pgbench";

  private static final String DIGEST =
      """
      SELECT md5(string_agg(query_to_xml(format(
        'SELECT count(*), sum(hashtext(t::text)) FROM work.%I t', tablename), false, true, '')::text,
        '' ORDER BY tablename))
      FROM pg_tables WHERE schemaname = 'work' AND tablename <> 'marks'""";

  /** Races to a handler that reads every column, and to a mirror. */
  List<Figure> run(Track track, String title) throws Exception {
    Race read =
        track.drain(this, Pgreflex.withHandlers("work"), new Debezium("count", Finish::tally));
    Pgreflex mirror =
        Pgreflex.stock("work-mirror", Workload::mirrored).warmedBy(Workload::caughtUp);
    Race kept = track.drain(this, mirror, new Subscription(Workload::mirrored));
    return List.of(
        read.rate(title + ", to a handler", atLeast(2)),
        kept.rate(title + ", mirrored", atLeast(1)));
  }

  @Override
  public void prepare(Stage stage) throws Exception {
    // The target stamps the marks, which are written before and after the load.
    stage.source().run("CREATE TABLE work.marks (id int PRIMARY KEY)");
    stage
        .target()
        .run(
            "CREATE TABLE work.marks (id int PRIMARY KEY, at timestamptz DEFAULT clock_timestamp())");
    for (Database database : List.of(stage.source(), stage.target())) {
      if (name.equals(PGBENCH)) {
        pgbench(database, "--initialize", "--init-steps=tp");
        // With no key, updates and deletes would fail once it is published.
        database.run("ALTER TABLE work.pgbench_history REPLICA IDENTITY FULL");
      } else {
        database.run(IOUtils.resourceToString("/workloads/" + name + ".sql", UTF_8));
      }
    }
    seed(stage.source());
  }

  @Override
  public Written writeTo(Database source) throws Exception {
    source.run("SET synchronous_commit = off", "INSERT INTO work.marks VALUES (1)");
    if (name.equals(PGBENCH)) {
      pgbench(source, "--no-vacuum", "--protocol=prepared", "--transactions=" + changes / 4);
      source.run(
          "INSERT INTO ledger SELECT 4 * count(*), sum(aid + bid + 2 * tid) FROM work.pgbench_history");
    } else {
      source.run("CALL work(" + changes + ")");
    }
    source.run(
        "RESET ALL", "INSERT INTO work.marks VALUES (2)", "INSERT INTO ledger VALUES (2, 3)");
    return new Written(
        source.number("SELECT sum(changes) FROM ledger"),
        source.number("SELECT sum(checksum) FROM ledger"));
  }

  @Override
  public void reset(Database target) throws Exception {
    target.run(
        target.text(
            "SELECT 'TRUNCATE ' || string_agg('work.' || tablename, ', ') FROM pg_tables WHERE schemaname = 'work'"));
    seed(target);
  }

  private void seed(Database database) throws Exception {
    if (name.equals(PGBENCH)) {
      pgbench(database, "--initialize", "--init-steps=G", "--scale=2");
    } else if (database.has("SELECT 1 FROM pg_proc WHERE proname = 'seed'")) {
      database.run("CALL seed(" + changes + ")");
    }
  }

  /** A change arrives only after the existing rows have. */
  private static void caughtUp(Running host, Stage stage) throws Exception {
    stage.source().run("INSERT INTO work.marks VALUES (0)");
    host.await("the backfill", () -> stage.target().has("SELECT 1 FROM work.marks"));
    stage.source().run("INSERT INTO work.marks VALUES (-1)");
    host.await("a change", () -> stage.target().has("SELECT 1 FROM work.marks WHERE id = -1"));
  }

  private static Outcome mirrored(Running running, Stage stage, Written written) throws Exception {
    Database target = stage.target();
    running.await("the last mark", () -> target.has("SELECT 1 FROM work.marks WHERE id = 2"));
    if (!stage.source().text(DIGEST).equals(target.text(DIGEST))) {
      throw new IllegalStateException("The target differs from the source.");
    }
    long micros =
        target.number("SELECT 1e6 * extract(epoch FROM max(at) - min(at)) FROM work.marks");
    return Outcome.ofRate(written.rows() * 1e6 / micros);
  }

  private static void pgbench(Database database, String... options) throws Exception {
    String dsn = database.dsn() + "?options=-csearch_path%3Dwork%20-csynchronous_commit%3Doff";
    Child.run(
        Stream.of(new String[] {PGBENCH}, options, new String[] {dsn})
            .flatMap(Stream::of)
            .toArray());
  }
}
