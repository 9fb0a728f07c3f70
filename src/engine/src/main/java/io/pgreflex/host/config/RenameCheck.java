package io.pgreflex.host.config;

import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.query.SourceRef;
import io.pgreflex.source.kafka.KafkaSourceSettings;
import io.pgreflex.yaml.ConfigSection;
import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reports the renames that would leave a position behind. */
final class RenameCheck {
  private RenameCheck() {}

  static void checkSource(
      ConfigSection source, @Nullable SourceSettings settings, @Nullable String renamedFrom) {
    if (settings instanceof KafkaSourceSettings kafka
        && renamedFrom != null
        && kafka.groupId() == null) {
      source.report(
          "Its position is kept by its consumer group, which is named after its id. Give it groupId: pgreflex-%s."
              .formatted(renamedFrom),
          "renamedFrom");
    }
  }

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
