package io.pgreflex.host;

import io.pgreflex.event.Bookmark;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.SharedSource;
import io.pgreflex.source.postgres.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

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

  private Doctor() {}

  /** At least one entry for each source and reaction. */
  public static List<Diagnosis> examine(Blueprint blueprint) {
    List<Diagnosis> all = new ArrayList<>();
    List<Tap> taps = Tap.of(blueprint, null);
    for (Blueprint.Origin origin : blueprint.sources()) {
      SharedSource shared = origin.shared();
      Stream<Finding> outside =
          shared == null ? Stream.of() : shared.diagnose().stream().map(Finding::error);
      Stream<Finding> findings =
          taps.stream().filter(tap -> tap.source().equals(origin.id())).flatMap(Doctor::examine);
      // Readers share their server with each other, and often with the state.
      report(all, "source " + origin.id(), Stream.concat(outside, findings).distinct().toList());
    }
    for (Blueprint.Follower follower : blueprint.reactions()) {
      report(all, "reaction " + follower.subscription().id(), examine(follower.reaction()));
    }
    return all;
  }

  private static Stream<Finding> examine(Tap tap) {
    try {
      Bookmark saved = tap.bookmark();
      return tap.hasSlot() ? tap.inspection().diagnose(saved).stream() : Stream.of();
    } catch (Fault unreadable) {
      return Stream.concat(
          Stream.of(Finding.error(unreadable)),
          tap.hasSlot() ? tap.inspection().diagnose(null).stream() : Stream.of());
    }
  }

  private static List<Finding> examine(Reaction reaction) {
    try {
      return reaction.diagnose().stream().map(Finding::error).toList();
    } catch (Fault fault) {
      return List.of(Finding.error(fault));
    }
  }

  private static void report(List<Diagnosis> all, String subject, List<Finding> findings) {
    if (findings.stream().noneMatch(Finding::fatal)) {
      all.add(new Diagnosis(subject, Level.OK, "", ""));
    }
    for (Finding finding : findings) {
      Level level = finding.fatal() ? Level.ERROR : Level.WARNING;
      all.add(new Diagnosis(subject, level, finding.problem(), finding.remedy()));
    }
  }
}
