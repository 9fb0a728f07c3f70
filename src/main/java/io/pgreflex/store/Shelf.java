package io.pgreflex.store;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Session;
import java.time.Duration;
import java.util.List;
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

  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final ConnectionSettings home;
  private volatile @Nullable Link reader;
  private boolean exists;

  public Shelf(ConnectionSettings home) {
    this.home = home;
  }

  /** In the order in which they were made. It creates nothing, and stays connected. */
  public synchronized List<Item> read() {
    try {
      Link link = reader;
      if (link == null) {
        Session session = Session.openUnpinned(home, "definitions");
        link = new Link(session);
        session.patience(PATIENCE);
        reader = link;
        exists = false;
      }
      exists = exists || Migrations.version(link) > 0;
      return exists ? items(link) : List.of();
    } catch (Fault e) {
      close();
      throw e;
    }
  }

  /** Replaces the items with what is made of them, while every other editor waits. */
  public void edit(UnaryOperator<List<Item>> editor) {
    try (Link link = new Link(Session.openUnpinned(home, "definitions"))) {
      Migrations.apply(link, home);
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

  private static void write(Link link, List<Item> before, List<Item> after) {
    link.query(
        "DELETE FROM pgreflex.definitions WHERE id <> ALL ($1::text[])",
        Link.array(after.stream().map(Item::id).toList()));
    link.each(
        after.stream().filter(item -> !before.contains(item)).toList(),
        """
        INSERT INTO pgreflex.definitions (id, category, shown, sealed) VALUES ($1, $2, $3, $4)
        ON CONFLICT (id) DO UPDATE SET shown = excluded.shown, sealed = excluded.sealed
        """,
        item -> new @Nullable Object[] {item.id, item.category, item.shown, item.sealed});
  }

  private static List<Item> items(Link link) {
    return link
        .query("SELECT id, category, shown, sealed FROM pgreflex.definitions ORDER BY number")
        .stream()
        .map(row -> new Item(row.text(0), row.text(1), row.text(2), row.textOrNull(3)))
        .toList();
  }
}
