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
 * machine: not its variables, not its files, and no code but what the operator has put there.
 */
public final class FileOnlyKeys {
  static final String PREFIX = "PGREFLEX_SHARED_";

  private static final String ONLY_SHARED =
      "The API may use only the variables whose names start with %s, and none in a query."
          .formatted(PREFIX);
  private static final String SCRIPTS = "scripts";
  private static final int MAX_DEPTH = 4;
  private static final Pattern SCRIPT = Pattern.compile("[^.].*(?<!\\.d)\\.[cm]?[jt]s");
  // The others include some that name files and classes.
  private static final Pattern KAFKA_PROPERTY =
      Pattern.compile(
          """
          security\\.protocol | sasl\\.mechanism | sasl\\.jaas\\.config | client\\.id | client\\.rack
          | compression\\.type | auto\\.offset\\.reset | [a-z.]+\\.(ms|bytes|size|records)
          | ssl\\.truststore\\.(type|certificates) | ssl\\.keystore\\.(type|key|certificate\\.chain)
          """,
          Pattern.COMMENTS);
  private static final Pattern KAFKA_LOGIN =
      Pattern.compile(
          "\\$\\{\\w+}|org\\.apache\\.kafka\\.common\\.security\\.(plain\\.Plain|scram\\.Scram)LoginModule"
              + " required username=\"([^\"\\\\$]|\\$\\{\\w+})*+\" password=\"([^\"\\\\$]|\\$\\{\\w+})*+\";");

  private final Path folder;
  private final Map<String, String> shared = new HashMap<>();

  /**
   * @param folder that of the config
   */
  public FileOnlyKeys(Path folder, Map<String, String> environment) {
    this.folder = folder;
    shared.putAll(environment);
    shared.keySet().removeIf(name -> !name.startsWith(PREFIX));
  }

  /**
   * @throws Fault of kind CONFIG, with all the mistakes
   */
  public <T> T read(Definition definition, Function<ConfigSection, @Nullable T> reader) {
    // Were a query to fail for want of a variable, its saved result would be lost.
    boolean isQuery = definition.category() == DefinitionCategory.QUERY;
    try {
      refuseKeys(definition);
      return ConfigFile.read(
          definition.toString(),
          definition.entry(),
          new ConfigFile.Surroundings(
              folder, isQuery ? Map.of() : shared, ONLY_SHARED, this::checkPath),
          reader);
    } catch (BadSetting e) {
      throw new Fault(
          Fault.Kind.CONFIG,
          definition + ": " + e.getMessage(),
          "Define it in the config file instead.");
    }
  }

  /** The scripts that may be named, as they would be. */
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

  private static void refuseKeys(Definition definition) {
    Map<String, Object> keys = definition.keys();
    // A variable could stand for any kind, and so get around what follows.
    if (String.valueOf(definition.text("kind")).contains("$") || definition.id().contains("$")) {
      throw new BadSetting("kind and id cannot hold a variable.");
    }
    refuse(keys, "env", "runtime");
    if ("valkey".equals(definition.text("kind"))) {
      refuse(keys, "dsn");
    }
    if (keys.get("steps") instanceof List<?> steps) {
      for (Object step : steps) {
        refuse(step, "to");
        refuse(step instanceof Map<?, ?> map ? map.get("process") : null, "env");
      }
    }
    if (keys.get("properties") instanceof Map<?, ?> properties) {
      properties.forEach((name, value) -> checkProperty(name.toString(), String.valueOf(value)));
    }
  }

  private static void refuse(@Nullable Object mapping, String... keys) {
    for (String key : keys) {
      if (mapping instanceof Map<?, ?> map && map.get(key) != null) {
        throw new BadSetting("The key " + key + " cannot be set through the API.");
      }
    }
  }

  private static void checkProperty(String name, String value) {
    if (!KAFKA_PROPERTY.matcher(name).matches()) {
      throw new BadSetting("The property " + name + " cannot be set through the API.");
    }
    if (name.equals("sasl.jaas.config") && !KAFKA_LOGIN.matcher(value).matches()) {
      throw new BadSetting(
          "Through the API, sasl.jaas.config takes only Kafka's PlainLoginModule or ScramLoginModule, with a username and a password.");
    }
  }
}
