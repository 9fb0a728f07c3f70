package io.pgreflex.pipeline.plan;

import io.pgreflex.event.Hash;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.ReactionTarget;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A plan's identity in the config, for comparison with the saved state. It holds no secret.
 *
 * @param config the id at the top of the file
 * @param renamedFrom by each id that has that key, its value
 * @param ids all that the config defines, on any source
 * @param siblings by the id of each of the config's other plans, the database that keeps its state
 * @param databases those that the plan reads
 * @param tracked what it reads there, such as {@code public.items}
 * @param targets by the id of each reaction
 */
public record PlanIdentity(
    @Nullable String config,
    Map<String, String> renamedFrom,
    Set<String> ids,
    Map<String, String> siblings,
    List<String> databases,
    List<String> tracked,
    Map<String, ReactionTarget> targets) {
  /** The present id of the entry that was saved under this one. */
  public String currentId(String saved) {
    return renamedFrom.entrySet().stream()
        .filter(rename -> rename.getValue().equals(saved))
        .map(Map.Entry::getKey)
        .findAny()
        .orElse(saved);
  }

  /** See {@link CheckpointOwner#origin}. */
  public String origin() {
    return Long.toHexString(Hash.of(databases.toString()));
  }

  PlanIdentity withRenames(Map<String, String> others) {
    return new PlanIdentity(config, others, ids, siblings, databases, tracked, targets);
  }

  String formerId(String id) {
    return renamedFrom.getOrDefault(id, id);
  }

  /**
   * A reaction's signatures on any of the config's plans, under present and former ids, and its
   * lineage.
   */
  public Set<String> signatures(String plan, String reaction, UUID lineage) {
    List<String> names = List.of(reaction, formerId(reaction));
    Stream<String> byIds =
        Stream.concat(Stream.of(plan), siblings.keySet().stream())
            .flatMap(source -> Stream.of(source, PlanIds.renamed(source, this::formerId)))
            .flatMap(source -> names.stream().map(id -> CheckpointOwner.signature(source, id)));
    return Stream.concat(byIds, Stream.of(lineage.toString())).collect(Collectors.toSet());
  }

  ReactionTarget target(String reaction) {
    return targets.getOrDefault(reaction, ReactionTarget.UNKNOWN);
  }

  /** The formerly tracked items whose changes would no longer all be captured. */
  List<String> noLongerTracked(List<String> before) {
    return before.stream().filter(item -> !tracks(item)).toList();
  }

  /** An item is narrowed by what follows its name, and a name that ends in * covers others. */
  boolean tracks(String item) {
    return tracked.stream()
        .anyMatch(
            mine ->
                item.equals(mine)
                    || item.startsWith(mine + " ")
                    || (mine.endsWith("*") && item.startsWith(mine.replace("*", ""))));
  }
}
