package io.pgreflex.reaction.handler;

import org.jspecify.annotations.Nullable;

/** Converts PostgreSQL's text to the Java type that a handler asked for. */
interface ValueDecoder {
  /** Throws {@link InexactValue} if the type cannot hold this value exactly. */
  @Nullable Object decode(String text);

  /** Has no message, since only the {@link ColumnReader} that catches it knows the column. */
  final class InexactValue extends RuntimeException {
    private static final long serialVersionUID = 1L;

    static void unless(boolean fits) {
      if (!fits) {
        throw new InexactValue();
      }
    }
  }
}
