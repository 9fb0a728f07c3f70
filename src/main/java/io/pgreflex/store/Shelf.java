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
public final class Shelf implements AutoCloseable {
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
  private volatile @Nullable Link reader;
  private boolean exists;

  public Shelf(Home home) {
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
    try (Link link = new Link(Session.openUnpinned(home.database, "definitions"))) {
      Migrations.apply(link, home.database);
      link.transaction(
          () -> {
            link.script("LOCK pgreflex.definitions IN EXCLUSIVE MODE");
            List<Item> before = items(link);
            write(link, before, editor.apply(before));
          });
    }
  }

  @Override
  public void close() {
    Link link = reader;
    reader = null;
    if (link != null) {
      link.close();
    }
  }

  static List<Label> labels(Link link, String condition, Object... values) {
    String sql = "SELECT id, category, config FROM pgreflex.definitions WHERE %s ORDER BY number";
    return link.query(sql.formatted(condition), values).stream()
        .map(row -> new Label(row.text(0), row.text(1), row.text(2)))
        .toList();
  }

  private synchronized <T> List<T> look(Function<Link, List<T>> query) {
    try {
      Link link = reader;
      if (link == null) {
        Session session = Session.openUnpinned(home.database, "definitions");
        link = new Link(session);
        session.patience(PATIENCE);
        reader = link;
        exists = false;
      }
      exists = exists || Migrations.version(link) > 0;
      return exists ? query.apply(link) : List.of();
    } catch (Fault e) {
      close();
      throw e;
    }
  }

  private List<Label> ofOthers(Link link) {
    return labels(link, "config <> ALL ($1::text[])", Link.array(home.names));
  }

  private void write(Link link, List<Item> before, List<Item> after) {
    List<String> ids = after.stream().map(Item::id).toList();
    for (Label other : ofOthers(link)) {
      if (ids.contains(other.id)) {
        throw new Fault(
            Fault.Kind.SETUP,
            "The id %s is taken by the config %s, which keeps its definitions in the same database."
                .formatted(other.id, other.config),
            "Choose another.");
      }
    }
    String name = home.names.get(0);
    link.query(
        "DELETE FROM pgreflex.definitions WHERE config = ANY ($1::text[]) AND id <> ALL ($2::text[])",
        Link.array(home.names),
        Link.array(ids));
    link.query(
        "UPDATE pgreflex.definitions SET config = $1 WHERE config <> $1 AND id = ANY ($2::text[])",
        name,
        Link.array(ids));
    link.each(
        after.stream().filter(item -> !before.contains(item)).toList(),
        """
        INSERT INTO pgreflex.definitions (id, config, category, shown, sealed) VALUES ($1, $2, $3, $4, $5)
        ON CONFLICT (id) DO UPDATE SET shown = excluded.shown, sealed = excluded.sealed
        """,
        item -> new @Nullable Object[] {item.id, name, item.category, item.shown, item.sealed});
  }

  private List<Item> items(Link link) {
    return link
        .query(
            "SELECT id, category, shown, sealed FROM pgreflex.definitions WHERE config = ANY ($1::text[]) ORDER BY number",
            Link.array(home.names))
        .stream()
        .map(row -> new Item(row.text(0), row.text(1), row.text(2), row.textOrNull(3)))
        .toList();
  }
}
