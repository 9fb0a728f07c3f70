package io.pgreflex.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import picocli.CommandLine.Option;

/** The {@code --json} option, as a mixin, and the printing of a list with or without it. */
final class JsonOption {
  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  boolean json() {
    return json;
  }

  /**
   * @param rows records, or ordered maps, of one shape. Their names are the columns
   * @param none what to say in place of an empty table
   */
  void print(PrintWriter out, List<?> rows, String none) {
    SimpleModule times =
        new SimpleModule()
            .addSerializer(Temporal.class, ToStringSerializer.instance)
            .addSerializer(Duration.class, ToStringSerializer.instance);
    JsonNode tree = new ObjectMapper().registerModule(times).valueToTree(rows);
    if (json) {
      out.println(tree.toPrettyString());
    } else if (rows.isEmpty()) {
      out.println(none);
    } else {
      table(tree).forEach(out::println);
    }
  }

  private static List<String> table(JsonNode rows) {
    List<String> names = rows.get(0).propertyStream().map(Map.Entry::getKey).toList();
    List<List<String>> lines = new ArrayList<>();
    lines.add(names.stream().map(JsonOption::heading).toList());
    rows.forEach(row -> lines.add(names.stream().map(name -> cell(row.path(name))).toList()));
    String format =
        IntStream.range(0, names.size())
            .map(i -> lines.stream().mapToInt(line -> line.get(i).length()).max().orElseThrow())
            .mapToObj(width -> "%-" + width + "s")
            .collect(joining("  "));
    return lines.stream().map(line -> format.formatted(line.toArray()).stripTrailing()).toList();
  }

  private static String heading(String name) {
    return name.replaceAll("(?<=[a-z])(?=[A-Z])", " ").toUpperCase(Locale.ROOT);
  }

  private static String cell(JsonNode value) {
    if (value.isArray()) {
      return value.valueStream().map(JsonOption::cell).collect(joining(", "));
    }
    // Text from a database must not break the table or steer the terminal.
    String text = value.isObject() ? value.toString() : value.asText("-");
    return text.replaceAll("\\p{Cc}+", " ");
  }
}
