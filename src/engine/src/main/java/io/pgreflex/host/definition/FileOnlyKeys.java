package io.pgreflex.host.definition;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.yaml.ConfigFile;
import io.pgreflex.yaml.ConfigSection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a definition that came through the API. Unlike the file, it may not reach into the host's
 * machine: not its variables, not its files, and no code but what the operator has put there. A
 * kind marks its own such keys with {@link io.pgreflex.api.FileOnly}.
 */
public final class FileOnlyKeys {
  static final String PREFIX = "PGREFLEX_SHARED_";

  private static final String ONLY_SHARED =
      "The API may use only the variables whose names start with %s, and none in a query."
          .formatted(PREFIX);
  private static final String SCRIPTS = "scripts";
  private static final int MAX_DEPTH = 4;
  private static final Pattern SCRIPT = Pattern.compile("[^.].*(?<!\\.d)\\.[cm]?[jt]s");

  private final Path folder;
  private final Map<String, String> shared = new HashMap<>();

  public FileOnlyKeys(Path configFolder, Map<String, String> environment) {
    folder = configFolder;
    shared.putAll(environment);
    shared.keySet().removeIf(name -> !name.startsWith(PREFIX));
  }

  /** Throws one {@link Fault} of kind CONFIG for all the mistakes. */
  public <T> T read(Definition definition, Function<ConfigSection, @Nullable T> reader) {
    // Were a query to fail for want of a variable, its saved result would be lost.
    boolean isQuery = definition.category() == DefinitionCategory.QUERY;
    try {
      // The kind and the id are also used as they are written, such as to find the secrets.
      if (String.valueOf(definition.text("kind")).contains("$") || definition.id().contains("$")) {
        throw new BadSetting("kind and id cannot hold a variable.");
      }
      var access =
          new ConfigFile.Access(folder, isQuery ? Map.of() : shared, ONLY_SHARED, this::checkPath);
      return ConfigFile.read(definition.toString(), definition.entry(), access, reader);
    } catch (BadSetting e) {
      throw Fault.config(
          definition + ": " + e.getMessage(), "Define it in the config file instead.");
    }
  }

  /** The scripts that the API may name, relative to the config. */
  public List<String> scripts() {
    if (!Files.isDirectory(folder.resolve(SCRIPTS))) {
      return List.of();
    }
    try (Stream<Path> files = Files.walk(folder.resolve(SCRIPTS), MAX_DEPTH)) {
      return files
          .filter(file -> isScript(file) && Files.isRegularFile(file))
          .map(file -> folder.relativize(file).toString())
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean isScript(Path file) {
    String inside = folder.resolve(SCRIPTS).relativize(file).toString();
    return SCRIPT.matcher(inside).matches() && !inside.contains("node_modules");
  }

  private void checkPath(String key, Path path) {
    if (!key.equals("script")) {
      throw new BadSetting(key + " names a file, which only the config file may do.");
    }
    if (!isScript(path)) {
      throw new BadSetting(
          "script must be a .ts or .js file in the folder scripts, beside the config, such as scripts/audit.ts.");
    }
  }
}
