package dev.federation.agent;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses AGENT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.federation.agent");

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.federation.(**)").should().beFreeOfCycles().check(AGENT);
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
                .callMethod(Instant.class, "now")
                .check(AGENT);
    }
}
