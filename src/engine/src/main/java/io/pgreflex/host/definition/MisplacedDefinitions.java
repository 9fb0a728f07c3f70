package io.pgreflex.host.definition;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.store.DefinitionStore;
import io.pgreflex.store.SavedSource;
import io.pgreflex.store.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;

/**
 * Finds the stored definitions that an edit of the file has put out of its sight. That must not
 * pass for deleting them: a reaction would lose its backlog, and a source's slot would fill a disk.
 */
public final class MisplacedDefinitions {
  private static final Logger LOG = Logger.getLogger(MisplacedDefinitions.class);

  private final HostConfig file;
  private final DefinitionStore definitionStore;

  public MisplacedDefinitions(HostConfig hostConfig, DefinitionStore definitionStore) {
    this.file = hostConfig.fileOnly();
    this.definitionStore = definitionStore;
  }

  /** Refuses to run a plan whose store shows that there are some. */
  void requireNone(PipelinePlan plan, StateStore store) {
    List<DefinitionStore.Label> strays = new ArrayList<>(store.definedHere(file.names()));
    strays.removeIf(label -> label.category().equals(DefinitionCategory.CONNECTION.name()));
    if (!strays.isEmpty()) {
      Set<String> known =
          definitionStore.read().stream().map(DefinitionStore.Item::id).collect(Collectors.toSet());
      strays.removeIf(label -> known.contains(label.id()) || isInFile(label));
    }
    if (!strays.isEmpty()) {
      // One may have been deleted between the two readings.
      strays.retainAll(store.definedHere(file.names()));
    }
    if (!strays.isEmpty()) {
      throw refusal(strays);
    }
    if (file.input().id() == null && plan.shared() == null) {
      requireNoNamelessOnes(plan, store);
    }
    if (file.state() == null) {
      warnIfKeeperLeft(store);
    }
  }

  /** The sources of other configs, any of which may be this one before it lost a name. */
  public List<Fault> doubts() {
    List<Fault> doubts = new ArrayList<>();
    definitionStore.ofOthers().stream()
        .filter(
            label -> label.category().equals(DefinitionCategory.SOURCE.name()) && !isInFile(label))
        .collect(groupingBy(DefinitionStore.Label::config, TreeMap::new, Collectors.toList()))
        .forEach(
            (config, sources) ->
                doubts.add(
                    new Fault(
                        Fault.Kind.SETUP,
                        "The stored sources of the config %s (%s) do not run here. Their slots keep WAL unless another host runs them."
                            .formatted(config, ids(sources)),
                        "If they are this config's, put `id: %s` at its top.".formatted(config))));
    return doubts;
  }

  /**
   * A file that gains its first source looks just like another config, so the operator must say.
   */
  private void requireNoNamelessOnes(PipelinePlan plan, StateStore store) {
    if (file.names().contains(HostConfig.NAMELESS) || file.state() == null) {
      return;
    }
    List<DefinitionStore.Label> nameless =
        new ArrayList<>(store.definedHere(List.of(HostConfig.NAMELESS)));
    nameless.removeIf(label -> !label.config().equals(HostConfig.NAMELESS));
    if (!nameless.isEmpty() && SavedSource.peek(plan.state()) == null) {
      throw new Fault(
          Fault.Kind.SETUP,
          "The state database holds definitions (%s) of a config that had no id and no source."
              .formatted(ids(nameless)),
          "If that is this config, put `id: %s` at its top. If not, give it any other id."
              .formatted(HostConfig.NAMELESS));
    }
  }

  /** Nothing leads to its database any more, so what is stored there cannot be looked up. */
  private void warnIfKeeperLeft(StateStore store) {
    file.sources().stream()
        .filter(source -> source.database() != null)
        .findFirst()
        .flatMap(keeper -> store.source().replaceKeeper(keeper.id()))
        .filter(last -> !file.names().contains(last) && !store.source().neighbours().contains(last))
        .ifPresent(
            last ->
                LOG.warnf(
                    "The first source, %s, has left the file. Any definitions made through the API were kept in its database, and have stopped, while their slots keep WAL. If there were some, list it first again and move them to the file with `pgreflex export`.",
                    last));
  }

  private Fault refusal(List<DefinitionStore.Label> strays) {
    String config = strays.get(0).config();
    String found =
        "Its database holds definitions made through the API (%s), ".formatted(ids(strays));
    return file.names().contains(config)
        ? new Fault(
            Fault.Kind.SETUP,
            found + "but they are now looked for in another.",
            "Put the order of the sources, and state, back as they were. To change those, first move the definitions to the file with `pgreflex export`.")
        : new Fault(
            Fault.Kind.SETUP,
            found + "under a name that this config no longer has.",
            "Put `id: %s` at its top.".formatted(config));
  }

  private boolean isInFile(DefinitionStore.Label label) {
    return DefinitionList.of(file).stream().anyMatch(entry -> entry.id().equals(label.id()));
  }

  private static String ids(List<DefinitionStore.Label> labels) {
    return labels.stream().map(DefinitionStore.Label::id).collect(joining(", "));
  }
}
