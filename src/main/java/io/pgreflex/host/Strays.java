package io.pgreflex.host;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.defined.Category;
import io.pgreflex.pipeline.feed.Plan;
import io.pgreflex.store.SavedSource;
import io.pgreflex.store.Shelf;
import io.pgreflex.store.Store;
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
final class Strays {
  private static final Logger LOG = Logger.getLogger(Strays.class);

  private final Blueprint file;
  private final Shelf shelf;

  Strays(Blueprint blueprint, Shelf shelf) {
    this.file = blueprint.fileOnly();
    this.shelf = shelf;
  }

  /** Refuses to run a plan whose store shows that there are some. */
  void requireNone(Plan plan, Store store) {
    List<Shelf.Label> strays = new ArrayList<>(store.definedHere(file.names()));
    strays.removeIf(label -> label.category().equals(Category.CONNECTION.name()));
    if (!strays.isEmpty()) {
      Set<String> known = shelf.read().stream().map(Shelf.Item::id).collect(Collectors.toSet());
      strays.removeIf(label -> known.contains(label.id()) || isInFile(label));
    }
    if (!strays.isEmpty()) {
      // One may have been deleted between the two readings.
      strays.retainAll(store.definedHere(file.names()));
    }
    if (!strays.isEmpty()) {
      throw refusal(strays);
    }
    if (file.basis().id() == null && plan.shared() == null) {
      requireNoNamelessOnes(plan, store);
    }
    if (file.state() == null) {
      warnIfKeeperLeft(store);
    }
  }

  /** The sources of other configs, any of which may be this one before it lost a name. */
  List<Fault> doubts() {
    List<Fault> doubts = new ArrayList<>();
    shelf.ofOthers().stream()
        .filter(label -> label.category().equals(Category.SOURCE.name()) && !isInFile(label))
        .collect(groupingBy(Shelf.Label::config, TreeMap::new, Collectors.toList()))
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
  private void requireNoNamelessOnes(Plan plan, Store store) {
    if (file.names().contains(Blueprint.NAMELESS) || file.state() == null) {
      return;
    }
    List<Shelf.Label> nameless = new ArrayList<>(store.definedHere(List.of(Blueprint.NAMELESS)));
    nameless.removeIf(label -> !label.config().equals(Blueprint.NAMELESS));
    if (!nameless.isEmpty() && SavedSource.peek(plan.state()) == null) {
      throw new Fault(
          Fault.Kind.SETUP,
          "The state database holds definitions (%s) of a config that had no id and no source."
              .formatted(ids(nameless)),
          "If that is this config, put `id: %s` at its top. If not, give it any other id."
              .formatted(Blueprint.NAMELESS));
    }
  }

  /** Nothing leads to its database any more, so what is stored there cannot be looked up. */
  private void warnIfKeeperLeft(Store store) {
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

  private Fault refusal(List<Shelf.Label> strays) {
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

  private boolean isInFile(Shelf.Label label) {
    return Inventory.of(file).stream().anyMatch(entry -> entry.id().equals(label.id()));
  }

  private static String ids(List<Shelf.Label> labels) {
    return labels.stream().map(Shelf.Label::id).collect(joining(", "));
  }
}
