package io.pgreflex.source.csv;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Hash;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.source.MessageCapture;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.function.Uncheck;

/** Makes one transaction, with one message, of each batch of rows. */
final class CsvCapture implements MessageCapture {
  private static final int MAX_BATCH_BYTES = 8 << 20;
  private static final Duration IDLE = Duration.ofMillis(20);

  private final String id;
  private final Path path;
  private final CsvPass pass;
  private final Relation shape;
  private final CsvFile file;
  private volatile long next;

  CsvCapture(String id, CsvSettings settings, CsvPass pass) {
    this.id = id;
    this.path = settings.path();
    this.pass = pass;
    this.shape = MessageEvents.shape(id, ColumnType.JSONB);
    this.file = CsvFile.open(settings);
    this.next = pass.from().lsn() < pass.end() ? pass.first() : pass.end();
  }

  @Override
  public EventBatch read() {
    if (hasEnded()) {
      Backoff.sleep(IDLE);
      return new EventBatch(List.of(), new Position(0, next, 0), false);
    }
    while (next < pass.from().lsn()) {
      var unused = row();
    }
    Commit commit = new Commit(id, 0, next, pass.micros());
    Tuple rows = Uncheck.get(this::message);
    Event message = MessageEvents.of(commit, 0, shape, rows, Hash.of(Long.toString(commit.lsn())));
    return new EventBatch(List.of(message), new Position(0, next, 0), false);
  }

  private Tuple message() throws IOException {
    long first = next;
    Map<String, Object> headers = new LinkedHashMap<>(Map.of("csv.path", path.toString()));
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    try (JsonGenerator out = ExactJson.generator(body)) {
      out.writeStartArray();
      do {
        write(row(), out);
        headers.putIfAbsent("csv.firstLine", file.line());
      } while (!hasEnded() && !isFull(next - first, body.size() + out.getOutputBuffered()));
      out.writeEndArray();
    }
    headers.put("csv.rows", next - first);
    headers.put("csv.last", hasEnded());
    byte[] json = body.toByteArray();
    return new Tuple.Builder(2).add(json, 0, json.length).add(ExactJson.write(headers)).build();
  }

  private boolean isFull(long rows, int bytes) {
    return pass.batch() != CsvSettings.WHOLE_FILE
        && (rows == pass.batch() || bytes >= MAX_BATCH_BYTES);
  }

  private void write(CSVRecord row, JsonGenerator out) throws IOException {
    out.writeStartObject();
    for (int i = 0; i < row.size(); i++) {
      out.writeStringField(file.names().get(i), row.get(i));
    }
    out.writeEndObject();
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the reading thread writes it.
  private CSVRecord row() {
    CSVRecord row = file.next();
    if (row == null) {
      throw Fault.outage(path + " was cut short while it was being read.");
    }
    next++;
    return row;
  }

  @Override
  public boolean hasEnded() {
    return next >= pass.end();
  }

  @Override
  public Bookmark start() {
    return pass.bookmark();
  }

  @Override
  public void close() {
    file.close();
  }
}
