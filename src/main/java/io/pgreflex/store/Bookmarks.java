package io.pgreflex.store;

import io.pgreflex.event.Bookmark;
import io.pgreflex.postgres.Result;
import io.pgreflex.postgres.Session;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** For the commands that look at a source without taking it over. */
public final class Bookmarks {
  private Bookmarks() {}

  /** Where the source would go on, or null if it has never run. It creates and changes nothing. */
  public static @Nullable Bookmark saved(Address state) {
    try (Link link = new Link(Session.openUnpinned(state.connection(), "state"))) {
      if (Migrations.version(link) == 0) {
        return null;
      }
      String sql =
          "SELECT position, memo FROM pgreflex.sources WHERE id = $1 AND position IS NOT NULL";
      List<Result> rows = link.query(sql, state.source());
      return rows.isEmpty() ? null : new Bookmark(rows.get(0).position(0), rows.get(0).text(1));
    }
  }
}
