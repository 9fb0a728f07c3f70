package io.pgreflex;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the directions that docs/architecture.md describes. */
class ArchitectureTest {
  private static final JavaClasses SOURCE = new ClassFileImporter().importPath("target/classes");
  private static final String MODEL = "api fault value event";

  @ParameterizedTest
  @CsvSource({
    "fault, ''",
    "value, api fault",
    "event, api fault value",
    "config, " + MODEL,
    "postgres, " + MODEL,
    "template, " + MODEL,
    "query, " + MODEL,
    "store, postgres " + MODEL,
    "pipeline, query store " + MODEL,
    "kafka, fault",
    "source, postgres format kafka pipeline " + MODEL,
    "format, " + MODEL,
    "reaction, postgres template format kafka pipeline " + MODEL,
    "host, config postgres template query store pipeline source reaction " + MODEL,
    "web, host " + MODEL,
    "cli, host " + MODEL
  })
  void aPackageImportsOnlyThoseBelowIt(String name, String below) {
    String[] allowed =
        Stream.of((name + " " + below).split(" "))
            .map(each -> "io.pgreflex." + each + "..")
            .toArray(String[]::new);
    classes()
        .that()
        .resideInAPackage(allowed[0])
        .should()
        .onlyDependOnClassesThat(
            resideInAnyPackage(allowed).or(resideOutsideOfPackages("io.pgreflex..")))
        .allowEmptyShould(true)
        .check(SOURCE);
  }

  @Test
  void theApiNeedsOnlyTheJdk() {
    classes()
        .that()
        .resideInAPackage("io.pgreflex.api..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage("io.pgreflex.api..", "java..", "org.jspecify..")
        .check(SOURCE);
  }

  @Test
  void kindsKnowNothingOfEachOther() {
    for (String kinds : List.of("io.pgreflex.source.(*)..", "io.pgreflex.reaction.(*)..")) {
      slices().matching(kinds).should().notDependOnEachOther().allowEmptyShould(true).check(SOURCE);
    }
  }

  @Test
  void theContainerStaysAtTheEdge() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.pgreflex.host..", "io.pgreflex.web..", "io.pgreflex.cli..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("jakarta.inject..", "jakarta.enterprise..", "io.quarkus.arc..")
        .check(SOURCE);
  }

  @Test
  void faultToleranceIsUsedThroughItsPublicApi() {
    noClasses()
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("io.smallrye.faulttolerance..")
                .and(
                    resideOutsideOfPackages(
                        "io.smallrye.faulttolerance.api..",
                        "io.smallrye.faulttolerance.standalone")))
        .check(SOURCE);
  }

  @Test
  void oneFileUsesTheInternalsOfVertx() {
    noClasses()
        .that()
        .doNotHaveSimpleName("Takeover")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.vertx..impl..")
        .check(SOURCE);
  }
}
