package io.pgreflex.pipeline;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.UnconvertedCharacter;
import io.pgreflex.fault.Fault;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * An open source. One thread calls {@link #read}; all else may be called from others meanwhile.
 *
 * <p>Reading again from the same bookmark gives the same events at the same positions.
 */
public interface Capture extends AutoCloseable {
  /** Where reading starts. It is saved before anything is confirmed. */
  Bookmark start();

  /** The tables as they are now. */
  List<Relation> tables();

  /** What has happened to the {@link #tables} without events. At a first start, each is new. */
  default List<TableChange> changes() {
    return List.of();
  }

  /** One for each of the {@link #tables}. */
  default List<TableLayout> layouts() {
    return List.of();
  }

  /** The definitions that some of the {@link #tables} have by now, in their order. */
  default List<TableDefinition> definitions(List<Relation> tables) {
    throw new UnsupportedOperationException();
  }

  /** Names a table that the config lists and the source has lost. The others flow. */
  default Optional<Fault> missingTable() {
    return Optional.empty();
  }

  /** The constraints among {@link #tables}. */
  List<ForeignKey> foreignKeys();

  /** Reads the rows of the {@link #tables}. */
  TableReader reader();

  /** A position after all that has been committed by now. The stream is sure to reach it. */
  Position end();

  /**
   * Whether the stream has passed the position of a {@link TableChunk}, and all that an earlier run
   * can have delivered. Only the reading thread asks, between transactions.
   */
  default boolean hasPassed(Relation table, Position chunk, EventBatch last) {
    return !last.next().isBefore(chunk);
  }

  /** Makes {@link #read} wait only briefly for the next second, as a chunk waits for the stream. */
  default void hurry() {}

  /**
   * Names the only tables whose events the run needs, if it has no followers but its queries. It is
   * called once the {@link #start} is saved, and before any event or chunk is read.
   */
  default void follow(List<Relation> tables) {}

  /**
   * Returns the events that have arrived, in commit order, up to a few hundred kilobytes. With none
   * it waits about 100 ms and returns an empty batch, whose position may still have moved. The
   * connection survives any time without a call.
   */
  EventBatch read();

  /** Adds what the source has to say to its status. The reading thread calls it after each read. */
  default void show(EntryStatus status) {}

  /** Whether {@link #read} has returned all there will ever be, as of a file or a single shot. */
  default boolean hasEnded() {
    return false;
  }

  /** The {@link Bookmark#lastCommit} of the batch just read. Only the reading thread asks. */
  default String lastCommit() {
    return "";
  }

  default SourceHistory history() {
    return SourceHistory.UNBROKEN;
  }

  /** The time now by its commits' clock, if known to within a message's transit. It does no I/O. */
  default OptionalLong serverMicros() {
    return OptionalLong.empty();
  }

  /** Whether its events may hold an {@link UnconvertedCharacter} mark. */
  default boolean convertsText() {
    return false;
  }

  /** Lets the server forget all before {@code position}. Nothing else may confirm a position. */
  void confirm(Position position);

  /** Called every few seconds to notice what the stream does not show, such as a dropped table. */
  default void check() {}

  /** The {@link Bookmark#fingerprint} to save with any position that has been read. */
  default String fingerprint() {
    return start().fingerprint();
  }

  /** Asks for the time by the clock that its commit times come from. */
  default long now() {
    return Commit.now();
  }

  /**
   * Makes an {@link Event#tick} arrive, after all that has been committed, for a query that waits.
   * Reading again need not give it again, so whoever depends on it must store it.
   */
  void tick();

  @Override
  void close();
}
