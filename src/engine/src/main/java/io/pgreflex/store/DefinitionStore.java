package io.pgreflex.store;

import static io.pgreflex.store.StoredText.array;
import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Session;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The definitions that one config has made through the API. All of its hosts share them. */
public final class DefinitionStore implements AutoCloseable {
  /**
   * One definition.
   *
   * @param shown its keys as JSON, with the secrets hidden
   * @param sealed all of its keys, encrypted; null if it has no secrets
   */
  public record Item(String id, String category, String shown, @Nullable String sealed) {}

  /** A definition of any config, with the name of that config. */
  public record Label(String id, String category, String config) {}

  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private final @Nullable ConnectionSettings database;
  private final List<String> names;
  private volatile @Nullable StoreConnection reader;
  private boolean hasSchema;

  /**
   * @param database null for a config that has none, and so has no definitions
   * @param names those of the config. An edit files all of its definitions under the first
   */
  public DefinitionStore(@Nullable ConnectionSettings database, List<String> names) {
    this.database = database;
    this.names = names;
  }

  /** The items, oldest first. Reading creates nothing, and keeps its connection open. */
  public synchronized List<Item> read() {
    if (database == null) {
      return List.of();
    }
    try {
      StoreConnection connection = reader;
      if (connection == null) {
        Session session = Session.openUnpinned(database, "definitions");
        connection = new StoreConnection(session);
        session.patience(TIMEOUT);
        reader = connection;
        hasSchema = false;
      }
      hasSchema = hasSchema || Migrations.version(connection) > 0;
      return hasSchema ? items(connection) : List.of();
    } catch (Fault e) {
      close();
      throw e;
    }
  }

  /** Replaces the items with the editor's result, while every other editor waits. */
  public void edit(UnaryOperator<List<Item>> editor) {
    if (database == null) {
      throw Fault.setup(
          "This config has no database to keep definitions in.",
          "Name one at its top, with state: {dsn: ...}.");
    }
    try (var connection = new StoreConnection(Session.openUnpinned(database, "definitions"))) {
      Migrations.apply(connection, database);
      connection.transaction(
          () -> {
            connection.script("LOCK pgreflex.definitions IN EXCLUSIVE MODE");
            write(connection, editor.apply(items(connection)));
          });
    }
  }

  /** Removes all the items, and the store's tables too if they hold nothing else. */
  public void erase() {
    edit(items -> List.of());
    StateStore.erase(requireNonNull(database), "");
  }

  @Override
  public void close() {
    StoreConnection connection = reader;
    reader = null;
    if (connection != null) {
      connection.close();
    }
  }

  static List<Label> labels(StoreConnection connection) {
    String sql = "SELECT id, category, config FROM pgreflex.definitions ORDER BY number";
    return connection.list(row -> new Label(row.text(0), row.text(1), row.text(2)), sql);
  }

  private void write(StoreConnection connection, List<Item> items) {
    List<String> ids = items.stream().map(Item::id).toList();
    for (Label other : labels(connection)) {
      if (ids.contains(other.id) && !names.contains(other.config)) {
        throw Fault.setup(
            "The id %s is taken by the config %s, which keeps its definitions in the same database."
                .formatted(other.id, other.config),
            "Choose another.");
      }
    }
    connection.query(
        "DELETE FROM pgreflex.definitions WHERE config = ANY ($1::text[]) AND id <> ALL ($2::text[])",
        array(names),
        array(ids));
    connection.each(
        items,
        """
        INSERT INTO pgreflex.definitions AS d (id, config, category, shown, sealed) VALUES ($1, $2, $3, $4, $5)
        ON CONFLICT (id) DO UPDATE SET config = $2, shown = $4, sealed = $5
        WHERE (d.config, d.shown, d.sealed) IS DISTINCT FROM ($2, $4, $5)
        """,
        item ->
            new @Nullable Object[] {item.id, names.get(0), item.category, item.shown, item.sealed});
  }

  private List<Item> items(StoreConnection connection) {
    String sql =
        "SELECT id, category, shown, sealed FROM pgreflex.definitions WHERE config = ANY ($1::text[]) ORDER BY number";
    return connection.query(sql, array(names)).stream()
        .map(row -> new Item(row.text(0), row.text(1), row.text(2), row.textOrNull(3)))
        .toList();
  }
}
