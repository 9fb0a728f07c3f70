package io.pgreflex.host.admin;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Diagnosis;
import io.pgreflex.fault.Diagnosis.Level;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.Finding;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.QueryPlans;
import io.pgreflex.host.config.SourceReader;
import io.pgreflex.host.definition.DefinitionCheck;
import io.pgreflex.host.definition.EffectiveConfig;
import io.pgreflex.host.run.StartPreview;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.Source;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.store.StorePrivileges;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Checks every entry of a config against its database or target. It changes nothing. */
final class Doctor {

  private final HostConfig config;
  private final List<Diagnosis> all = new ArrayList<>();
  // The relations that each source and query emits, by its id, where that could be read.
  private final Map<String, List<Relation>> shapes = new HashMap<>();

  private Doctor(HostConfig config) {
    this.config = config;
  }

  /** At least one entry for each source, query and reaction. */
  static List<Diagnosis> examine(EffectiveConfig effective) {
    HostConfig config = effective.merged();
    Doctor doctor = new Doctor(config);
    config.sources().forEach(doctor::examine);
    config.queries().forEach(doctor::examine);
    config.reactions().forEach(doctor::examine);

    doctor.all.addAll(new StartPreview(effective).diagnose());
    return doctor.all;
  }

  /** The problems of one reaction and its target. */
  static List<Diagnosis> examineReaction(HostConfig config, String id) {
    Doctor doctor = new Doctor(config);
    for (HostConfig.ConfiguredReaction follower : config.reactions()) {
      if (follower.options().id().equals(id)) {
        follower
            .options()
            .feeds()
            .forEach(feed -> doctor.shapes.put(feed, DefinitionCheck.shapes(config, feed)));
        doctor.examine(follower);
      }
    }
    return doctor.all.stream().filter(found -> found.level() != Level.OK).toList();
  }

  private void examine(HostConfig.ConfiguredSource origin) {
    // Readers share their server with each other, and often with the state.
    Set<Finding> findings = new LinkedHashSet<>();

    for (SourceReader reader : SourceReader.of(config, null)) {
      if (reader.source().equals(origin.id())) {
        examine(reader, findings);
      }
    }
    report("source " + origin.id(), findings);
  }

  private void examine(SourceReader reader, Set<Finding> findings) {
    Bookmark saved = null;
    try {
      Stream.ofNullable(reader.state().database()).forEach(StorePrivileges::require);
      saved = reader.bookmark();
    } catch (Fault fault) {
      findings.add(Finding.error(fault));
    }
    Bookmark bookmark = saved;
    attempt(findings, () -> findings.addAll(sourceOf(reader).diagnose(bookmark)));
    if (reader.isOwn()) {
      attempt(
          findings,
          () -> shapes.put(reader.source(), reader.origin().source().describe().shapes()));
    }
  }

  private static Source sourceOf(SourceReader reader) {
    try {
      return reader.reader().source();
    } catch (Fault stateIsUnreachable) {
      return reader.origin().source();
    }
  }

  private void examine(QuerySettings query) {
    String subject = "query " + query.id();
    if (shapes.keySet().containsAll(query.sourceIds())) {
      Set<Finding> findings = new LinkedHashSet<>();
      attempt(
          findings,
          () -> shapes.put(query.id(), List.of(QueryPlans.compile(query, config).result())));
      report(subject, findings);
    } else {
      all.add(
          new Diagnosis(subject, Level.WARNING, "It is checked once its tables are found.", ""));
    }
  }

  private void examine(HostConfig.ConfiguredReaction follower) {
    Set<Finding> findings = new LinkedHashSet<>();
    Reaction reaction = follower.reaction();
    for (String feed : follower.options().feeds()) {
      attempt(
          findings,
          () -> QueryPlans.check(reaction, feed, shapes.getOrDefault(feed, List.of()), config));
    }
    attempt(findings, () -> reaction.diagnose().forEach(each -> findings.add(Finding.error(each))));
    for (HostConfig.ConfiguredSource source : config.sources()) {
      if (follower.options().sources().contains(source.id())) {
        List<Relation> tables = shapes.getOrDefault(source.id(), List.of());
        attempt(
            findings,
            () -> follower.settings().diagnoseSource(source.id(), source.settings(), tables));
      }
    }
    report("reaction " + follower.options().id(), findings);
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
