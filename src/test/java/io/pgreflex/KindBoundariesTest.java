package io.pgreflex;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** A kind is a plug-in: code outside its package knows it only by the contracts in pipeline. */
class KindBoundariesTest {
  private static final Pattern KIND =
      Pattern.compile("io\\.pgreflex\\.(source|reaction)\\.[a-z]+(?=\\.)");

  /** For the start of a class's name, the starts of the names that it may use. */
  private static final Map<String, List<String>> EXCEPTIONS =
      Map.of(
          // A workflow is made of other kinds: its trigger is a source, and its steps call code.
          "host.config.Workflow",
          List.of(
              "reaction.workflow.",
              "reaction.handler.HandlerSettings",
              "reaction.script.ScriptSettings",
              "source.csv.CsvSettings",
              "source.notify.NotifySettings",
              "source.poll.PollSettings",
              "source.timer.CronSettings",
              "source.timer.TimerSettings"),
          // A user's kind runs as a handler does.
          "host.config.KnownKind",
          List.of("reaction.handler.CustomSettings"),
          // The commands slot and publication exist only for the source postgres.
          "host.admin.ReplicationAdmin",
          List.of("source.postgres."),
          // The command generate and the form's survey write code for tables and for their
          // triggers.
          "host.generate.",
          List.of(
              "source.postgres.", "source.notify.NotifySettings", "reaction.script.ScriptValues"),
          // An orphan's settings have left the config, and its saved state does not name its kind.
          "host.orphan.OrphanedSource",
          List.of("source.postgres.PostgresSourceSettings", "source.outbox.OutboxSettings"),
          // Annotated methods are handlers that need no entry in the config.
          "host.config.MethodEntries",
          List.of("reaction.handler.OnChangeMethod"),
          "host.run.MethodCheck",
          List.of("reaction.handler.OnChangeMethod"),
          // The extension has the halves of these kinds that are beans.
          "quarkus.",
          List.of("reaction.channel.ChannelRegistry", "reaction.handler."));

  @Test
  void nothingOutsideAKindDependsOnIt() {
    JavaClasses source =
        new ClassFileImporter()
            .withImportOption(place -> !place.contains("test-classes"))
            .importPackages("io.pgreflex");
    List<Dependency> crossings =
        source.stream()
            .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
            .filter(KindBoundariesTest::entersAKind)
            .toList();
    assertThat(crossings).isNotEmpty();
    assertThat(
            crossings.stream().filter(each -> !isException(each)).map(Dependency::getDescription))
        .isEmpty();
  }

  private static boolean entersAKind(Dependency dependency) {
    Matcher kind = KIND.matcher(dependency.getTargetClass().getName());
    return kind.lookingAt()
        && !dependency.getOriginClass().getName().startsWith(kind.group() + ".");
  }

  private static boolean isException(Dependency dependency) {
    return EXCEPTIONS.entrySet().stream()
        .filter(exception -> startsWith(dependency.getOriginClass(), exception.getKey()))
        .flatMap(exception -> exception.getValue().stream())
        .anyMatch(allowed -> startsWith(dependency.getTargetClass(), allowed));
  }

  private static boolean startsWith(JavaClass type, String start) {
    return type.getName().startsWith("io.pgreflex." + start);
  }
}
