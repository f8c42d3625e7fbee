package dev.federation.cli;

import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.federation.cli");

    @Test
    void eachLayerUsesOnlyThoseBelowIt() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .ensureAllClassesAreContainedInArchitecture()
                .layer("entry point")
                .definedBy("dev.federation.cli")
                .layer("command groups")
                .definedBy("..cli.command.*")
                .layer("command")
                .definedBy("..cli.command")
                .layer("connection")
                .definedBy("..cli.connection")
                .layer("output")
                .definedBy("..cli.output")
                .whereLayer("command groups")
                .mayOnlyAccessLayers("command", "connection", "output")
                .whereLayer("command")
                .mayOnlyAccessLayers("connection", "output")
                .whereLayer("connection")
                .mayOnlyAccessLayers("output")
                .whereLayer("output")
                .mayNotAccessAnyLayer()
                .check(CLASSES);
    }

    @Test
    void noGroupOfCommandsUsesAnother() {
        slices().matching("dev.federation.cli.command.(*)")
                .should()
                .notDependOnEachOther()
                .check(CLASSES);
    }
}
