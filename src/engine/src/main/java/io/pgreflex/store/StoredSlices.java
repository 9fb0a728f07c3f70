package io.pgreflex.store;

import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A series of events that is too long for memory, in parts that are numbered from 0. */
public final class StoredSlices {
  private final StoreConnection connection;
  private final String insert;
  private final String rows;
  private final Object[] owner;
  private final EventCodec codec = new EventCodec();

  /** The table has the {@code ownerColumns}, and then {@code part} and {@code data}. */
  StoredSlices(StoreConnection connection, String table, String ownerColumns, Object... owner) {
    String marks =
        IntStream.rangeClosed(1, owner.length).mapToObj(i -> "$" + i).collect(joining(", "));
    this.connection = connection;
    this.owner = owner;
    this.insert =
        "INSERT INTO pgreflex.%s VALUES (%s, $%s, $%s)"
            .formatted(table, marks, owner.length + 1, owner.length + 2);
    this.rows = " FROM pgreflex.%s WHERE (%s) = (%s)".formatted(table, ownerColumns, marks);
  }

  public void put(int part, List<Event> events) {
    connection.query(insert, with(part, EventCodec.encode(new EventSlice(events, false))));
  }

  public List<Event> get(int part) {
    String sql = "SELECT data" + rows + " AND part = $" + (owner.length + 1);
    return codec.decode(connection.blobs(sql, with(part)).get(0)).events();
  }

  public int parts() {
    return connection.query("SELECT count(*)" + rows, owner).get(0).integer(0);
  }

  public void clear() {
    connection.query("DELETE" + rows, owner);
  }

  private Object[] with(Object... more) {
    return Stream.concat(Stream.of(owner), Stream.of(more)).toArray();
  }
}
