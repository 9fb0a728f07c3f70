package io.pgreflex.postgres;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresLayersTest {
  /** Each package is a slice, so a cycle with a parent counts too. */
  @ParameterizedTest
  @ValueSource(strings = {"io.pgreflex.postgres", "io.pgreflex.source.postgres"})
  void aPackageAndItsSubpackagesFormNoCycle(String parent) {
    JavaClasses classes =
        new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes/"))
            .importPackages(parent);
    slices().matching("io.pgreflex.(**)").should().beFreeOfCycles().check(classes);
  }
}
