package io.pgreflex.pipeline;

import io.pgreflex.event.EventBatch;
import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Position;
import java.util.List;

/**
 * A source's tables and clock without its stream, for a reader that is given the events by the
 * source's own pipeline. It creates nothing. Each method is as in {@link Capture}.
 */
public interface OpenTables extends AutoCloseable {
  /** One for each table, as it is now. */
  List<TableLayout> layouts();

  List<ForeignKey> foreignKeys();

  TableReader reader();

  Position end();

  /** See {@link SourceHistory#mayHaveLost}. */
  boolean mayHaveLost(long commitMicros);

  boolean convertsText();

  long now();

  /** Returns the log position that the stream must reach for the tick to arrive. */
  long tick();

  /** Must see every batch, and adds the tick to the first that has reached it. */
  EventBatch withTick(EventBatch batch);

  /** Closes the sessions that no read has used since the last call. */
  void closeIdleSessions();

  @Override
  void close();
}
