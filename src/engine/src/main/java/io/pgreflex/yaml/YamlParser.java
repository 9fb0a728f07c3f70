package io.pgreflex.yaml;

import io.pgreflex.fault.Fault;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Parses a file into a tree of YAML nodes that is small, even with its aliases expanded. */
final class YamlParser {
  private static final int MAX_BYTES = 1024 * 1024;
  private static final int MAX_DEPTH = 50;
  private static final int MAX_NODES = 500_000;
  private static final String TOO_DEEP =
      "The file is nested more than " + MAX_DEPTH + " levels deep, or an alias contains itself.";

  // The parser's messages quote the text, which may be secret. The first match here replaces them.
  private static final List<Map.Entry<String, String>> ADVICE =
      List.of(
          Map.entry("(TAB)", "Indent with spaces, not tabs."),
          Map.entry("single document", "The file must hold one document. Remove this ---."),
          Map.entry(
              "undefined alias", "This alias has no anchor. Quote a value that starts with *."),
          Map.entry("double-quoted", "A backslash starts an escape here. Use single quotes."),
          Map.entry("quoted scalar", "A quote is not closed."),
          Map.entry("flow", "Check the brackets. Inside [ ] or { }, a ${VARIABLE} needs quotes."),
          Map.entry("mapping values", "Check the indentation, and quote a value that holds ': '."),
          Map.entry("simple key", "A key needs a colon and a space after it."));

  // A start reads its config before Quarkus and again in it, and a pipe gives its text only once.
  private static final Map<Path, String> PIPED = new ConcurrentHashMap<>();

  private final String place;
  private int nodes;

  private YamlParser(String place) {
    this.place = place;
  }

  static MappingNode parse(Path file) {
    YamlParser reader = new YamlParser(file.toString());
    String text =
        Files.isRegularFile(file) ? reader.read(file) : PIPED.computeIfAbsent(file, reader::read);
    return parse(file.toString(), text);
  }

  static MappingNode parse(String place, String text) {
    YamlParser parser = new YamlParser(place);
    if (!(parser.compose(text) instanceof MappingNode root)) {
      throw parser.mistake(0, "The file must hold keys, such as sources: and reactions:.");
    }
    parser.checkSize(root, 0);
    return root;
  }

  private String read(Path file) {
    try (InputStream input = Files.newInputStream(file)) {
      byte[] bytes = input.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw unreadable("is larger than 1 MiB, the limit for a config.");
      }
      StringWriter text = new StringWriter();
      new UnicodeReader(new ByteArrayInputStream(bytes)).transferTo(text);
      return text.toString();
    } catch (NoSuchFileException e) {
      throw unreadable("does not exist. Name the config with --config FILE.");
    } catch (CharacterCodingException e) {
      throw unreadable("is not valid text. Save it as UTF-8.");
    } catch (IOException e) {
      throw unreadable("cannot be read. Check that it is a file, and its permissions.");
    }
  }

  private @Nullable Node compose(String text) {
    LoaderOptions limits = new LoaderOptions();
    limits.setNestingDepthLimit(MAX_DEPTH);
    limits.setMaxAliasesForCollections(MAX_NODES);
    try {
      return new Yaml(limits).compose(new StringReader(text));
    } catch (MarkedYAMLException e) {
      String cause = e.getContext() + " " + e.getProblem();
      String advice =
          ADVICE.stream()
              .filter(entry -> cause.contains(entry.getKey()))
              .map(Map.Entry::getValue)
              .findFirst()
              .orElse("Check the indentation, and quote a value that starts with punctuation.");
      // An unclosed quote or key is noticed only later, often at the end of the file.
      boolean open = cause.contains("quoted scalar") || cause.contains("simple key");
      var mark = open && e.getContextMark() != null ? e.getContextMark() : e.getProblemMark();
      if (text.lines().skip(mark.getLine()).limit(1).anyMatch(line -> line.contains("\u00A0"))) {
        advice = "The line holds a non-breaking space. Type a plain one in its place.";
      }
      throw mistake(mark.getLine(), "This is not valid YAML. " + advice);
    } catch (ReaderException e) {
      long line = text.substring(0, text.indexOf(e.getCodePoint()) + 1).lines().count() - 1;
      throw mistake(line, "This line holds a control character. Save the file as UTF-8 text.");
    } catch (YAMLException | NumberFormatException e) {
      throw String.valueOf(e.getMessage()).startsWith("Nesting")
          ? mistake(0, TOO_DEEP)
          : unreadable("is not valid YAML.");
    }
  }

  private void checkSize(Node node, int depth) {
    if (depth > MAX_DEPTH) {
      throw mistake(node.getStartMark().getLine(), TOO_DEEP);
    }
    if (++nodes > MAX_NODES) {
      throw unreadable("holds more than " + MAX_NODES + " values once its aliases are expanded.");
    }
    if (node instanceof SequenceNode list) {
      list.getValue().forEach(item -> checkSize(item, depth + 1));
    } else if (node instanceof MappingNode mapping) {
      for (NodeTuple entry : mapping.getValue()) {
        checkSize(entry.getKeyNode(), depth + 1);
        checkSize(entry.getValueNode(), depth + 1);
      }
    }
  }

  private Fault mistake(long lineIndex, String message) {
    return Fault.config(place + ":" + (lineIndex + 1) + ": " + message, "");
  }

  private Fault unreadable(String why) {
    return Fault.config(place + " " + why, "");
  }
}
