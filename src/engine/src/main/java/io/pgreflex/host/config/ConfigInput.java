package io.pgreflex.host.config;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The text and the environment of a config, which are needed to add stored definitions to it.
 *
 * @param id the name that the file gives itself
 * @param text the file's keys as they are written, secrets and all
 * @param beans finds the user's handler by its name
 */
public record ConfigInput(
    @Nullable String id,
    Map<String, Object> text,
    Path folder,
    Map<String, String> environment,
    Function<String, Object> beans,
    @Nullable String adminToken,
    @Nullable String secretKey) {
  /** The entries under a key of the file. */
  @SuppressWarnings("unchecked") // The file has been validated.
  public List<Map<String, Object>> entries(String key) {
    return (List<Map<String, Object>>) requireNonNullElse(text.get(key), List.of());
  }

  @Override
  public String toString() {
    return "a config";
  }
}
