package io.pgreflex.template;

import io.pgreflex.api.Operation;
import org.jspecify.annotations.Nullable;

/** The templates for the kinds of change. One that is left out falls back on the next route. */
public record Route(
    @Nullable Entry added,
    @Nullable Entry updated,
    @Nullable Entry deleted,
    @Nullable Entry truncated) {

  /**
   * @param template empty to skip such changes, with no fallback
   */
  public record Entry(String template) {
    /** What the config means by empty text. */
    public static final Entry EMPTY = new Entry("");

    /** Lets the config give the template directly under its kind of change. */
    public static Entry of(String template) {
      return new Entry(template);
    }
  }

  /** A route that is written with no entry skips all, and does not fall back. */
  Route orSkipAll() {
    boolean empty = added == null && updated == null && deleted == null && truncated == null;
    return empty ? new Route(Entry.EMPTY, Entry.EMPTY, Entry.EMPTY, Entry.EMPTY) : this;
  }

  @Nullable Entry entry(Operation operation) {
    return switch (operation) {
      case INSERT -> added;
      case UPDATE -> updated;
      case DELETE -> deleted;
      case TRUNCATE -> truncated;
    };
  }

  static String key(Operation operation) {
    return switch (operation) {
      case INSERT -> "added";
      case UPDATE -> "updated";
      case DELETE -> "deleted";
      case TRUNCATE -> "truncated";
    };
  }
}
