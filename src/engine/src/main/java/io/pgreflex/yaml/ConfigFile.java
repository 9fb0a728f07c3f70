package io.pgreflex.yaml;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.Fault;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;

/** A config file that is being read, with what was found wrong in it so far. */
public final class ConfigFile {
  private static final Logger LOG = Logger.getLogger(ConfigFile.class);

  private record Mistake(int line, int offset, String message) {}

  /**
   * What a text may refer to.
   *
   * @param folder where relative paths start
   * @param ifUnset the remedy to add when a variable is not set, or empty
   * @param paths is given each key that names a file, and refuses it with a {@code BadSetting}
   */
  public record Surroundings(
      Path folder,
      Map<String, String> environment,
      String ifUnset,
      BiConsumer<String, Path> paths) {}

  private final String name;
  private final boolean isFile;
  private final Surroundings surroundings;
  private final VariableExpander variables;
  private final Set<String> ignored = new LinkedHashSet<>();
  private final Set<Mistake> mistakes =
      new TreeSet<>(Comparator.comparingInt(Mistake::offset).thenComparing(Mistake::message));

  private ConfigFile(String name, boolean isFile, Surroundings surroundings) {
    this.name = name;
    this.isFile = isFile;
    this.surroundings = surroundings;
    this.variables = new VariableExpander(surroundings.environment);
  }

  /**
   * @param reader takes what it needs from the top level, and may return null after a mistake
   * @throws Fault of kind CONFIG, with one line for each mistake
   */
  public static <T> T read(
      Path file, Map<String, String> environment, Function<ConfigSection, @Nullable T> reader) {
    Path folder = file.toAbsolutePath().resolveSibling(".").normalize();
    var surroundings = new Surroundings(folder, environment, "", (key, path) -> {});
    return new ConfigFile(file.toString(), true, surroundings).read(YamlParser.parse(file), reader);
  }

  /** Reads keys that came through the API. Each mistake starts with {@code name}. */
  public static <T> T read(
      String name,
      Map<String, Object> keys,
      Surroundings surroundings,
      Function<ConfigSection, @Nullable T> reader) {
    return new ConfigFile(name, false, surroundings)
        .read(YamlParser.parse(name, PlainYaml.write(keys)), reader);
  }

  private <T> T read(MappingNode root, Function<ConfigSection, @Nullable T> reader) {
    ConfigSection top = new ConfigSection(this, root);
    T result = reader.apply(top);
    top.finish();
    conclude();
    return requireNonNull(result);
  }

  boolean isFile() {
    return isFile;
  }

  VariableExpander variables() {
    return variables;
  }

  Path folder() {
    return surroundings.folder;
  }

  Path resolve(String key, String path) {
    Path resolved = folder().resolve(path).normalize();
    surroundings.paths.accept(key, resolved);
    return resolved;
  }

  void report(Node node, String message) {
    var start = node.getStartMark();
    mistakes.add(new Mistake(start.getLine() + 1, start.getIndex(), message));
  }

  boolean hasMistakeIn(Node node) {
    int start = node.getStartMark().getIndex();
    int end = Math.max(start + 1, node.getEndMark().getIndex());
    return mistakes.stream().anyMatch(mistake -> start <= mistake.offset && mistake.offset < end);
  }

  void ignore(String key) {
    ignored.add(key);
  }

  private void conclude() {
    if (!mistakes.isEmpty()) {
      Stream<String> lines =
          mistakes.stream().map(m -> name + (isFile ? ":" + m.line : "") + ": " + m.message);
      throw new Fault(
          Fault.Kind.CONFIG,
          lines.collect(joining("\n")),
          variables.hasMetUnset() ? surroundings.ifUnset : "");
    }
    if (!ignored.isEmpty()) {
      LOG.warnf("%s: these keys have no effect: %s.", name, String.join(", ", ignored));
    }
  }
}
