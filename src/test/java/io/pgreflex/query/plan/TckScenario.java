package io.pgreflex.query.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.JarURLConnection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One scenario of the openCypher TCK, or one example of an outline.
 *
 * @param steps its text, with the example's values filled in
 */
record TckScenario(String name, String steps) {
  private static final String FOLDER = "features/expressions/";
  private static final Pattern START = Pattern.compile("(?m)^ *Scenario(?: Outline)?: ");

  static List<TckScenario> all() throws IOException {
    JarURLConnection any =
        (JarURLConnection)
            TckScenario.class.getResource("/" + FOLDER + "null/Null1.feature").openConnection();
    any.setUseCaches(false);
    List<TckScenario> all = new ArrayList<>();
    try (JarFile jar = any.getJarFile()) {
      for (JarEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().startsWith(FOLDER) && entry.getName().endsWith(".feature")) {
          String text =
              new String(jar.getInputStream(entry).readAllBytes(), UTF_8)
                  .replaceAll("(?m)^ *#.*\\R", "");
          String feature = entry.getName().replaceAll(".*/|\\.feature", "");
          START
              .splitAsStream(text)
              .skip(1)
              .forEach(scenario -> all.addAll(expand(feature, scenario)));
        }
      }
    }
    return all;
  }

  /** With its parameters written into it. */
  String query() {
    String query = steps.replaceFirst("(?s).*?When executing query:\\s*\"\"\"(.*?)\"\"\".*", "$1");
    for (List<String> parameter : tableAfter(steps, "And parameters are:")) {
      query = query.replace("$" + parameter.get(0), "(" + parameter.get(1) + ")");
    }
    return query;
  }

  /** The names of the columns, and then the rows. */
  List<List<String>> expected() {
    return tableAfter(steps, "Then the result should be");
  }

  private static List<TckScenario> expand(String feature, String text) {
    String name = feature + " " + text.substring(0, text.indexOf(']') + 1);
    List<List<String>> examples = tableAfter(text, "Examples:");
    List<TckScenario> scenarios = new ArrayList<>();
    for (int i = 1; i < examples.size(); i++) {
      String steps = text.substring(0, text.indexOf("Examples:"));
      for (int column = 0; column < examples.get(0).size(); column++) {
        steps = steps.replace("<" + examples.get(0).get(column) + ">", examples.get(i).get(column));
      }
      scenarios.add(new TckScenario(name, steps));
    }
    return examples.isEmpty() ? List.of(new TckScenario(name, text)) : scenarios;
  }

  private static List<List<String>> tableAfter(String text, String heading) {
    return text.lines()
        .map(String::strip)
        .dropWhile(line -> !line.startsWith(heading))
        .skip(1)
        .filter(line -> !line.isEmpty())
        .takeWhile(line -> line.startsWith("|"))
        .map(
            line ->
                Stream.of(line.substring(1).split("(?<!\\\\)\\|")).map(TckScenario::cell).toList())
        .toList();
  }

  private static String cell(String text) {
    return text.strip().replace("\\|", "|").replace("\\\\", "\\");
  }
}
