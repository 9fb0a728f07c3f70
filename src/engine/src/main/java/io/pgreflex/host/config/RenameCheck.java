package io.pgreflex.host.config;

import static java.util.Objects.requireNonNull;

import io.pgreflex.query.SourceRef;
import io.pgreflex.yaml.ConfigSection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reports a rename of sources that would leave a query's state behind. */
final class RenameCheck {
  private RenameCheck() {}

  /** Without {@code state}, a query keeps its state in the database of its first source by id. */
  static void checkQuery(ConfigSection query, Map<String, String> renames) {
    List<String> sources =
        requireNonNull(query.bind(ConfigReader.Reads.class)).sources().stream()
            .map(SourceRef::sourceId)
            .toList();
    Optional<String> before =
        sources.stream().min(Comparator.comparing(id -> renames.getOrDefault(id, id)));
    if (!before.equals(sources.stream().sorted().findFirst())) {
      query.report(
          "Its state is in the database of the source whose id sorts first, and the rename would change that. Choose ids that keep %s first."
              .formatted(before.orElseThrow()),
          "sources");
    }
  }
}
