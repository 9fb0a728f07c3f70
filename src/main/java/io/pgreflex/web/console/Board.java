package io.pgreflex.web.console;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.Admin;
import io.pgreflex.host.defined.Category;
import io.pgreflex.host.defined.Entry;
import io.pgreflex.host.monitor.Reading;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Every node at one moment. It is read from memory, so a page may ask for it at each refresh. */
record Board(List<Node> nodes) {
  static Board of(Admin admin) {
    Map<String, Reading> readings = new HashMap<>();
    admin.monitor().readings().forEach(each -> readings.put(each.kind() + " " + each.id(), each));
    return new Board(
        admin.entries().stream()
            .filter(entry -> entry.category() != Category.CONNECTION)
            .map(entry -> node(entry, readings.get(entry.category() + " " + entry.id())))
            .toList());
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

  // A workflow's source and reaction have the same id.
  private static boolean follows(Node follower, Node followed) {
    return !followed.is(Category.REACTION) && follower.entry().follows().contains(followed.id());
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
            false,
            null));
  }
}
