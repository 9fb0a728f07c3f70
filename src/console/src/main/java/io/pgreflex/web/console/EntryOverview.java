package io.pgreflex.web.console;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.definition.DefinitionView;
import io.pgreflex.host.monitor.EntryMetrics;
import io.pgreflex.host.orphan.Orphan;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Every node at one moment. It is read from memory, so a page may ask for it at each refresh. */
record EntryOverview(List<EntryView> nodes, List<EntryMetrics> orphans) {
  EntryOverview(List<EntryView> nodes) {
    this(nodes, List.of());
  }

  static EntryOverview of(Admin admin) {
    Map<String, EntryMetrics> readings = new TreeMap<>();
    List<EntryMetrics> orphans = new ArrayList<>();
    for (EntryMetrics each : admin.monitor().readings()) {
      if (each.state().equals(Orphan.STATE)) {
        orphans.add(each);
      } else {
        readings.put(each.kind() + " " + each.id(), each);
      }
    }
    List<EntryView> nodes = new ArrayList<>();
    for (DefinitionView entry : admin.entries()) {
      if (entry.category() != DefinitionCategory.CONNECTION) {
        nodes.add(node(entry, readings.remove(entry.category() + " " + entry.id())));
      }
    }
    // A query that joins sources has a reader that no entry defines. It shows only while in
    // trouble.
    readings.values().stream()
        .filter(
            each ->
                each.kind().equals("source")
                    && each.health().compareTo(EntryMetrics.Health.WARNING) >= 0)
        .forEach(each -> nodes.add(new EntryView(reader(each.id()), each)));
    return new EntryOverview(nodes, orphans);
  }

  List<EntryView> all(DefinitionCategory category) {
    return nodes.stream().filter(node -> node.is(category)).toList();
  }

  EntryView named(String plural, String id) {
    return nodes.stream()
        .filter(node -> node.id().equals(id) && node.entry().category().plural().equals(plural))
        .findFirst()
        .orElseThrow(
            () ->
                new Fault(
                    Fault.Kind.CONFIG,
                    "There is nothing here called " + id + ".",
                    "It may have been deleted."));
  }

  List<EntryView> followedBy(EntryView follower) {
    return nodes.stream().filter(node -> follows(follower, node)).toList();
  }

  List<EntryView> followersOf(EntryView followed) {
    return nodes.stream().filter(node -> follows(node, followed)).toList();
  }

  long failing() {
    return nodes.stream().filter(node -> node.tone() == Severity.BAD).count();
  }

  long letters() {
    return nodes.stream().mapToLong(EntryView::letters).sum();
  }

  private static boolean follows(EntryView follower, EntryView followed) {
    return follower.entry().follows().contains(followed.id());
  }

  private static DefinitionView reader(String id) {
    return new DefinitionView(
        DefinitionCategory.SOURCE, id, EntryView.READER, List.of(), null, false, Map.of(), null);
  }

  /** An entry has no reading until its pipeline is made, or if that cannot be. */
  private static EntryView node(DefinitionView entry, @Nullable EntryMetrics reading) {
    if (reading != null) {
      return new EntryView(entry, reading);
    }
    String problem = entry.problem();
    return new EntryView(
        entry,
        new EntryMetrics(
            entry.category().toString(),
            entry.id(),
            problem == null ? "waiting" : "stopped",
            problem == null ? EntryMetrics.Health.IDLE : EntryMetrics.Health.FAILING,
            requireNonNullElse(problem, ""),
            null,
            new EntryMetrics.Traffic(0, 0, 0, 0, null),
            null,
            null,
            null,
            null,
            null,
            null,
            false,
            null));
  }
}
