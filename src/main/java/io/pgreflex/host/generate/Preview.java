package io.pgreflex.host.generate;

import io.pgreflex.host.Blueprint;
import io.pgreflex.host.Doctor;
import io.pgreflex.source.postgres.Finding;
import io.pgreflex.source.postgres.Inspection;
import io.pgreflex.source.postgres.PostgresSourceSettings;
import java.nio.file.Path;
import java.util.List;

/**
 * What would come of a source of kind postgres that is not yet created.
 *
 * @param script as {@code pgreflex generate} would write it; empty if there is an error or no table
 */
public record Preview(List<Doctor.Diagnosis> findings, String script) {
  public static Preview of(Blueprint.Origin source) {
    var settings = (PostgresSourceSettings) source.settings();
    List<Finding> found = new Inspection(settings, source.id()).diagnose(null);
    List<Table> tables =
        found.stream().anyMatch(Finding::fatal) ? List.of() : Table.allOf(source.id(), settings);
    Language language = new TypeScript(Path.of(source.id() + ".ts"));
    return new Preview(
        found.stream().map(Preview::diagnosis).toList(),
        tables.isEmpty() ? "" : Generator.render(language.template(), language.data(tables)));
  }

  public boolean isSound() {
    return findings.stream().noneMatch(finding -> finding.level() == Doctor.Level.ERROR);
  }

  private static Doctor.Diagnosis diagnosis(Finding finding) {
    Doctor.Level level = finding.fatal() ? Doctor.Level.ERROR : Doctor.Level.WARNING;
    return new Doctor.Diagnosis("", level, finding.problem(), finding.remedy());
  }
}
