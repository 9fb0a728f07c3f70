package io.pgreflex.yaml;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.Fault;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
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

/** A config file that is being read, with the mistakes found in it so far. */
public final class ConfigFile {
  private static final Logger LOG = Logger.getLogger(ConfigFile.class);

  /** Where the keys come from. Only a file has lines, and only the API is not trusted. */
  private enum Origin {
    FILE,
    API,
    CODE
  }

  private record Mistake(int line, int offset, String message) {}

  /**
   * The files and variables that a config may refer to.
   *
   * @param folder where relative paths start
   * @param ifUnset the remedy to add when a variable is not set, or empty
   * @param paths checks each key that names a file, and may refuse it with a {@code BadSetting}
   */
  public record Access(
      Path folder,
      Map<String, String> environment,
      String ifUnset,
      BiConsumer<String, Path> paths) {}

  private final String name;
  private final Origin origin;
  private final List<ConfigFile> included = new ArrayList<>();
  private final Access access;
  private final VariableExpander variables;
  private final Set<String> ignored = new LinkedHashSet<>();
  private final Set<Mistake> mistakes =
      new TreeSet<>(Comparator.comparingInt(Mistake::offset).thenComparing(Mistake::message));

  private ConfigFile(String name, Origin origin, Access access) {
    this.name = name;
    this.origin = origin;
    this.access = access;
    this.variables = new VariableExpander(access.environment);
  }

  /**
   * @param reader takes what it needs from the top level, and may return null after a mistake
   * @throws Fault of kind CONFIG, with one line for each mistake
   */
  public static <T> T read(
      Path file, Map<String, String> environment, Function<ConfigSection, @Nullable T> reader) {
    Access access = access(file.toAbsolutePath().resolveSibling("."), environment);
    return new ConfigFile(file.toString(), Origin.FILE, access)
        .read(YamlParser.parse(file), reader);
  }

  /**
   * The same with no file, for a reader that {@linkplain ConfigSection#include includes} all
   * entries.
   */
  public static <T> T readEmpty(
      String name, Map<String, String> environment, Function<ConfigSection, @Nullable T> reader) {
    return new ConfigFile(name, Origin.CODE, access(Path.of("").toAbsolutePath(), environment))
        .read(YamlParser.parse(name, "{}"), reader);
  }

  private static Access access(Path folder, Map<String, String> environment) {
    return new Access(folder.normalize(), environment, "", (key, path) -> {});
  }

  /** Reads keys that came through the API. Each mistake starts with {@code name}. */
  public static <T> T read(
      String name,
      Map<String, Object> keys,
      Access access,
      Function<ConfigSection, @Nullable T> reader) {
    return new ConfigFile(name, Origin.API, access)
        .read(YamlParser.parse(name, PlainYaml.write(keys)), reader);
  }

  private <T> T read(MappingNode root, Function<ConfigSection, @Nullable T> reader) {
    ConfigSection top = new ConfigSection(this, root);
    T result = reader.apply(top);
    top.finish();
    throwOrWarn();
    return requireNonNull(result);
  }

  boolean isFromApi() {
    return origin == Origin.API;
  }

  /** A section that is read with this file, and whose mistakes start with {@code place}. */
  ConfigSection include(String place, Map<String, Object> keys) {
    ConfigFile part = new ConfigFile(place, Origin.CODE, access);
    included.add(part);
    return new ConfigSection(
        part, YamlParser.parse(place, PlainYaml.write(keys).replace("${", "$${")));
  }

  VariableExpander variables() {
    return variables;
  }

  Path folder() {
    return access.folder;
  }

  Path resolve(String key, String path) {
    Path resolved = folder().resolve(path).normalize();
    access.paths.accept(key, resolved);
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

  private Stream<String> mistakeLines() {
    return mistakes.stream()
        .map(m -> name + (origin == Origin.FILE ? ":" + m.line : "") + ": " + m.message);
  }

  private void throwOrWarn() {
    String lines =
        Stream.concat(Stream.of(this), included.stream())
            .flatMap(ConfigFile::mistakeLines)
            .collect(joining("\n"));
    if (!lines.isEmpty()) {
      throw Fault.config(lines, variables.hasMetUnset() ? access.ifUnset : "");
    }
    if (!ignored.isEmpty()) {
      LOG.warnf("%s: these keys have no effect: %s.", name, String.join(", ", ignored));
    }
  }
}
