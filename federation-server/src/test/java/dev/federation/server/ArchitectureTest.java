package dev.federation.server;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Random;
import java.util.UUID;

@AnalyzeClasses(packages = "dev.federation.server", importOptions = ImportOption.DoNotIncludeTests.class)
class ArchitectureTest {
    private static final String SCHEDULING = "dev.federation.server.core.scheduling..";
    private static final String LIFECYCLE = "dev.federation.server.core.workload..";
    private static final String CORE = "dev.federation.server.core..";

    @ArchTest
    static final ArchRule NO_PACKAGE_CYCLES =
            slices().matching("dev.federation.server.(**)").should().beFreeOfCycles();

    @ArchTest
    static final ArchRule THE_CORE_IMPORTS_ONLY_FACTS_AND_COLLECTIONS = classes()
            .that()
            .resideInAPackage(CORE)
            .should()
            .onlyDependOnClassesThat()
            .resideInAnyPackage(
                    CORE,
                    "dev.federation.api.facts",
                    "dev.federation.api.label",
                    "dev.federation.api.placement",
                    "dev.federation.api.policy",
                    "dev.federation.api.rest",
                    "dev.federation.api.text",
                    "dev.federation.api.wire",
                    "java.lang..",
                    "java.time..",
                    "java.util",
                    "java.util.function",
                    "java.util.stream",
                    "java.util.regex",
                    "org.jspecify..",
                    "com.github.benmanes.caffeine.cache",
                    "tools.jackson.databind.node",
                    "");

    @ArchTest
    static final ArchRule SCHEDULING_KNOWS_NOTHING_OF_WHAT_USES_IT = noClasses()
            .that()
            .resideInAPackage(SCHEDULING)
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(LIFECYCLE, "dev.federation.api.wire", "tools.jackson..");

    @ArchTest
    static final ArchRule THE_CORE_IS_HANDED_ITS_TIME_AND_IDS = noClasses()
            .that()
            .resideInAPackage(CORE)
            .should()
            .callMethod(Instant.class, "now")
            .orShould()
            .callMethod(InstantSource.class, "system")
            .orShould()
            .callMethod(UUID.class, "randomUUID")
            .orShould()
            .dependOnClassesThat()
            .belongToAnyOf(System.class, Thread.class, Clock.class, Random.class);
}
