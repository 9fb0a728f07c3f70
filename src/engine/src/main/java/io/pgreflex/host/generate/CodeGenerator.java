package io.pgreflex.host.generate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import io.pgreflex.source.notify.NotifySettings;
import io.pgreflex.source.postgres.PostgresSourceSettings;
import io.pgreflex.yaml.ConfigFile;
import io.pgreflex.yaml.ConfigSection;
import io.quarkus.qute.Engine;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Writes a typed script or handler for a config's tables, or the SQL of a NOTIFY trigger. */
public final class CodeGenerator {
  private record Entry(String kind, String id) {}

  private final Path config;
  private final Map<String, String> environment;

  public CodeGenerator(Path config, Map<String, String> environment) {
    this.config = config;
    this.environment = environment;
  }

  /**
   * The SQL of a trigger that notifies the keys of a table's changed rows.
   *
   * @param source the id of a source of kind postgres-notify, or null if there is only one
   * @param channel null if that source has only one
   */
  public String trigger(String table, @Nullable String source, @Nullable String channel) {
    return NotifyTriggerSql.sql(
        sources("postgres-notify", NotifySettings.class), table, source, channel);
  }

  /**
   * Writes TypeScript or Java, as the file's name says.
   *
   * @param source the id of the one source to cover, or null for all
   * @return the keys of a reaction that would run the file
   */
  public String write(Path file, @Nullable String source, boolean overwrite) {
    GeneratedFile generated =
        switch (StringUtils.substringAfterLast(file.toString(), '.')) {
          case "ts", "mts" -> new TypeScriptFile(file);
          case "java" -> new JavaHandlerFile(file);
          default ->
              throw Fault.config(
                  "Cannot tell what to write to " + file + ".", "End its name with .ts or .java.");
        };
    save(file, generated.render(tables(source)), overwrite);
    return generated.reactionKeys();
  }

  /** Reads only the sources, since a reaction may name the very file that is yet to be written. */
  private <T extends Record> Map<String, T> sources(String kind, Class<T> settings) {
    return ConfigFile.read(config, environment, top -> sources(top, kind, settings));
  }

  private static <T extends Record> Map<String, T> sources(
      ConfigSection top, String kind, Class<T> settings) {
    Map<String, T> sources = new LinkedHashMap<>();
    for (ConfigSection section : top.sections("sources")) {
      Entry entry = section.bind(Entry.class);
      if (entry != null && entry.kind.equals(kind)) {
        sources.computeIfAbsent(entry.id, id -> section.bind(settings));
      }
      section.acceptOtherKeys();
    }
    top.acceptOtherKeys();
    return sources;
  }

  private List<DescribedTable> tables(@Nullable String only) {
    var sources = sources("postgres", PostgresSourceSettings.class);
    if (only != null && !sources.containsKey(only)) {
      throw Fault.config(
          "No source of kind postgres is called " + only + ".",
          "Choose from " + sources.keySet() + ".");
    }
    List<DescribedTable> tables =
        sources.entrySet().stream()
            .filter(source -> only == null || only.equals(source.getKey()))
            .flatMap(source -> DescribedTable.allOf(source.getKey(), source.getValue()).stream())
            .toList();
    if (tables.isEmpty()) {
      throw Fault.config(
          "The config tracks no table.", "List one under a source of kind postgres.");
    }
    Set<List<String>> seen = new HashSet<>();
    for (DescribedTable table : tables) {
      if (!seen.add(List.of(table.relation().schema(), table.relation().name()))) {
        throw Fault.config(
            "More than one source tracks " + table.relation().label() + ".",
            "Choose one with --source.");
      }
    }
    return tables;
  }

  static String render(String template, Map<String, Object> data) {
    try (InputStream text = requireNonNull(CodeGenerator.class.getResourceAsStream(template))) {
      return Engine.builder()
          .addDefaults()
          .build()
          .parse(new String(text.readAllBytes(), UTF_8))
          .render(data);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void save(Path file, String text, boolean overwrite) {
    try {
      Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
      if (overwrite) {
        Files.writeString(file, text);
      } else {
        Files.writeString(file, text, StandardOpenOption.CREATE_NEW);
      }
    } catch (IOException e) {
      if (e instanceof FileAlreadyExistsException && Files.exists(file)) {
        throw Fault.config(
            file + " already exists.", "Name another file, or replace it with --force.");
      }
      throw Fault.setup("Cannot write " + file + ".", "Name a file that you may write to.");
    }
  }
}
