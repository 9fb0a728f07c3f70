package io.pgreflex.api;

import org.jspecify.annotations.Nullable;

/** A {@link MessageHandler} for a workflow's {@code process} step, which may replace the body. */
public interface Transformer extends MessageHandler {
  /**
   * @return the body for the steps that follow, or null to keep it. A {@code String} is text; a
   *     {@code Map}, {@code List}, number or {@code Boolean} becomes JSON
   */
  @Nullable Object transform(Message message) throws Exception;

  @Override
  default void handle(Message message) throws Exception {
    transform(message);
  }
}
