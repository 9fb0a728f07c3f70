package io.pgreflex.host.config;

import io.pgreflex.yaml.ConfigSection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Refuses the values of Drasi's keys that would have an effect there, and have none here. */
final class DrasiKeys {
  private DrasiKeys() {}

  /** For the top level and for every entry. */
  static void checkAutoStart(ConfigSection section) {
    if (Boolean.FALSE.equals(section.peek("autoStart", Boolean.class))) {
      section.report(
          "autoStart: false is not supported, as all that is in the config runs. Leave the entry out until it is wanted, or remove this key and use `pgreflex pause ID`.",
          "autoStart");
    }
  }

  static void checkSource(ConfigSection source) {
    Map<String, Object> keys = source.text();
    Object provider = keys.get("bootstrapProvider");
    boolean readsTheSource =
        provider instanceof Map<?, ?> own
            && "postgres".equals(own.get("kind"))
            && Stream.of("host", "port", "database", "user", "tables")
                .filter(own::containsKey)
                .allMatch(key -> Objects.equals(own.get(key), keys.get(key)));
    if (provider != null && !readsTheSource) {
      source.report(
          "bootstrapProvider can only be the source's own database, as kind: postgres. Remove it. To leave out the existing rows, give a query enableBootstrap: false.",
          "bootstrapProvider");
    }
  }

  static void checkQuery(ConfigSection query) {
    Map<String, Object> keys = query.text();
    if (isGiven(keys.get("middleware"))) {
      query.report(middleware("middleware"), "middleware");
    }
    List<?> sources = keys.get("sources") instanceof List<?> list ? list : List.of();
    for (int i = 0; i < sources.size(); i++) {
      for (String key : List.of("pipeline", "nodes", "relations")) {
        if (sources.get(i) instanceof Map<?, ?> source && isGiven(source.get(key))) {
          String labels =
              key + " is not supported: a query reads the tables that its MATCH names. Remove it.";
          query.report(
              key.equals("pipeline") ? middleware(key) : labels, "sources", String.valueOf(i), key);
        }
      }
    }
  }

  private static String middleware(String key) {
    return key
        + " is not supported, and without it the result would differ. Remove it, and reach into JSON in the query, as o.data.zone or with UNWIND.";
  }

  private static boolean isGiven(@Nullable Object value) {
    return value != null && !value.equals(List.of());
  }
}
