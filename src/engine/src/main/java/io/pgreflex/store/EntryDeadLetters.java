package io.pgreflex.store;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/** The dead letters of one reaction or query, as the host works with them. */
public final class EntryDeadLetters {
  /** An event that is to be a dead letter. */
  public record NewLetter(Event event, DeadLetter.State state, String reason) {}

  private static final int MAX_REASON = 4000;
  private static final String OWNED = " WHERE source = $1 AND owner = $2";

  private final @Nullable StoreConnection connection;
  private final String source;
  private final String owner;
  private final EventCodec codec = new EventCodec();

  EntryDeadLetters(@Nullable StoreConnection connection, String source, String owner) {
    this.connection = connection;
    this.source = source;
    this.owner = owner;
  }

  /** Those of a config without a state database: there are none, and none can be added. */
  public static EntryDeadLetters nowhere() {
    return new EntryDeadLetters(null, "", "");
  }

  public boolean isNowhere() {
    return connection == null;
  }

  /** Differs after any change to the letters, whichever host made it. */
  public long version() {
    String sql =
        "SELECT coalesce(sum(hashtext(concat(id, ' ', xmin))), 0) FROM pgreflex.dead_letters";
    return link().query(sql + OWNED, source, owner).get(0).number(0);
  }

  public void put(List<Event> events, DeadLetter.State state, String reason) {
    put(events.stream().map(event -> new NewLetter(event, state, reason)).toList());
  }

  /** Adds the events, or, for those that were being replayed, puts them back. */
  public void put(List<NewLetter> letters) {
    link()
        .each(
            letters,
            """
        INSERT INTO pgreflex.dead_letters AS d
          (source, owner, position, key, old_key, table_key, state, reason, event, reported)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
        ON CONFLICT (source, owner, position, key) DO UPDATE
        SET state = excluded.state, reason = excluded.reason, replay = false, ticket = NULL,
            reported = CASE d.state WHEN 'WAITING' THEN excluded.reported ELSE d.reported END
        """,
            letter -> {
              Event event = letter.event;
              return new Object[] {
                source,
                owner,
                event.position(),
                event.key(),
                event.oldKey(),
                event.relation().tableKey(),
                letter.state,
                storable(letter.reason),
                EventCodec.encode(new EventSlice(List.of(event), false)),
                letter.state == DeadLetter.State.WAITING
              };
            });
  }

  /** In commit order. */
  public List<DeadLetter> all() {
    String sql =
        """
        SELECT id, position, key, old_key, table_key, state, replay, flooded, coalesce(ticket, -1),
          length(event)
        FROM pgreflex.dead_letters
        """;
    return link().query(sql + OWNED + " ORDER BY position", source, owner).stream()
        .map(
            row ->
                new DeadLetter(
                    row.number(0),
                    row.position(1),
                    row.number(2),
                    row.number(3),
                    row.number(4),
                    DeadLetter.State.valueOf(row.text(5)),
                    row.isTrue(6),
                    row.isTrue(7),
                    row.number(8),
                    (int) row.number(9)))
        .toList();
  }

  /** Marks letters as being replayed, and returns their events in commit order. */
  public List<Event> checkOut(List<DeadLetter> letters, long ticket) {
    List<Event> events = new ArrayList<>();
    link()
        .blobs(
            """
        WITH taken AS (
          UPDATE pgreflex.dead_letters SET ticket = $2 WHERE id = ANY ($1) RETURNING position, event)
        SELECT event FROM taken ORDER BY position
        """,
            event -> events.addAll(codec.decode(event).events()),
            ids(letters),
            ticket);
    return events;
  }

  /** Removes those of a replay that were not put back. */
  public void removeReplayed(List<DeadLetter> letters) {
    link()
        .query(
            "DELETE FROM pgreflex.dead_letters WHERE id = ANY ($1) AND ticket IS NOT NULL",
            ids(letters));
  }

  public void remove(List<DeadLetter> letters) {
    link().query("DELETE FROM pgreflex.dead_letters WHERE id = ANY ($1)", ids(letters));
  }

  public void removeAll() {
    link().query("DELETE FROM pgreflex.dead_letters" + OWNED, source, owner);
  }

  /** Withdraws the request to replay letters that must go on waiting. */
  public void declineReplay(List<DeadLetter> letters) {
    if (!letters.isEmpty()) {
      link()
          .query(
              "UPDATE pgreflex.dead_letters SET replay = false WHERE id = ANY ($1)", ids(letters));
    }
  }

  /** Forgets replays that were begun and not committed. */
  public void voidTickets() {
    update("ticket = NULL", "ticket IS NOT NULL");
  }

  /** Notes that a later event has passed these letters. */
  public void overtake(Collection<Position> positions) {
    link()
        .query(
            "UPDATE pgreflex.dead_letters SET state = 'OVERTAKEN', replay = false"
                + OWNED
                + " AND position = ANY ($3::text[])",
            source,
            owner,
            StoreConnection.array(positions));
  }

  /** Notes that a TRUNCATE has passed all the earlier letters of its table. */
  public void overtakeTable(Event truncate) {
    link()
        .query(
            "UPDATE pgreflex.dead_letters SET state = 'OVERTAKEN', replay = false"
                + OWNED
                + " AND table_key = $3 AND position < $4",
            source,
            owner,
            truncate.relation().tableKey(),
            truncate.position());
  }

  /** Notes that these letters are probably not their events' fault. */
  public void markSuspect(Collection<Position> positions) {
    link()
        .query(
            "UPDATE pgreflex.dead_letters SET flooded = true"
                + OWNED
                + " AND position = ANY ($3::text[])",
            source,
            owner,
            StoreConnection.array(positions));
  }

  public void replaySuspects() {
    update("flooded = false, replay = state <> 'OVERTAKEN'", "flooded");
  }

  private StoreConnection link() {
    return requireNonNull(connection);
  }

  private void update(String change, String condition) {
    link()
        .query(
            "UPDATE pgreflex.dead_letters SET " + change + OWNED + " AND " + condition,
            source,
            owner);
  }

  private static String ids(List<DeadLetter> letters) {
    return StoreConnection.array(letters.stream().map(DeadLetter::id).toList());
  }

  /** Text that a database of any encoding accepts. */
  static String storable(String text) {
    String cut = text.length() > MAX_REASON ? text.substring(0, MAX_REASON) + "..." : text;
    return StringEscapeUtils.escapeJava(cut);
  }

  static String readable(String stored) {
    return StringEscapeUtils.unescapeJava(stored);
  }
}
