package io.pgreflex.store;

import static io.pgreflex.store.StoredText.readable;
import static io.pgreflex.store.StoredText.storable;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Position;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Where a source goes on after a restart. */
public final class SavedSource {
  /**
   * What a host finds when it takes over.
   *
   * @param epoch greater than that of every host before
   * @param bookmark null before the first start
   * @param resync whether the operator has asked for one
   * @param cutShort whether the last run may have delivered more than it saved
   */
  public record LeaseTerm(
      UUID lineage,
      long epoch,
      @Nullable Bookmark bookmark,
      boolean resync,
      boolean cutShort,
      long previousEpoch) {}

  private final StoreConnection connection;
  private final String id;

  SavedSource(StoreConnection connection, String id) {
    this.connection = connection;
    this.id = id;
  }

  /** Where the source would go on, or null if it has never run. It creates and changes nothing. */
  public static @Nullable Bookmark peek(StoreAddress state) {
    if (state.isNowhere()) {
      return null;
    }
    try (StoreConnection connection =
        new StoreConnection(Session.openUnpinned(state.connection(), "state"))) {
      if (Migrations.version(connection) == 0) {
        return null;
      }
      // Through JSON, since the schema may not have been migrated yet.
      String sql =
          """
          SELECT position, memo, coalesce(to_jsonb(s) ->> 'last_commit', ''), to_jsonb(s) ->> 'gap'
          FROM pgreflex.sources s WHERE id = $1
          """;
      List<ResultRow> rows = connection.query(sql, state.source());
      return rows.isEmpty() ? null : bookmark(rows.get(0));
    }
  }

  public LeaseTerm takeOver() {
    // From the clock as well, so that the epoch grows even if the store is restored from a backup.
    ResultRow row =
        connection
            .query(
                """
                INSERT INTO pgreflex.sources AS s (id, epoch)
                VALUES ($1, extract(epoch FROM now()) * 1000)
                ON CONFLICT (id) DO UPDATE SET epoch = greatest(s.epoch + 1, excluded.epoch)
                RETURNING position, memo, last_commit, gap, lineage, epoch, resync, delivering,
                  coalesce((SELECT epoch FROM pgreflex.sources WHERE id = $1), 0)
                """,
                id)
            .get(0);
    return new LeaseTerm(
        UUID.fromString(row.text(4)),
        row.number(5),
        bookmark(row),
        row.isTrue(6),
        row.isTrue(7),
        row.number(8));
  }

  /** Moves on under the same memo, which can be large. */
  public void save(Position position, String lastCommit) {
    connection.query(
        "UPDATE pgreflex.sources SET position = $2, last_commit = $3 WHERE id = $1",
        id,
        position,
        lastCommit);
  }

  public void saveMemo(String memo) {
    connection.query("UPDATE pgreflex.sources SET memo = $2 WHERE id = $1", id, memo);
  }

  /** Saves where a capture starts, which is past any gap. */
  public void save(Bookmark start) {
    connection.query(
        "UPDATE pgreflex.sources SET position = $2, memo = $3, last_commit = $4, gap = NULL WHERE id = $1",
        id,
        start.position(),
        start.memo(),
        start.lastCommit());
  }

  /** Keeps the source from going on until a resync, which then starts a new era. */
  public void setGap(String cause) {
    connection.query(
        "UPDATE pgreflex.sources SET gap = coalesce(gap, $2) WHERE id = $1", id, storable(cause));
  }

  public void setDelivering(boolean delivering) {
    connection.query("UPDATE pgreflex.sources SET delivering = $2 WHERE id = $1", id, delivering);
  }

  /** A number for {@link Event#firstOrdinal} that has never been used. */
  public long nextFeedNumber() {
    String sql =
        """
        UPDATE pgreflex.sources SET last_feed_number = last_feed_number + 1 WHERE id = $1
        RETURNING last_feed_number
        """;
    return connection.query(sql, id).get(0).number(0);
  }

  /** The ids of all the sources that keep their state in this database. */
  public List<String> neighbours() {
    return connection.query("SELECT id FROM pgreflex.sources").stream()
        .map(row -> row.text(0))
        .toList();
  }

  /** Notes whose database keeps the config's definitions. Returns the last one, if that differs. */
  public Optional<String> replaceKeeper(String keeper) {
    String sql =
        """
        WITH was AS (SELECT keeper FROM pgreflex.sources WHERE id = $1)
        INSERT INTO pgreflex.sources AS s (id, epoch, keeper) VALUES ($1, 0, $2)
        ON CONFLICT (id) DO UPDATE SET keeper = $2 WHERE s.keeper IS DISTINCT FROM $2
        RETURNING (SELECT keeper FROM was)
        """;
    return connection.query(sql, id, keeper).stream().findAny().map(row -> row.textOrNull(0));
  }

  public void setResync(boolean asked) {
    connection.query("UPDATE pgreflex.sources SET resync = $2 WHERE id = $1", id, asked);
  }

  public boolean isResyncAsked() {
    return !connection.query("SELECT FROM pgreflex.sources WHERE id = $1 AND resync", id).isEmpty();
  }

  private static @Nullable Bookmark bookmark(ResultRow row) {
    if (row.textOrNull(0) == null) {
      return null;
    }
    String gap = row.textOrNull(3) == null ? null : readable(row.text(3));
    return new Bookmark(row.position(0), row.text(1), row.text(2), gap);
  }
}
