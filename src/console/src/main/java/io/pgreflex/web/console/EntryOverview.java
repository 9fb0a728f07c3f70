package io.pgreflex.web.console;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.definition.DefinitionView;
import io.pgreflex.host.monitor.EntryMetrics;
import io.pgreflex.host.monitor.EntryMetrics.Health;
import io.pgreflex.host.orphan.Orphan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Every source, query and reaction at one moment. It is read from memory, at each refresh. */
record EntryOverview(List<EntryView> entries, List<EntryMetrics> orphans) {
  EntryOverview(List<EntryView> entries) {
    this(entries, List.of());
  }

  static EntryOverview of(Admin admin) {
    Map<String, EntryMetrics> unmatched = new TreeMap<>();
    List<EntryMetrics> orphans = new ArrayList<>();
    for (EntryMetrics each : admin.monitor().allMetrics()) {
      if (each.state().equals(Orphan.STATE)) {
        orphans.add(each);
      } else {
        unmatched.put(each.kind() + " " + each.id(), each);
      }
    }
    List<EntryView> entries = new ArrayList<>();
    for (DefinitionView definition : admin.entries()) {
      if (definition.category() != DefinitionCategory.CONNECTION) {
        var metrics = unmatched.remove(definition.category() + " " + definition.id());
        entries.add(new EntryView(definition, metrics == null ? standIn(definition) : metrics));
      }
    }
    // A query that joins sources has a reader with no definition, shown only if it has a problem.
    for (EntryMetrics each : unmatched.values()) {
      if (each.kind().equals("source") && each.health().compareTo(Health.WARNING) >= 0) {
        entries.add(new EntryView(joinReader(each.id()), each));
      }
    }
    return new EntryOverview(entries, orphans);
  }

  List<EntryView> all(DefinitionCategory category) {
    return entries.stream().filter(entry -> entry.is(category)).toList();
  }

  boolean isQuery(String id) {
    return all(DefinitionCategory.QUERY).stream().anyMatch(query -> query.id().equals(id));
  }

  EntryView named(String plural, String id) {
    for (EntryView entry : entries) {
      if (entry.id().equals(id) && entry.definition().category().plural().equals(plural)) {
        return entry;
      }
    }
    throw Fault.config("There is nothing here called " + id + ".", "It may have been deleted.");
  }

  public List<EntryView> followedBy(EntryView follower) {
    return entries.stream().filter(entry -> follows(follower, entry)).toList();
  }

  public List<EntryView> followersOf(EntryView followed) {
    return entries.stream().filter(entry -> follows(entry, followed)).toList();
  }

  long failing() {
    return entries.stream().filter(EntryView::isFailing).count();
  }

  long deadLetters() {
    return entries.stream().mapToLong(EntryView::deadLetters).sum();
  }

  private static boolean follows(EntryView follower, EntryView followed) {
    return follower.definition().follows().contains(followed.id());
  }

  private static DefinitionView joinReader(String id) {
    var source = DefinitionCategory.SOURCE;
    return new DefinitionView(
        source, id, EntryView.JOIN_READER, List.of(), null, false, Map.of(), null);
  }

  /** An entry has no metrics until its pipeline exists, or if its definition is wrong. */
  private static EntryMetrics standIn(DefinitionView definition) {
    String kind = definition.category().toString();
    String id = definition.id();
    String state = definition.problem() == null ? "waiting" : "stopped";
    Health health = definition.problem() == null ? Health.IDLE : Health.FAILING;
    String detail = requireNonNullElse(definition.problem(), "");
    var traffic = new EntryMetrics.Traffic(0, 0, 0, 0, null);
    return new EntryMetrics(
        kind, id, state, health, detail, null, traffic, null, null, null, null, null, null, null,
        null, false, null);
  }
}
