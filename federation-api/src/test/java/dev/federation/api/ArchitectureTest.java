package dev.federation.api;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.federation.api");

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.federation.api.(*)..").should().beFreeOfCycles().check(CLASSES);
        slices().matching("dev.federation.api.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    /** {@code facts} and {@code label} are outside the folder {@code model}, because the public API names them. */
    @Test
    void eachLayerUsesOnlyThoseBelowIt() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .ensureAllClassesAreContainedInArchitecture()
                .layer("client")
                .definedBy("..api.client")
                .layer("manifest")
                .definedBy("..api.manifest..")
                .layer("rest")
                .definedBy("..api.rest")
                .layer("wire")
                .definedBy("..api.wire")
                .layer("model")
                .definedBy("..api.model..", "..api.facts", "..api.label")
                .layer("base")
                .definedBy("..api.json", "..api.text", "..api.net")
                .whereLayer("client")
                .mayNotBeAccessedByAnyLayer()
                .whereLayer("manifest")
                .mayOnlyAccessLayers("rest", "model", "base")
                .whereLayer("rest")
                .mayOnlyAccessLayers("wire", "model", "base")
                .whereLayer("wire")
                .mayOnlyAccessLayers("model", "base")
                .whereLayer("model")
                .mayOnlyAccessLayers("base")
                .whereLayer("base")
                .mayNotAccessAnyLayer()
                .check(CLASSES);
    }

    @Test
    void eachStageOfReadingAManifestUsesOnlyEarlierStages() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("entry points")
                .definedBy("..api.manifest")
                .layer("overrides")
                .definedBy("..api.manifest.overrides")
                .layer("validate")
                .definedBy("..api.manifest.validate")
                .layer("export")
                .definedBy("..api.manifest.export")
                .layer("parse")
                .definedBy("..api.manifest.parse")
                .whereLayer("overrides")
                .mayOnlyAccessLayers("validate", "parse")
                .whereLayer("validate")
                .mayOnlyAccessLayers("parse")
                .whereLayer("export")
                .mayOnlyAccessLayers("parse")
                .whereLayer("parse")
                .mayNotAccessAnyLayer()
                .check(CLASSES);
    }

    @Test
    void onlyTheParserKnowsYaml() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..api.manifest.parse")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.yaml..")
                .check(CLASSES);
    }
}
