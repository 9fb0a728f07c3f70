package io.pgreflex.pipeline;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys above one and up to another, in the server's order. A key is the text of each of its
 * columns; see {@link Relation#keyOf}. Null is no bound.
 */
public record KeyRange(@Nullable List<String> after, @Nullable List<String> last) {
  public static final KeyRange ALL = new KeyRange(null, null);
}
