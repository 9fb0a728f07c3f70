package io.pgreflex;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the directions that docs/architecture.md describes. */
class ArchitectureTest {
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(place -> !place.contains("test-classes"))
          .importPackages("io.pgreflex");
  private static final String MODEL = "api fault value event trace";

  @ParameterizedTest
  @CsvSource({
    "fault, ''",
    "value, api fault",
    "event, api fault value",
    "trace, api fault value event",
    "yaml, " + MODEL,
    "postgres, " + MODEL,
    "template, " + MODEL,
    "query, " + MODEL,
    "store, postgres " + MODEL,
    "pipeline, postgres query store " + MODEL,
    "kafka, fault",
    "source, postgres format kafka pipeline " + MODEL,
    "format, " + MODEL,
    "reaction, testing postgres template format kafka pipeline " + MODEL,
    "host, yaml postgres template query store pipeline source reaction " + MODEL,
    "quarkus, testing postgres host pipeline reaction source " + MODEL,
    "web, quarkus host pipeline " + MODEL,
    "cli, web quarkus host pipeline " + MODEL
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
        .resideInAnyPackage("io.pgreflex.api..", "io.pgreflex.testing..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "io.pgreflex.api..", "io.pgreflex.testing..", "java..", "org.jspecify..")
        .check(SOURCE);
  }

  @Test
  void noClassNameIsUsedTwice() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("src"))) {
      assertThat(
              files
                  .filter(file -> !file.toString().contains("target"))
                  .map(file -> file.getFileName().toString())
                  .filter(name -> name.matches("\\w+\\.java")))
          .doesNotHaveDuplicates();
    }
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
        .resideOutsideOfPackages("io.pgreflex.quarkus..", "io.pgreflex.web..", "io.pgreflex.cli..")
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
        .doNotHaveSimpleName("VertxLogin")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.vertx..impl..")
        .check(SOURCE);
  }
}
