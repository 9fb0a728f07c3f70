package io.pgreflex.store;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Session;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Where the definitions that were made through the API are kept. All hosts of a config share it.
 */
public final class DefinitionStore implements AutoCloseable {
  /**
   * One definition.
   *
   * @param shown its keys as JSON, with the secrets hidden
   * @param sealed all of its keys, encrypted; null if it has no secrets
   */
  public record Item(String id, String category, String shown, @Nullable String sealed) {}

  /**
   * The definitions of one config, in a database that may hold those of others.
   *
   * @param names what was stored under any of them is its own, and an edit moves it to the first
   */
  public record Home(ConnectionSettings database, List<String> names) {}

  /** A definition, and the name of the config that it belongs to. */
  public record Label(String id, String category, String config) {}

  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final Home home;
  private volatile @Nullable StoreConnection reader;
  private boolean exists;

  public DefinitionStore(Home home) {
    this.home = home;
  }

  /** In the order in which they were made. It creates nothing, and stays connected. */
  public List<Item> read() {
    return look(this::items);
  }

  /** What the other configs of this database have stored. */
  public List<Label> ofOthers() {
    return look(this::ofOthers);
  }

  /** Replaces the items with what is made of them, while every other editor waits. */
  public void edit(UnaryOperator<List<Item>> editor) {
    try (StoreConnection connection =
        new StoreConnection(Session.openUnpinned(home.database, "definitions"))) {
      Migrations.apply(connection, home.database);
      connection.transaction(
          () -> {
            connection.script("LOCK pgreflex.definitions IN EXCLUSIVE MODE");
            List<Item> before = items(connection);
            write(connection, before, editor.apply(before));
          });
    }
  }

  @Override
  public void close() {
    StoreConnection connection = reader;
    reader = null;
    if (connection != null) {
      connection.close();
    }
  }

  static List<Label> labels(StoreConnection connection, String condition, Object... values) {
    String sql = "SELECT id, category, config FROM pgreflex.definitions WHERE %s ORDER BY number";
    return connection.query(sql.formatted(condition), values).stream()
        .map(row -> new Label(row.text(0), row.text(1), row.text(2)))
        .toList();
  }

  private synchronized <T> List<T> look(Function<StoreConnection, List<T>> query) {
    try {
      StoreConnection connection = reader;
      if (connection == null) {
        Session session = Session.openUnpinned(home.database, "definitions");
        connection = new StoreConnection(session);
        session.patience(PATIENCE);
        reader = connection;
        exists = false;
      }
      exists = exists || Migrations.version(connection) > 0;
      return exists ? query.apply(connection) : List.of();
    } catch (Fault e) {
      close();
      throw e;
    }
  }

  private List<Label> ofOthers(StoreConnection connection) {
    return labels(connection, "config <> ALL ($1::text[])", StoreConnection.array(home.names));
  }

  private void write(StoreConnection connection, List<Item> before, List<Item> after) {
    List<String> ids = after.stream().map(Item::id).toList();
    for (Label other : ofOthers(connection)) {
      if (ids.contains(other.id)) {
        throw new Fault(
            Fault.Kind.SETUP,
            "The id %s is taken by the config %s, which keeps its definitions in the same database."
                .formatted(other.id, other.config),
            "Choose another.");
      }
    }
    String name = home.names.get(0);
    connection.query(
        "DELETE FROM pgreflex.definitions WHERE config = ANY ($1::text[]) AND id <> ALL ($2::text[])",
        StoreConnection.array(home.names),
        StoreConnection.array(ids));
    connection.query(
        "UPDATE pgreflex.definitions SET config = $1 WHERE config <> $1 AND id = ANY ($2::text[])",
        name,
        StoreConnection.array(ids));
    connection.each(
        after.stream().filter(item -> !before.contains(item)).toList(),
        """
        INSERT INTO pgreflex.definitions (id, config, category, shown, sealed) VALUES ($1, $2, $3, $4, $5)
        ON CONFLICT (id) DO UPDATE SET shown = excluded.shown, sealed = excluded.sealed
        """,
        item -> new @Nullable Object[] {item.id, name, item.category, item.shown, item.sealed});
  }

  private List<Item> items(StoreConnection connection) {
    return connection
        .query(
            "SELECT id, category, shown, sealed FROM pgreflex.definitions WHERE config = ANY ($1::text[]) ORDER BY number",
            StoreConnection.array(home.names))
        .stream()
        .map(row -> new Item(row.text(0), row.text(1), row.text(2), row.textOrNull(3)))
        .toList();
  }
}
