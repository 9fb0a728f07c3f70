package io.pgreflex.host;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.SharedSource;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.reaction.table.TableSettings;
import io.pgreflex.source.poll.PollSettings;
import io.pgreflex.source.postgres.Finding;
import io.pgreflex.source.postgres.Inspection;
import io.pgreflex.store.Rights;
import io.pgreflex.store.Shelf;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What {@code pgreflex doctor} does. It changes nothing. */
public final class Doctor {
  /** How bad a diagnosis is. */
  public enum Level {
    OK,
    WARNING,
    ERROR
  }

  /**
   * @param subject such as "source shop"
   */
  public record Diagnosis(String subject, Level level, String problem, String remedy) {}

  private final Blueprint blueprint;
  private final List<Diagnosis> all = new ArrayList<>();
  // What each source and query gives, by its id, where that could be read.
  private final Map<String, List<Relation>> shapes = new HashMap<>();

  private Doctor(Blueprint blueprint) {
    this.blueprint = blueprint;
  }

  /** At least one entry for each source, query and reaction. */
  public static List<Diagnosis> examine(Blueprint blueprint) {
    Doctor doctor = new Doctor(blueprint);
    blueprint.sources().forEach(doctor::examine);
    blueprint.queries().forEach(doctor::examine);
    blueprint.reactions().forEach(doctor::examine);
    blueprint.home().ifPresent(doctor::examine);
    doctor.all.addAll(StartPreview.diagnose(blueprint));
    return doctor.all;
  }

  /** What is wrong with one reaction and its target. */
  static List<Diagnosis> examineReaction(Blueprint blueprint, String id) {
    Doctor doctor = new Doctor(blueprint);
    for (Blueprint.Follower follower : blueprint.reactions()) {
      if (follower.subscription().id().equals(id)) {
        follower
            .subscription()
            .feeds()
            .forEach(feed -> doctor.shapes.put(feed, Rehearsal.shapes(blueprint, feed)));
        doctor.examine(follower);
      }
    }
    return doctor.all.stream().filter(found -> found.level != Level.OK).toList();
  }

  private void examine(Shelf.Home home) {
    try (Shelf shelf = new Shelf(home)) {
      for (Fault doubt : new Strays(blueprint, shelf).doubts()) {
        all.add(
            new Diagnosis("stored definitions", Level.WARNING, doubt.problem(), doubt.remedy()));
      }
    } catch (Fault unreachable) {
      // The sources that keep their state there have said so.
    }
  }

  private void examine(Blueprint.Origin origin) {
    // Readers share their server with each other, and often with the state.
    Set<Finding> findings = new LinkedHashSet<>();
    SharedSource shared = origin.shared();
    if (shared != null) {
      shared.diagnose().forEach(fault -> findings.add(Finding.error(fault)));
    }
    for (Tap tap : Tap.of(blueprint, null)) {
      if (tap.source().equals(origin.id()) && !tap.state().isNowhere()) {
        examine(tap, findings);
      }
    }
    report("source " + origin.id(), findings);
  }

  private void examine(Tap tap, Set<Finding> findings) {
    Bookmark saved = null;
    try {
      Rights.require(tap.state().connection());
      saved = tap.bookmark();
    } catch (Fault fault) {
      findings.add(Finding.error(fault));
    }
    if (tap.origin().settings() instanceof PollSettings poll) {
      attempt(findings, poll::requirePollable);
    }
    if (tap.hasSlot()) {
      findings.addAll(inspection(tap).diagnose(saved));
      if (tap.isOwn()) {
        attempt(findings, () -> shapes.put(tap.source(), tap.unrenamedInspection().tables()));
      }
    }
  }

  private static Inspection inspection(Tap tap) {
    try {
      return tap.inspection();
    } catch (Fault stateIsUnreachable) {
      return tap.unrenamedInspection();
    }
  }

  private void examine(QuerySettings query) {
    String subject = "query " + query.id();
    if (shapes.keySet().containsAll(query.sourceIds())) {
      Set<Finding> findings = new LinkedHashSet<>();
      attempt(
          findings,
          () -> shapes.put(query.id(), List.of(Plans.compile(query, blueprint).result())));
      report(subject, findings);
    } else {
      all.add(
          new Diagnosis(subject, Level.WARNING, "It is checked once its tables are found.", ""));
    }
  }

  private void examine(Blueprint.Follower follower) {
    Set<Finding> findings = new LinkedHashSet<>();
    Reaction reaction = follower.reaction();
    for (String feed : follower.subscription().feeds()) {
      attempt(
          findings,
          () -> Plans.check(reaction, feed, shapes.getOrDefault(feed, List.of()), blueprint));
    }
    attempt(findings, () -> reaction.diagnose().forEach(each -> findings.add(Finding.error(each))));
    attempt(findings, () -> requireAnotherPlace(follower));
    report("reaction " + follower.subscription().id(), findings);
  }

  /** The reaction finds this out too, but only once it has a row to write. */
  private void requireAnotherPlace(Blueprint.Follower follower) {
    if (!(follower.settings() instanceof TableSettings copy)
        || copy.table() != null
        || copy.from() != null) {
      return;
    }
    for (Blueprint.Origin origin : blueprint.sources()) {
      if (follower.subscription().sources().contains(origin.id())
          && String.valueOf(origin.database()).equals(copy.connection().toString())
          && shapes.getOrDefault(origin.id(), List.of()).stream()
              .anyMatch(table -> copy.schema() == null || copy.schema().equals(table.schema()))) {
        throw new Fault(
            Fault.Kind.CONFIG,
            "Its copies would be the very tables that the source %s reads.".formatted(origin.id()),
            "Name another database or schema.");
      }
    }
  }

  private static void attempt(Set<Finding> findings, Runnable check) {
    try {
      check.run();
    } catch (Fault fault) {
      findings.add(Finding.error(fault));
    }
  }

  private void report(String subject, Set<Finding> findings) {
    if (findings.stream().noneMatch(Finding::fatal)) {
      all.add(new Diagnosis(subject, Level.OK, "", ""));
    }
    for (Finding finding : findings) {
      Level level = finding.fatal() ? Level.ERROR : Level.WARNING;
      all.add(new Diagnosis(subject, level, finding.problem(), finding.remedy()));
    }
  }
}
