package io.pgreflex.store;

import static io.pgreflex.store.StoredText.array;
import static io.pgreflex.store.StoredText.storable;
import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.store.DeadLetterWriter.NewLetter;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The dead letters of one reaction or query, as the running host works with them. */
public final class EntryDeadLetters implements DeadLetterWriter {
  /** For a config without a state database: there are no letters, and none can be added. */
  public static final EntryDeadLetters NONE = new EntryDeadLetters(null, "", "");

  private static final String OWNED = " WHERE source = $1 AND owner = $2";
  private static final String REMOVE = "DELETE FROM pgreflex.dead_letters WHERE id = ANY ($1)";
  private static final String OVERTAKE = "state = 'OVERTAKEN', replay = false";

  private final @Nullable StoreConnection connection;
  private final String source;
  private final String owner;
  private final EventCodec codec = new EventCodec();

  EntryDeadLetters(@Nullable StoreConnection connection, String source, String owner) {
    this.connection = connection;
    this.source = source;
    this.owner = owner;
  }

  @Override
  public boolean canPark() {
    return connection != null;
  }

  /** A number that differs after any change to the letters, whichever host made it. */
  public long version() {
    String sql =
        "SELECT coalesce(sum(hashtext(concat(id, ' ', xmin))), 0) FROM pgreflex.dead_letters";
    return query(sql + OWNED, source, owner).stream().mapToLong(row -> row.number(0)).sum();
  }

  public void put(List<Event> events, DeadLetter.State state, String reason) {
    put(events.stream().map(event -> new NewLetter(event, state, reason)).toList());
  }

  @Override
  public void put(List<NewLetter> letters) {
    String sql =
        """
        INSERT INTO pgreflex.dead_letters AS d
          (source, owner, position, key, old_key, table_key, state, reason, event, reported)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
        ON CONFLICT (source, owner, position, key) DO UPDATE
        SET state = excluded.state, reason = excluded.reason, replay = false, ticket = NULL,
          reported = CASE d.state WHEN 'WAITING' THEN excluded.reported ELSE d.reported END
        """;
    requireNonNull(connection).each(letters, sql, this::values);
  }

  /** In commit order. */
  public List<DeadLetter> all() {
    String sql =
        """
        SELECT id, position, key, old_key, table_key, state, replay, flooded, coalesce(ticket, -1),
          length(event) FROM pgreflex.dead_letters
        """;
    return query(sql + OWNED + " ORDER BY position", source, owner).stream()
        .map(EntryDeadLetters::letter)
        .toList();
  }

  /** Marks letters as being replayed, and returns their events in commit order. */
  public List<Event> checkOut(List<DeadLetter> letters, long ticket) {
    String sql =
        """
        WITH taken AS (
          UPDATE pgreflex.dead_letters SET ticket = $2 WHERE id = ANY ($1) RETURNING position, event)
        SELECT event FROM taken ORDER BY position
        """;
    return requireNonNull(connection).blobs(sql, ids(letters), ticket).stream()
        .flatMap(event -> codec.decode(event).events().stream())
        .toList();
  }

  /** Removes the letters of a replay that were not put back. */
  public void removeReplayed(List<DeadLetter> letters) {
    query(REMOVE + " AND ticket IS NOT NULL", ids(letters));
  }

  public void remove(List<DeadLetter> letters) {
    query(REMOVE, ids(letters));
  }

  public void removeAll() {
    query("DELETE FROM pgreflex.dead_letters" + OWNED, source, owner);
  }

  /** Withdraws the request to replay letters that must go on waiting. */
  public void declineReplay(List<DeadLetter> letters) {
    if (!letters.isEmpty()) {
      query("UPDATE pgreflex.dead_letters SET replay = false WHERE id = ANY ($1)", ids(letters));
    }
  }

  /** Forgets replays that were begun and not committed. */
  public void voidTickets() {
    query(update("ticket = NULL", "ticket IS NOT NULL"), source, owner);
  }

  @Override
  public void overtake(Collection<Position> positions) {
    updateAt(positions, OVERTAKE);
  }

  @Override
  public void overtakeTable(Event truncate) {
    String sql = update(OVERTAKE, "table_key = $3 AND position < $4");
    query(sql, source, owner, truncate.relation().tableKey(), truncate.position());
  }

  @Override
  public void markSuspect(Collection<Position> positions) {
    updateAt(positions, "flooded = true");
  }

  public void replaySuspects() {
    query(update("flooded = false, replay = state <> 'OVERTAKEN'", "flooded"), source, owner);
  }

  /** Asks for a replay of a table's failed events, and returns whether it has any. */
  public boolean replayTable(Relation table) {
    return !query(
            update("replay = true", "table_key = $3 AND state = 'FAILED' RETURNING id"),
            source,
            owner,
            table.tableKey())
        .isEmpty();
  }

  private List<ResultRow> query(String sql, Object... parameters) {
    return connection == null ? List.of() : connection.query(sql, parameters);
  }

  private void updateAt(Collection<Position> positions, String change) {
    query(update(change, "position = ANY ($3::text[])"), source, owner, array(positions));
  }

  private static String update(String change, String condition) {
    return "UPDATE pgreflex.dead_letters SET " + change + OWNED + " AND " + condition;
  }

  private Object[] values(NewLetter letter) {
    Event event = letter.event();
    return new Object[] {
      source,
      owner,
      event.position(),
      event.key(),
      event.oldKey(),
      event.relation().tableKey(),
      letter.state(),
      storable(letter.reason()),
      EventCodec.encode(new EventSlice(List.of(event), false)),
      letter.state() == DeadLetter.State.WAITING
    };
  }

  private static DeadLetter letter(ResultRow row) {
    return new DeadLetter(
        row.number(0),
        row.position(1),
        row.number(2),
        row.number(3),
        row.number(4),
        DeadLetter.State.valueOf(row.text(5)),
        row.isTrue(6),
        row.isTrue(7),
        row.number(8),
        (int) row.number(9));
  }

  private static String ids(List<DeadLetter> letters) {
    return array(letters.stream().map(DeadLetter::id).toList());
  }
}
