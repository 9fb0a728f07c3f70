package io.pgreflex.web.console;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.Admin;
import io.pgreflex.host.Orphan;
import io.pgreflex.host.defined.Category;
import io.pgreflex.host.defined.Entry;
import io.pgreflex.host.monitor.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Every node at one moment. It is read from memory, so a page may ask for it at each refresh. */
record Board(List<Node> nodes, List<Reading> orphans) {
  Board(List<Node> nodes) {
    this(nodes, List.of());
  }

  static Board of(Admin admin) {
    Map<String, Reading> readings = new TreeMap<>();
    List<Reading> orphans = new ArrayList<>();
    for (Reading each : admin.monitor().readings()) {
      if (each.state().equals(Orphan.STATE)) {
        orphans.add(each);
      } else {
        readings.put(each.kind() + " " + each.id(), each);
      }
    }
    List<Node> nodes = new ArrayList<>();
    for (Entry entry : admin.entries()) {
      if (entry.category() != Category.CONNECTION) {
        nodes.add(node(entry, readings.remove(entry.category() + " " + entry.id())));
      }
    }
    // A query that joins sources has a reader that no entry defines. It shows only while in
    // trouble.
    readings.values().stream()
        .filter(
            each ->
                each.kind().equals("source")
                    && each.health().compareTo(Reading.Health.WARNING) >= 0)
        .forEach(each -> nodes.add(new Node(reader(each.id()), each)));
    return new Board(nodes, orphans);
  }

  List<Node> all(Category category) {
    return nodes.stream().filter(node -> node.is(category)).toList();
  }

  Node named(String plural, String id) {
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

  List<Node> followedBy(Node follower) {
    return nodes.stream().filter(node -> follows(follower, node)).toList();
  }

  List<Node> followersOf(Node followed) {
    return nodes.stream().filter(node -> follows(node, followed)).toList();
  }

  long failing() {
    return nodes.stream().filter(node -> node.tone() == Tone.BAD).count();
  }

  long letters() {
    return nodes.stream().mapToLong(Node::letters).sum();
  }

  private static boolean follows(Node follower, Node followed) {
    return follower.entry().follows().contains(followed.id());
  }

  private static Entry reader(String id) {
    return new Entry(Category.SOURCE, id, Node.READER, List.of(), null, false, Map.of(), null);
  }

  /** An entry has no reading until its pipeline is made, or if that cannot be. */
  private static Node node(Entry entry, @Nullable Reading reading) {
    if (reading != null) {
      return new Node(entry, reading);
    }
    String problem = entry.problem();
    return new Node(
        entry,
        new Reading(
            entry.category().toString(),
            entry.id(),
            problem == null ? "waiting" : "stopped",
            problem == null ? Reading.Health.IDLE : Reading.Health.FAILING,
            requireNonNullElse(problem, ""),
            null,
            new Reading.Traffic(0, 0, 0, 0, null),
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
