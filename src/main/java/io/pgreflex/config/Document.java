package io.pgreflex.config;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.Fault;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;

/** A config file that is being read, with what was found wrong in it so far. */
public final class Document {
  private static final Logger LOG = Logger.getLogger(Document.class);

  private record Mistake(int line, int offset, String message) {}

  private final Path file;
  private final Variables variables;
  private final Set<String> ignored = new LinkedHashSet<>();
  private final Set<Mistake> mistakes =
      new TreeSet<>(Comparator.comparingInt(Mistake::offset).thenComparing(Mistake::message));

  private Document(Path file, Map<String, String> environment) {
    this.file = file;
    this.variables = new Variables(environment);
  }

  /**
   * @param reader takes what it needs from the top level, and may return null after a mistake
   * @throws Fault of kind CONFIG, with one line for each mistake
   */
  public static <T> T read(
      Path file, Map<String, String> environment, Function<Section, @Nullable T> reader) {
    MappingNode root = Syntax.parse(file);
    Document document = new Document(file, environment);
    Section top = new Section(document, root);
    T result = reader.apply(top);
    top.finish();
    document.conclude();
    return requireNonNull(result);
  }

  Variables variables() {
    return variables;
  }

  Path resolve(String path) {
    return file.toAbsolutePath().resolveSibling(path).normalize();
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
      Stream<String> lines = mistakes.stream().map(m -> file + ":" + m.line + ": " + m.message);
      throw new Fault(Fault.Kind.CONFIG, lines.collect(joining("\n")), "");
    }
    if (!ignored.isEmpty()) {
      LOG.warnf("%s: these keys have no effect: %s.", file, String.join(", ", ignored));
    }
  }
}
