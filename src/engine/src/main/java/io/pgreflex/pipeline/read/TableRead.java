package io.pgreflex.pipeline.read;

import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.pipeline.KeyRange;
import io.pgreflex.pipeline.TableReader;
import io.pgreflex.pipeline.read.ReadProgress.Hole;
import io.pgreflex.pipeline.read.ReadProgress.Phase;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The read of one table for one follower: which of its rows that follower has been given. */
public final class TableRead {
  private static final int MAX_HOLES = 10_000;

  final Relation table;
  final @Nullable String where;
  final String order;
  final boolean withholds;
  final boolean clears;
  final Map<List<String>, Position> holes = new LinkedHashMap<>();

  // Holes take turns with the range, so that neither can keep the other waiting.
  boolean holesAreNext;
  private final TableReader reader;
  private final long expectedRows;
  private ReadProgress progress;
  private @Nullable String flaw;
  private boolean hasNews;
  private boolean rangeAsked;

  public TableRead(
      TableReader reader,
      Relation table,
      ReadPurpose purpose,
      @Nullable String where,
      ReadProgress saved) {
    this.reader = reader;
    this.table = table;
    this.where = where;
    order = purpose == ReadPurpose.REPLACEMENT ? "" : reader.order(table);
    withholds = purpose.withholds(isOrdered());
    clears = purpose.clears(isOrdered());
    expectedRows = reader.expectedRows(table);
    progress = saved;
    saved.holes().forEach(hole -> holes.put(hole.key(), hole.since()));
    if (saved.order() != null && !saved.order().equals(order)) {
      boolean compares = purpose == ReadPurpose.KEPT_TABLE || purpose == ReadPurpose.QUERY;
      progress = compares && where == null ? ReadProgress.COMPARING : ReadProgress.NEW;
      holes.clear();
      if (purpose == ReadPurpose.FIRST_COPY) {
        flaw =
            "The key of %s changed during its backfill, so some rows come twice."
                .formatted(table.label());
      }
    }
  }

  public Relation table() {
    return table;
  }

  public boolean isOrdered() {
    return !order.isEmpty();
  }

  public boolean hasBegun() {
    return progress.order() != null;
  }

  /** Whether its last chunk has been made. */
  public boolean isDone() {
    return progress.phase() == Phase.HOLES && holes.isEmpty();
  }

  /** The rows that its chunks have had. */
  public long rows() {
    return progress.rows();
  }

  public long expectedRows() {
    return expectedRows;
  }

  public ReadProgress progress() {
    List<Hole> open =
        holes.entrySet().stream().map(e -> new Hole(e.getKey(), e.getValue())).toList();
    ReadProgress p = progress;
    return new ReadProgress(
        p.phase(), p.order(), p.held(), p.unread(), open, p.position(), p.rows());
  }

  /** Tells once that a change has altered its {@link #progress}. */
  public boolean takeNews() {
    boolean news = hasNews;
    hasNews = false;
    return news;
  }

  /** Tells once why the follower's history of this table is not exact, if it is not. */
  public Optional<String> takeFlaw() {
    Optional<String> cause = Optional.ofNullable(flaw);
    flaw = null;
    return cause;
  }

  Phase phase() {
    return progress.phase();
  }

  @Nullable List<String> held() {
    return progress.held();
  }

  KeyRange unreadRange() {
    return progress.unread();
  }

  /** The unread range, for a chunk that is about to be read. */
  KeyRange askRange() {
    rangeAsked = true;
    return progress.unread();
  }

  /** Whether a row that moves could end up behind the read, without having been read. */
  boolean mayOvertake(List<String> oldKey) {
    return switch (progress.phase()) {
      case CATCHING_UP, DELETES -> false;
      case ROWS -> rangeAsked || !progress.unread().equals(KeyRange.ALL);
      case HOLES -> holes.containsKey(oldKey);
    };
  }

  /** Whether the chunk that was made last already has the effect of this event. */
  boolean includes(Event event) {
    return event.position().isBefore(progress.position());
  }

  /** Those of the keys that no chunk has covered yet. */
  Set<List<String>> unread(Collection<List<String>> keys) {
    return progress.phase() == Phase.HOLES ? Set.of() : within(progress.unread(), keys);
  }

  Set<List<String>> within(KeyRange range, Collection<List<String>> keys) {
    return keys.isEmpty() || range.equals(KeyRange.ALL)
        ? Set.copyOf(keys)
        : reader.inRange(table, range, keys);
  }

  /** Returns false if there are too many, and the row is therefore given without those values. */
  boolean addHole(List<String> key, Position since) {
    hasNews = true;
    if (holes.size() < MAX_HOLES) {
      holes.putIfAbsent(key, since);
      return true;
    }
    flaw =
        "Over %d rows of %s changed their key at once while it was read, so some lack their large values."
            .formatted(MAX_HOLES, table.label());
    return false;
  }

  /** Leaves out a step that has nothing to do. */
  void skip(Phase needless, Phase next) {
    ReadProgress p = progress;
    if (p.phase() == needless) {
      progress =
          new ReadProgress(next, p.order(), null, p.unread(), List.of(), p.position(), p.rows());
    }
  }

  void count(long read) {
    advance(phase(), held(), unreadRange(), progress.position(), read);
  }

  void advance(Phase phase, @Nullable List<String> held, KeyRange unread, Position at, long read) {
    progress = new ReadProgress(phase, order, held, unread, List.of(), at, rows() + read);
  }
}
