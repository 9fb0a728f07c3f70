package io.pgreflex.host.definition;

import io.pgreflex.host.config.HostConfig;
import io.pgreflex.pipeline.plan.PlanIds;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.store.DefinitionStore;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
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
    Set<String> names = new LinkedHashSet<>();
    Stream<String> sources = file.sources().stream().map(HostConfig.ConfiguredSource::id);
    for (String id : Stream.concat(Stream.ofNullable(file.input().id()), sources).toList()) {
      names.add(id);
      names.add(PlanIds.renamed(id, part -> file.renames().getOrDefault(part, part)));
    }
    return new DefinitionHome(
        databaseWithout(file, null), names.isEmpty() ? List.of(NAMELESS) : List.copyOf(names));
  }

  /** The database that would be the home once this source had left the file. */
  static @Nullable ConnectionSettings databaseWithout(HostConfig file, @Nullable String source) {
    var others = file.sources().stream().filter(each -> !each.id().equals(source));
    var databases = others.flatMap(each -> Stream.ofNullable(each.database()));
    return file.state() != null ? file.state() : databases.findFirst().orElse(null);
  }

  public DefinitionStore store() {
    return new DefinitionStore(database, names);
  }
}
