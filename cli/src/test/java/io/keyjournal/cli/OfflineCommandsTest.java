package io.keyjournal.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class OfflineCommandsTest {
  @Test
  void onlyWhatStartsANodeDependsOnTheServer() {
    noClasses()
        .that()
        .haveNameNotMatching(
            ".*\\.(demo\\..*|UpCommand|ServeCommand|NodeAction|FullDiskLog|ClassArchiveTraining)")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.keyjournal.server..")
        .check(
            new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("io.keyjournal.cli"));
  }
}
