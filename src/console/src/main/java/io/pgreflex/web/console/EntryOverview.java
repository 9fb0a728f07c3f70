package io.pgreflex.web.console;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.definition.DefinitionView;
import io.pgreflex.host.monitor.EntryMetrics;
import io.pgreflex.host.orphan.Orphan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Every source, query and reaction at one moment. It comes from memory, so each refresh may read
 * it.
 */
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
        entries.add(
            view(definition, unmatched.remove(definition.category() + " " + definition.id())));
      }
    }
    // A query that joins sources has a reader with no definition, shown only while it has a
    // problem.
    unmatched.values().stream()
        .filter(
            each ->
                each.kind().equals("source")
                    && each.health().compareTo(EntryMetrics.Health.WARNING) >= 0)
        .forEach(each -> entries.add(new EntryView(joinReader(each.id()), each)));
    return new EntryOverview(entries, orphans);
  }

  List<EntryView> all(DefinitionCategory category) {
    return entries.stream().filter(entry -> entry.is(category)).toList();
  }

  EntryView named(String plural, String id) {
    return entries.stream()
        .filter(
            entry -> entry.id().equals(id) && entry.definition().category().plural().equals(plural))
        .findFirst()
        .orElseThrow(
            () ->
                new Fault(
                    Fault.Kind.CONFIG,
                    "There is nothing here called " + id + ".",
                    "It may have been deleted."));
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
    return new DefinitionView(
        DefinitionCategory.SOURCE,
        id,
        EntryView.JOIN_READER,
        List.of(),
        null,
        false,
        Map.of(),
        null);
  }

  /** An entry has no metrics until its pipeline exists, or if its definition is wrong. */
  private static EntryView view(DefinitionView definition, @Nullable EntryMetrics metrics) {
    if (metrics != null) {
      return new EntryView(definition, metrics);
    }
    String problem = definition.problem();
    return new EntryView(
        definition,
        new EntryMetrics(
            definition.category().toString(),
            definition.id(),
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
