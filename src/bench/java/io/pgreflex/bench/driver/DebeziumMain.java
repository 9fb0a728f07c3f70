package io.pgreflex.bench.driver;

import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.pgreflex.bench.Tally;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** Debezium at its best: tuned, in batches, and with no serialisation of its records. */
public final class DebeziumMain {
  /** Starts the name of the consumer that writes to the broker whose address follows. */
  static final String KAFKA = "kafka:";

  private interface Rows {
    void accept(List<Struct> rows) throws SQLException;
  }

  private DebeziumMain() {}

  /** Takes the consumer's name, the source's port and database, the target's URL, and a file. */
  public static void main(String... arguments) throws Exception {
    String mode = arguments[0];
    Properties settings = new Properties();
    try (InputStream tuned = DebeziumMain.class.getResourceAsStream("/debezium.properties")) {
      settings.load(tuned);
    }
    settings.setProperty("database.port", arguments[1]);
    settings.setProperty("database.dbname", arguments[2]);
    settings.setProperty("offset.storage.file.filename", arguments[4]);
    if (mode.equals("latency")) {
      settings.setProperty("poll.interval.ms", "1");
    }
    if (mode.equals("snapshot")) {
      settings.setProperty("snapshot.mode", "initial");
    }
    if (mode.startsWith(KAFKA)) {
      DebeziumProducer.run(settings, mode.substring(KAFKA.length()));
    } else {
      Rows consumer = consumer(mode, arguments[3]);
      DebeziumEngine.create(Connect.class)
          .using(settings)
          .notifying((records, committer) -> deliver(records, consumer, committer))
          .build()
          .run();
    }
    System.exit(1);
  }

  private static void deliver(
      List<ChangeEvent<SourceRecord, SourceRecord>> records,
      Rows consumer,
      DebeziumEngine.RecordCommitter<ChangeEvent<SourceRecord, SourceRecord>> committer)
      throws InterruptedException {
    if (records.isEmpty()) {
      return;
    }
    try {
      consumer.accept(records.stream().map(r -> row((Struct) r.value().value())).toList());
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    // The last offset stands for all, and marking each would cost it time.
    committer.markProcessed(records.get(records.size() - 1));
    committer.markBatchFinished();
  }

  private static Struct row(Struct change) {
    Struct after = change.getStruct("after");
    return after != null ? after : change.getStruct("before");
  }

  private static long firstColumn(Struct row) {
    return ((Number) row.get(row.schema().fields().get(0))).longValue();
  }

  private static Rows consumer(String mode, String target) throws SQLException {
    Tally tally = new Tally();
    return switch (mode) {
      case "count", "snapshot" -> rows -> rows.forEach(row -> tally.add(1, firstColumn(row)));
      case "latency" ->
          rows -> rows.forEach(row -> tally.addTimed(row.getInt64("id"), placed(row).toInstant()));
      case "procedure" -> batches(DriverManager.getConnection(target));
      default -> throw new IllegalArgumentException(mode);
    };
  }

  private static Rows batches(Connection target) throws SQLException {
    target.setAutoCommit(false);
    PreparedStatement call =
        target.prepareStatement("CALL upsert_order(?, ?, ?, ?, ?, ?::timestamptz, ?, ?::uuid)");
    List<String> columns =
        List.of("id", "customer_id", "quantity", "status", "note", "placed_at", "paid", "token");
    return rows -> {
      for (Struct row : rows) {
        for (int i = 0; i < columns.size(); i++) {
          call.setObject(i + 1, row.get(columns.get(i)));
        }
        call.addBatch();
      }
      call.executeBatch();
      target.commit();
    };
  }

  private static OffsetDateTime placed(Struct row) {
    return OffsetDateTime.parse(row.getString("placed_at"));
  }
}
