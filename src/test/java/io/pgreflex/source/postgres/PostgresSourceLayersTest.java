package io.pgreflex.source.postgres;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class PostgresSourceLayersTest {
  private static final String PARENT = PostgresSource.class.getPackageName();
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("/test-classes/"))
          .importPackages(PARENT);

  @Test
  void theSubpackagesFormNoCycle() {
    slices().matching(PARENT + ".(*)..").should().beFreeOfCycles().check(SOURCE);
  }

  @Test
  void noSubpackageDependsOnItsParent() {
    noClasses()
        .that()
        .resideOutsideOfPackage(PARENT)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(PARENT)
        .check(SOURCE);
  }
}
