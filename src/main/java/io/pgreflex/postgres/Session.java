package io.pgreflex.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.netty.buffer.Unpooled;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A blocking connection, for one thread at a time. Values go in and come out as PostgreSQL's own
 * text. Every failure is a {@link Fault}; after one of kind OUTAGE the session must be closed.
 */
public final class Session implements AutoCloseable {
  /** The settings that shape a value's text, which otherwise vary by server, database and role. */
  private static final Map<String, String> PINNED =
      Map.of(
          "DateStyle", "ISO, YMD",
          "IntervalStyle", "iso_8601",
          "TimeZone", "UTC",
          "bytea_output", "hex",
          "extra_float_digits", "3",
          "lc_monetary", "C",
          "standard_conforming_strings", "on",
          "array_nulls", "on",
          "xmloption", "content");

  private final Wire wire;
  private Duration patience = Duration.ofMinutes(5);

  Session(Wire wire) {
    this.wire = wire;
  }

  /**
   * Connects, and pins the settings for good.
   *
   * @param purpose shows in {@code pg_stat_activity}, after "pgreflex"
   */
  public static Session open(ConnectionSettings settings, String purpose) {
    return openUnpinned(settings, purpose).pinned();
  }

  /** For a caller that may be behind a pooler, and so runs {@link #pin} in each transaction. */
  public static Session openUnpinned(ConnectionSettings settings, String purpose) {
    return Connector.connect(settings.endpoint(), purpose, Map.of());
  }

  /**
   * An unpinned session that also takes replication commands, but no parameters: only {@link
   * #script}.
   */
  public static Session openForReplication(ConnectionSettings settings, String purpose) {
    return Connector.connect(settings.endpoint(), purpose, Map.of("replication", "database"));
  }

  /**
   * The statement that pins the settings. It also makes commits durable, since a position is
   * confirmed on the strength of them.
   *
   * @param local whether they last only until the transaction ends
   */
  public static String pin(boolean local) {
    String durable = "replace(current_setting('synchronous_commit'), 'off', 'on')";
    return PINNED.entrySet().stream()
            .map(s -> "set_config('%s', '%s', %s), ".formatted(s.getKey(), s.getValue(), local))
            .collect(joining("", "SELECT ", ""))
        + "set_config('synchronous_commit', %s, %s)".formatted(durable, local);
  }

  private Session pinned() {
    try {
      script(pin(false));
      return this;
    } catch (Fault e) {
      close();
      throw e;
    }
  }

  /** How long the server may stay silent before the connection counts as lost. */
  public void patience(Duration limit) {
    patience = limit;
  }

  /** Runs one statement; see {@link Flight#add} for the parameters. */
  public List<Result> query(String sql, @Nullable Object... parameters) {
    List<Result> rows = new ArrayList<>();
    flight().add(sql, parameters).run(row -> rows.add(new Result(row)));
    return rows;
  }

  /** Runs a statement that returns one bytea column, without the cost of hex. */
  public void blobs(String sql, Consumer<ByteBuffer> blobs, @Nullable Object... parameters) {
    flight()
        .add(sql, true, parameters)
        .run(row -> blobs.accept(ByteBuffer.wrap(row.bytes(), row.offset(0), row.length(0))));
  }

  /** Runs any number of statements that have no parameters. */
  public List<Result> script(String sql) {
    List<Result> rows = new ArrayList<>();
    script(sql, row -> rows.add(new Result(row)));
    return rows;
  }

  /** Passes on the rows as they come, so a result of any size needs no memory. */
  public void script(String sql, Consumer<Tuple> rows) {
    sendQuery(sql);
    awaitReady(rows, () -> {});
  }

  /** Commits the work, or rolls it back if it throws. */
  public void transaction(Runnable work) {
    script("BEGIN");
    try {
      work.run();
    } catch (RuntimeException e) {
      try {
        script("ROLLBACK");
      } catch (Fault lost) {
        e.addSuppressed(lost);
      }
      throw e;
    }
    script("COMMIT");
  }

  /**
   * Runs a COPY FROM STDIN, which is cancelled if the writer throws.
   *
   * @param place words the server's account of where it failed, or returns "" to leave it out
   * @return how many rows it has loaded
   */
  public long copyIn(String sql, Consumer<OutputStream> writer, UnaryOperator<String> place) {
    sendQuery(sql);
    return new CopyIn(wire, patience, place).run(writer);
  }

  public Flight flight() {
    return new Flight(this);
  }

  /** For the sub-protocols, such as replication. */
  public Wire wire() {
    return wire;
  }

  /** Sends a simple query, and leaves the answer to the caller. */
  public void sendQuery(String sql) {
    byte[] text = sql.getBytes(UTF_8);
    int length = Integer.BYTES + text.length + 1;
    wire.send(Unpooled.buffer().writeByte('Q').writeInt(length).writeBytes(text).writeByte(0));
  }

  @Override
  public void close() {
    wire.close();
  }

  void awaitReady(Consumer<Tuple> rows, Runnable completed) {
    Fault refusal = null;
    try {
      while (true) {
        ByteBuffer body = wire.receive(patience.toNanos());
        if (body == null) {
          throw Fault.outage(
              "%s has not answered for %d s.".formatted(wire.endpoint(), patience.toSeconds()));
        }
        char type = wire.type();
        if (type == 'Z') {
          break;
        } else if (type == 'D') {
          rows.accept(dataRow(body));
        } else if (type == 'C' || type == 'I') {
          completed.run();
        } else if (type == 'E') {
          refusal = Faults.ofResponse(body);
        }
      }
    } catch (RuntimeException e) {
      // The rest of the answer is unread, so nothing more can be asked.
      close();
      throw refusal == null ? e : Fault.outage(refusal.problem());
    }
    if (refusal != null) {
      throw refusal;
    }
  }

  private static Tuple dataRow(ByteBuffer body) {
    int columns = body.getShort();
    Tuple.Builder row = new Tuple.Builder(columns);
    for (int i = 0; i < columns; i++) {
      int length = body.getInt();
      if (length < 0) {
        row.add(null);
      } else {
        row.add(body.array(), body.arrayOffset() + body.position(), length);
        body.position(body.position() + length);
      }
    }
    return row.build();
  }
}
