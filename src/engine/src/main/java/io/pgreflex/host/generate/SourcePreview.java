package io.pgreflex.host.generate;

import io.pgreflex.fault.Diagnosis;
import io.pgreflex.fault.Finding;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.source.postgres.PostgresSource;
import io.pgreflex.source.postgres.PostgresSourceSettings;
import java.nio.file.Path;
import java.util.List;

/**
 * The result of checking a source of kind postgres, or its reaction, before it is created.
 *
 * @param script as {@code pgreflex generate} would write it; empty if there is an error or no table
 */
public record SourcePreview(List<Diagnosis> findings, String script) {
  public static SourcePreview of(HostConfig.ConfiguredSource source) {
    var settings = (PostgresSourceSettings) source.settings();
    List<Finding> found = new PostgresSource(settings, source.id()).diagnose(null);
    List<DescribedTable> tables =
        found.stream().anyMatch(Finding::fatal)
            ? List.of()
            : DescribedTable.allOf(source.id(), settings);
    GeneratedFile generated = new TypeScriptFile(Path.of(source.id() + ".ts"));
    return new SourcePreview(
        found.stream().map(SourcePreview::diagnosis).toList(),
        tables.isEmpty() ? "" : generated.render(tables));
  }

  public boolean isSound() {
    return findings.stream().noneMatch(finding -> finding.level() == Diagnosis.Level.ERROR);
  }

  private static Diagnosis diagnosis(Finding finding) {
    Diagnosis.Level level = finding.fatal() ? Diagnosis.Level.ERROR : Diagnosis.Level.WARNING;
    return new Diagnosis("", level, finding.problem(), finding.remedy());
  }
}
