package dev.federation.server;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.http.access.TokenService;
import dev.federation.server.http.audit.AuditTrail;
import java.time.Clock;
import java.util.Random;
import java.util.Set;

@AnalyzeClasses(packages = "dev.federation.server", importOptions = ImportOption.DoNotIncludeTests.class)
class ArchitectureTest {
    private static final String SCHEDULING = "dev.federation.server.core.scheduling..";
    private static final String LIFECYCLE = "dev.federation.server.core.workload..";
    private static final String CORE = "dev.federation.server.core..";
    private static final String OPS = "dev.federation.server.ops..";
    private static final String STORE = "dev.federation.server.store..";
    private static final String HTTP = "dev.federation.server.http..";
    private static final String RUNTIME = "dev.federation.server.runtime..";
    private static final String LEASE = "dev.federation.server.runtime.lease";
    private static final String FEATURE = "dev.federation.server.feature..";
    private static final String MAIN = "dev.federation.server";

    @ArchTest
    static final ArchRule EVERY_CLASS_IS_IN_A_LAYER =
            classes().should().resideInAnyPackage(MAIN, CORE, OPS, STORE, HTTP, RUNTIME, FEATURE);

    @ArchTest
    static final ArchRule CORE_USES_NO_OTHER_LAYER = usesOnly(CORE);

    @ArchTest
    static final ArchRule OPS_USES_NO_OTHER_LAYER = usesOnly(OPS);

    @ArchTest
    static final ArchRule STORE_USES_CORE_AND_OPS = usesOnly(STORE, CORE, OPS);

    @ArchTest
    static final ArchRule HTTP_USES_THE_LAYERS_BELOW_IT = usesOnly(HTTP, CORE, OPS, STORE, LEASE);

    /** The one exception to the order of the layers: a standby must not write tokens or delete audit entries. */
    @ArchTest
    static final ArchRule IN_HTTP_ONLY_TOKENS_AND_AUDIT_USE_THE_LEASE = noClasses()
            .that()
            .resideInAPackage(HTTP)
            .and()
            .doNotBelongToAnyOf(TokenService.class, AuditTrail.class)
            .should()
            .dependOnClassesThat()
            .resideInAPackage(LEASE);

    @ArchTest
    static final ArchRule RUNTIME_USES_THE_LAYERS_BELOW_IT = usesOnly(RUNTIME, CORE, OPS, STORE, HTTP);

    @ArchTest
    static final ArchRule FEATURES_USE_THE_LAYERS_BELOW_THEM = usesOnly(FEATURE, CORE, OPS, STORE, HTTP, RUNTIME);

    @ArchTest
    static final ArchRule THE_ENTRY_POINT_USES_OPS_AND_STORE = usesOnly(MAIN, OPS, STORE);

    @ArchTest
    static final ArchRule HTTP_KNOWS_ONLY_WORKLOAD_KEYS_OF_THE_CORE = noClasses()
            .that()
            .resideInAPackage(HTTP)
            .should()
            .dependOnClassesThat(resideInAPackage(CORE).and(not(equivalentTo(WorkloadKey.class))));

    @ArchTest
    static final ArchRule NO_CYCLES_BETWEEN_FEATURES =
            slices().matching("dev.federation.server.feature.(*)..").should().beFreeOfCycles();

    @ArchTest
    static final ArchRule SCHEDULING_KNOWS_NO_OTHER_PART_OF_THE_CORE = usesOnly(SCHEDULING);

    @ArchTest
    static final ArchRule THE_LIFE_CYCLE_KNOWS_ONLY_SCHEDULING = usesOnly(LIFECYCLE, SCHEDULING);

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
                    "dev.federation.api.model.placement",
                    "dev.federation.api.model.policy",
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
    static final ArchRule SCHEDULING_KNOWS_NO_WIRE_FORMAT = noClasses()
            .that()
            .resideInAPackage(SCHEDULING)
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("dev.federation.api.wire", "tools.jackson..");

    /** An access is a call or a method reference, such as {@code Instant::now}. */
    @ArchTest
    static final ArchRule THE_CORE_IS_HANDED_ITS_TIME_AND_IDS = noClasses()
            .that()
            .resideInAPackage(CORE)
            .should()
            .accessTargetWhere(describe(
                    "the JDK reads the clock or makes a random value",
                    access -> access.getTargetOwner().getPackageName().startsWith("java.")
                            && Set.of("now", "system", "random", "randomUUID").contains(access.getName())))
            .orShould()
            .dependOnClassesThat()
            .belongToAnyOf(System.class, Thread.class, Clock.class, Random.class);

    /** Of the server's packages, the classes in {@code from} may use only their own and the allowed ones. */
    private static ArchRule usesOnly(String from, String... allowed) {
        return noClasses()
                .that()
                .resideInAPackage(from)
                .should()
                .dependOnClassesThat(resideInAPackage("dev.federation.server..")
                        .and(resideOutsideOfPackages(from))
                        .and(resideOutsideOfPackages(allowed)));
    }
}
