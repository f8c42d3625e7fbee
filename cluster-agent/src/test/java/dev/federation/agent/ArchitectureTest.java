package dev.federation.agent;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses AGENT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.federation.agent");

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.federation.(**)").should().beFreeOfCycles().check(AGENT);
    }

    /** From the bottom up. The root package and {@code app} put the parts together, so no row may use them. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        loop              | ''
        kube              | loop
        link              | loop
        cache             | kube loop
        logs              | cache kube loop
        status            | cache
        document          | status cache kube
        reconcile.shared  | document cache link kube loop
        reconcile.observe | reconcile.shared status cache kube loop
        reconcile.apply   | reconcile.shared document status cache kube
        reconcile.remove  | reconcile.shared document status cache kube
        reconcile.reserve | reconcile.apply reconcile.shared document cache kube loop
        reconcile.repair  | reconcile.apply reconcile.observe reconcile.shared document cache link kube loop
        reconcile         | reconcile.* document status cache link kube loop
        request           | reconcile logs cache kube loop
        """)
    void eachPackageUsesOnlyTheLayersBelowIt(String layer, String mayUse) {
        String[] allowed = Stream.of((layer + " " + mayUse).split(" "))
                .map(name -> "dev.federation.agent." + name)
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideInAPackage("dev.federation.agent." + layer)
                .should()
                .dependOnClassesThat(resideInAPackage("dev.federation.agent..").and(not(resideInAnyPackage(allowed))))
                .check(AGENT);
    }

    @Test
    void eachFrameworkStaysAtItsEdge() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..agent.app")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.springframework..")
                .check(AGENT);
        noClasses()
                .that()
                .resideOutsideOfPackage("..agent.kube")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.fabric8..")
                .check(AGENT);
        noClasses()
                .that()
                .haveNameNotMatching(".*(WebSocketDialer|AgentMeters).*")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("reactor..")
                .check(AGENT);
    }

    @Test
    void onlyTheRealLoopReadsTheClock() {
        noClasses()
                .that()
                .doNotHaveSimpleName("ThreadLoop")
                .should()
                .accessTargetWhere(describe(
                        "java.time reads the clock, in a call or a method reference",
                        access -> access.getTargetOwner().getPackageName().equals("java.time")
                                && access.getName().equals("now")))
                .check(AGENT);
    }
}
