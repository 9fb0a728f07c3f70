package io.pgreflex.template;

import org.jspecify.annotations.Nullable;

/** One template for each kind of change. */
public record Route(
    @Nullable Entry added,
    @Nullable Entry updated,
    @Nullable Entry deleted,
    @Nullable Entry truncated)
    implements RouteEntries<Route.Entry> {
  /** An empty template skips such changes, with no fallback. */
  public record Entry(String template) {
    /** The entry that the config writes as empty text. */
    public static final Entry EMPTY = new Entry("");

    /** Lets the config give the template directly under its kind of change. */
    public static Entry of(String template) {
      return new Entry(template);
    }
  }
}
