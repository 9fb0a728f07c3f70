package io.pgreflex.host.admin;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.copy.CopyLoader;
import io.pgreflex.postgres.copy.CopyOptions;
import io.pgreflex.postgres.copy.TextInput;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/** Loads one file into one table, for the command line. */
public final class FileLoad {
  private static final String CREATE_LOADS =
      """
      ; DO $$ BEGIN IF to_regclass('pgreflex.loads') IS NULL THEN
        CREATE TABLE pgreflex.loads (id text PRIMARY KEY, loaded_at timestamptz NOT NULL DEFAULT now());
      END IF; END $$
      """;

  /** The time runs from the start of the load to its commit. */
  public record Loaded(long rows, Duration time) {}

  private final ConnectionSettings connection;
  private final String table;
  private final CopyOptions options;

  /**
   * @param dsn null to go by libpq's variables
   * @param options as {@link CopyOptions#of} takes them
   */
  FileLoad(@Nullable String dsn, String table, Map<String, String> options) {
    this.connection = ConnectionSettings.of(requireNonNullElse(dsn, "postgres://"));
    this.table = table;
    this.options = CopyOptions.of(options);
  }

  /**
   * @param file "-" for standard input
   * @param id if it is given, it is recorded with the rows and no second load has it
   * @param progress told how many bytes of the file have been read
   * @return nothing if a load with this id was made before
   */
  public Optional<Loaded> run(Path file, @Nullable String id, LongConsumer progress) {
    boolean piped = file.toString().equals("-");
    String name = piped ? "Standard input" : file.toString();
    try (InputStream in =
            counting(piped ? System.in : new FileInputStream(file.toFile()), progress);
        Session session = Session.openUnpinned(connection, "copy")) {
      // Deferred constraints on a large load are checked in silence.
      session.patience(Duration.ofDays(1));
      if (id != null) {
        session.script(Sql.ensureSchema("pgreflex") + CREATE_LOADS);
      }
      session.script("BEGIN; " + Session.pin(true));
      String claim = "INSERT INTO pgreflex.loads VALUES ($1) ON CONFLICT DO NOTHING RETURNING 1";
      if (id != null && session.query(claim, id).isEmpty()) {
        return Optional.empty();
      }
      long start = System.nanoTime();
      long rows = new CopyLoader(session, table, options).refusingOtherNames().stream(in, name);
      commit(session, id != null);
      return Optional.of(new Loaded(rows, Duration.ofNanos(System.nanoTime() - start)));
    } catch (IOException e) {
      throw TextInput.fault(e).in(name);
    }
  }

  private static void commit(Session session, boolean hasId) {
    try {
      session.script("COMMIT");
    } catch (Fault e) {
      if (!e.sqlState().isEmpty()) {
        throw e;
      }
      throw new Fault(
          e.code(),
          e.problem() + " It is unknown whether the rows were committed.",
          hasId ? "Run the same command again." : "Look at the table before loading it again.");
    }
  }

  private static InputStream counting(InputStream in, LongConsumer progress) throws IOException {
    AtomicLong bytes = new AtomicLong();
    return BoundedInputStream.builder()
        .setInputStream(in)
        .setAfterRead(count -> progress.accept(bytes.addAndGet(Math.max(count, 0))))
        .get();
  }
}
