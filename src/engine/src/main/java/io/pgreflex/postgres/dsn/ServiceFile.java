package io.pgreflex.postgres.dsn;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.SpellingHints;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads libpq's connection service files. */
final class ServiceFile {
  private ServiceFile() {}

  /** The service's keywords, from the user's file or else the system's. */
  static Map<LibpqKeyword, String> find(
      String service, Map<String, String> environment, Path home) {
    List<Path> files = new ArrayList<>();
    String own = environment.get("PGSERVICEFILE");
    files.add(own == null ? home.resolve(".pg_service.conf") : Path.of(own));
    String system = environment.get("PGSYSCONFDIR");
    if (system != null) {
      files.add(Path.of(system, "pg_service.conf"));
    }
    for (Path file : files) {
      String text = Files.exists(file) ? ConnectionFiles.text(file, "service file") : "";
      List<String> lines = text.lines().map(String::strip).toList();
      int header = lines.indexOf("[" + service + "]");
      if (header >= 0) {
        return section(file, lines, header + 1);
      }
    }
    throw new BadSetting(
        "It is not defined in %s. Correct its name, or PGSERVICEFILE.".formatted(files),
        "The service " + service);
  }

  private static Map<LibpqKeyword, String> section(Path file, List<String> lines, int first) {
    Map<LibpqKeyword, String> parts = new EnumMap<>(LibpqKeyword.class);
    for (int i = first; i < lines.size() && !lines.get(i).startsWith("["); i++) {
      String line = lines.get(i);
      if (line.isEmpty() || line.startsWith("#")) {
        continue;
      }
      String place = file + ":" + (i + 1);
      String[] pair = line.split("=", 2);
      LibpqKeyword keyword = LibpqKeyword.named(pair[0]).orElse(LibpqKeyword.SERVICE);
      if (pair.length < 2 || keyword == LibpqKeyword.SERVICE) {
        Optional<String> meant = SpellingHints.closest(pair[0], LibpqKeyword.supported());
        String hint = meant.map(it -> " Did you mean " + it + "=...?").orElse("");
        throw new BadSetting("This is not keyword=value with a keyword of libpq." + hint, place);
      }
      parts.putIfAbsent(keyword, keyword.check(pair[1], place));
    }
    return parts;
  }
}
