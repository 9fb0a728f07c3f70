package io.pgreflex.host.admin;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Diagnosis;
import io.pgreflex.fault.Diagnosis.Level;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.Finding;
import io.pgreflex.host.config.ConfiguredReader;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.HostConfig.ConfiguredReaction;
import io.pgreflex.host.config.HostConfig.ConfiguredSource;
import io.pgreflex.host.config.QueryPlans;
import io.pgreflex.host.definition.EffectiveConfig;
import io.pgreflex.host.run.StartPreview;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceTables;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.store.StorePrivileges;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks every entry of a config against its database or target. It changes nothing. */
final class Doctor {
  private final HostConfig config;
  private final List<Diagnosis> report = new ArrayList<>();
  // Those of the entry at hand. A set, since several checks can meet the same fault.
  private final Set<Finding> findings = new LinkedHashSet<>();
  // The relations that each source and query emits, by its id, where that could be read.
  private final Map<String, List<Relation>> shapes = new HashMap<>();

  private final Map<String, SourceTables> described = new HashMap<>();

  private Doctor(HostConfig config) {
    this.config = config;
  }

  /** At least one diagnosis for each source, query and reaction. */
  static List<Diagnosis> examine(EffectiveConfig config) {
    Doctor doctor = new Doctor(config.merged());
    config.merged().sources().forEach(doctor::examine);
    config.merged().queries().forEach(doctor::examine);
    config.merged().reactions().forEach(doctor::examine);
    doctor.report.addAll(new StartPreview(config).diagnose());
    return doctor.report;
  }

  /** The problems of one reaction and its target. */
  static List<Diagnosis> examineReaction(HostConfig config, String id) {
    Doctor doctor = new Doctor(config);
    ConfiguredReaction reaction = config.reaction(id).orElse(null);
    if (reaction != null) {
      for (String feed : reaction.options().feeds()) {
        doctor.shapes.put(feed, QueryPlans.shapes(config, feed));
      }
      doctor.examine(reaction);
    }
    return doctor.report.stream().filter(found -> found.level() != Level.OK).toList();
  }

  private void examine(ConfiguredSource source) {
    ConfiguredReader reader = ConfiguredReader.of(config, source.id()).get(0);
    Bookmark saved = savedBookmark(reader);
    attempt(() -> findings.addAll(sourceOf(reader).diagnose(saved)));
    attempt(
        () -> {
          described.put(source.id(), source.source().describe());
          shapes.put(source.id(), requireNonNull(described.get(source.id())).shapes());
        });
    finish("source " + source.id());
  }

  private @Nullable Bookmark savedBookmark(ConfiguredReader reader) {
    try {
      Stream.ofNullable(reader.state().database()).forEach(StorePrivileges::require);
      return reader.bookmark();
    } catch (Fault fault) {
      findings.add(Finding.error(fault));
      return null;
    }
  }

  private static Source sourceOf(ConfiguredReader reader) {
    try {
      return reader.reader().source();
    } catch (Fault stateIsUnreachable) {
      return reader.origin().source();
    }
  }

  private void examine(QuerySettings query) {
    String subject = "query " + query.id();
    if (shapes.keySet().containsAll(query.sourceIds())) {
      attempt(() -> shapes.put(query.id(), QueryPlans.shapes(config, query.id())));
      attempt(() -> QueryPlans.requireReadable(query, config));
      finish(subject);
    } else {
      report.add(
          new Diagnosis(subject, Level.WARNING, "It is checked once its tables are found.", ""));
    }
  }

  private void examine(ConfiguredReaction configured) {
    Reaction reaction = configured.reaction();
    for (String feed : configured.options().feeds()) {
      attempt(() -> QueryPlans.check(reaction, feed, shapes.getOrDefault(feed, List.of()), config));
    }
    attempt(() -> reaction.diagnose().forEach(fault -> findings.add(Finding.error(fault))));
    attempt(() -> reaction.risks().forEach(fault -> findings.add(Finding.warning(fault))));
    for (ConfiguredSource source : config.sources()) {
      if (configured.options().sources().contains(source.id())) {
        findings.addAll(reaction.examine(described.getOrDefault(source.id(), SourceTables.NONE)));
        List<Relation> tables = shapes.getOrDefault(source.id(), List.of());
        attempt(() -> configured.settings().diagnoseSource(source.id(), source.settings(), tables));
      }
    }
    finish("reaction " + configured.options().id());
  }

  private void attempt(Runnable check) {
    try {
      check.run();
    } catch (Fault fault) {
      findings.add(Finding.error(fault));
    }
  }

  /** Moves the findings to the report. */
  private void finish(String subject) {
    if (findings.stream().noneMatch(Finding::fatal)) {
      report.add(new Diagnosis(subject, Level.OK, "", ""));
    }
    for (Finding finding : findings) {
      Level level = finding.fatal() ? Level.ERROR : Level.WARNING;
      report.add(new Diagnosis(subject, level, finding.problem(), finding.remedy()));
    }
    findings.clear();
  }
}
