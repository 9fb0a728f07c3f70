package io.pgreflex.store;

import static io.pgreflex.store.StoredText.readable;
import static io.pgreflex.store.StoredText.storable;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Position;
import io.pgreflex.postgres.ResultRow;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A source's own row: its position, its epoch, and the operator's requests. */
public final class SavedSource extends SourceRows {
  /**
   * The saved state that a host finds when it takes over a source.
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

  SavedSource(StoreConnection connection, String source) {
    super(connection, source);
  }

  /** Where the source would go on, or null if it has never run. It creates and changes nothing. */
  public static @Nullable Bookmark peek(StoreAddress state) {
    if (state.isNowhere()) {
      return null;
    }
    try (StoreConnection connection = StoreConnection.openForReading(state.connection())) {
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
    String sql =
        """
                INSERT INTO pgreflex.sources AS s (id, epoch)
                VALUES ($1, extract(epoch FROM now()) * 1000)
                ON CONFLICT (id) DO UPDATE SET epoch = greatest(s.epoch + 1, excluded.epoch)
                RETURNING position, memo, last_commit, gap, lineage, epoch, resync, delivering,
                  coalesce((SELECT epoch FROM pgreflex.sources WHERE id = $1), 0)
                """;
    ResultRow row = query(sql).get(0);
    UUID lineage = UUID.fromString(row.text(4));
    return new LeaseTerm(
        lineage, row.number(5), bookmark(row), row.isTrue(6), row.isTrue(7), row.number(8));
  }

  /** Saves a position and leaves the fingerprint, which can be large, as it is. */
  public void save(Position position, String lastCommit) {
    String sql = "UPDATE pgreflex.sources SET position = $2, last_commit = $3 WHERE id = $1";
    query(sql, position, lastCommit);
  }

  public void saveFingerprint(String fingerprint) {
    query("UPDATE pgreflex.sources SET memo = $2 WHERE id = $1", fingerprint);
  }

  /** Saves where a capture starts, which is past any gap. */
  public void save(Bookmark start) {
    String sql =
        "UPDATE pgreflex.sources SET position = $2, memo = $3, last_commit = $4, gap = NULL WHERE id = $1";
    query(sql, start.position(), start.fingerprint(), start.lastCommit());
  }

  /** Keeps the source from going on until a resync, which then starts a new era. */
  public void setGap(String cause) {
    query("UPDATE pgreflex.sources SET gap = coalesce(gap, $2) WHERE id = $1", storable(cause));
  }

  public void setDelivering(boolean delivering) {
    query("UPDATE pgreflex.sources SET delivering = $2 WHERE id = $1", delivering);
  }

  /** A number for {@link Event#firstOrdinal} that has never been used. */
  public long nextFeedNumber() {
    String sql =
        """
        UPDATE pgreflex.sources SET last_feed_number = last_feed_number + 1 WHERE id = $1
        RETURNING last_feed_number
        """;
    return query(sql).get(0).number(0);
  }

  /** The ids of all the sources that keep their state in this database. */
  public List<String> neighbours() {
    return connection.list(row -> row.text(0), "SELECT id FROM pgreflex.sources");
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
    return query(sql, keeper).stream().findAny().map(row -> row.textOrNull(0));
  }

  public void setResync(boolean asked) {
    query("UPDATE pgreflex.sources SET resync = $2 WHERE id = $1", asked);
  }

  public boolean isResyncAsked() {
    return exists("SELECT FROM pgreflex.sources WHERE id = $1 AND resync");
  }

  private static @Nullable Bookmark bookmark(ResultRow row) {
    if (row.textOrNull(0) == null) {
      return null;
    }
    String gap = row.textOrNull(3) == null ? null : readable(row.text(3));
    return new Bookmark(row.position(0), row.text(1), row.text(2), gap);
  }
}
