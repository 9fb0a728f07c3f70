package io.pgreflex.api;

import org.jspecify.annotations.Nullable;

/**
 * The type of a record component whose column may not have been {@linkplain Row#isSent sent}. An
 * {@code Optional} could not tell that from NULL.
 *
 * @param value null for NULL
 */
public record IfSent<T>(boolean isSent, @Nullable T value) {
  /**
   * @throws IllegalStateException if the column was not sent
   */
  @Override
  public @Nullable T value() {
    if (!isSent) {
      throw new IllegalStateException("The column was not sent. Ask isSent first.");
    }
    return value;
  }

  @Override
  public String toString() {
    return isSent ? String.valueOf(value) : "(not sent)";
  }
}
