package io.pgreflex.host.definition;

import io.pgreflex.host.config.HostConfig;
import io.pgreflex.pipeline.plan.PlanIds;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.store.DefinitionStore;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a config's stored definitions live: in its {@code state} database, or else in that of its
 * first source. They are filed under the config's name, because configs may share a database.
 *
 * @param database null if the config names none
 * @param names the config's {@code id} and the ids of its sources, with their {@code renamedFrom}.
 *     Definitions are found under any of these, and written under the first
 */
public record DefinitionHome(@Nullable ConnectionSettings database, List<String> names) {
  /** The name of a config that has neither an id nor a source. */
  static final String NAMELESS = "default";

  public static DefinitionHome of(HostConfig file) {
    Stream<String> sources = file.sources().stream().map(HostConfig.ConfiguredSource::id);
    List<String> names =
        Stream.concat(Stream.ofNullable(file.input().id()), sources)
            .flatMap(
                id ->
                    Stream.of(
                        id, PlanIds.renamed(id, part -> file.renames().getOrDefault(part, part))))
            .distinct()
            .toList();
    return new DefinitionHome(
        databaseWithout(file, null), names.isEmpty() ? List.of(NAMELESS) : names);
  }

  /** The database that would be the home once this source had left the file. */
  static @Nullable ConnectionSettings databaseWithout(HostConfig file, @Nullable String source) {
    return Stream.concat(
            Stream.ofNullable(file.state()),
            file.sources().stream()
                .filter(each -> !each.id().equals(source))
                .flatMap(each -> Stream.ofNullable(each.database())))
        .findFirst()
        .orElse(null);
  }

  public DefinitionStore store() {
    return new DefinitionStore(database, names);
  }
}
