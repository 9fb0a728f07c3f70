package io.pgreflex.host;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnitAccess;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.pgreflex.store.DefinitionStore;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the direction among the packages of {@code host}, and the facade in front of them. */
class HostArchitectureTest {
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("test-classes"))
          .importPackages("io.pgreflex.host", "io.pgreflex.cli", "io.pgreflex.web");

  @ParameterizedTest
  @CsvSource({
    "config, ''",
    "monitor, config",
    "generate, config",
    "definition, config",
    "orphan, config definition",
    "run, config definition orphan monitor",
    "admin, config definition orphan monitor generate run"
  })
  void aPackageUsesOnlyThoseBelowIt(String name, String below) {
    String[] allowed =
        Stream.of((name + " " + below).split(" "))
            .map(each -> "io.pgreflex.host." + each)
            .toArray(String[]::new);
    noClasses()
        .that()
        .resideInAPackage(allowed[0])
        .should()
        .dependOnClassesThat(
            resideInAPackage("io.pgreflex.host..").and(resideOutsideOfPackages(allowed)))
        .check(SOURCE);
  }

  @Test
  void readingAConfigKnowsNothingOfStoredDefinitions() {
    noClasses()
        .that()
        .resideInAPackage("io.pgreflex.host.config")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(DefinitionStore.class)
        .check(SOURCE);
  }

  /** An object that cannot be constructed or had from a static method must have come from Admin. */
  @Test
  void theCommandsTheApiAndTheConsoleGoThroughTheFacade() {
    // Besides the facade: its arguments, and the description of a config's keys.
    Set<String> allowed =
        Set.of("Admin", "Confirmation", "Definition", "HostConfig", "Kinds", "ConfigSchema");
    List<JavaCodeUnitAccess<?>> accesses =
        SOURCE.that(resideOutsideOfPackages("io.pgreflex.host..")).stream()
            .flatMap(type -> type.getCodeUnitAccessesFromSelf().stream())
            .filter(
                access -> access.getTargetOwner().getPackageName().startsWith("io.pgreflex.host."))
            .filter(HostArchitectureTest::needsNoInstance)
            .filter(access -> !access.getTargetOwner().isEnum())
            .filter(
                access ->
                    !(access.getTargetOwner().isRecord() && access.getName().equals("<init>")))
            .toList();
    assertThat(accesses)
        .isNotEmpty()
        .filteredOn(access -> !allowed.contains(access.getTargetOwner().getSimpleName()))
        .isEmpty();
  }

  private static boolean needsNoInstance(JavaCodeUnitAccess<?> access) {
    return access
        .getTarget()
        .resolveMember()
        .filter(code -> code.isConstructor() || code.getModifiers().contains(JavaModifier.STATIC))
        .isPresent();
  }
}
