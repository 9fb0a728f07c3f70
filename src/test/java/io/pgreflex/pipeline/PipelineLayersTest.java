package io.pgreflex.pipeline;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class PipelineLayersTest {
  /** The parent is left out: it holds the shared types, and its status uses a counter of watch. */
  @Test
  void theSubpackagesFormNoCycle() {
    JavaClasses classes =
        new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes/"))
            .importPackages("io.pgreflex.pipeline");
    slices().matching("io.pgreflex.pipeline.(*)..").should().beFreeOfCycles().check(classes);
  }
}
