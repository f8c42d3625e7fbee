package dev.federation.server.core.workload.lifecycle;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.AttemptPhase;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.RevisionPhase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the life cycle to its design: who may change a phase, and that no event or phase is forgotten. */
class LifecycleRulesTest {
    private static final JavaClasses CORE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.federation.server.core");

    private static final Pattern EDGE = Pattern.compile("^ +(\\w+) --> (\\w+)", Pattern.MULTILINE);

    @Test
    void everyEventIsHandled() {
        List<Class<?>> handled = Stream.of(Recorder.class, Reconciler.class)
                .flatMap(type -> CORE.get(type).getReferencedClassObjects().stream())
                .<Class<?>>map(literal -> literal.getValue().reflect())
                .toList();

        assertThat(recordsOf(Event.class))
                .filteredOn(event -> !handled.contains(event))
                .containsExactly(Event.DeadlinePassed.class);
        assertThat(CORE.get(WorkloadUpdate.class)
                        .getMethod("isDue", Optional.class)
                        .getInstanceofChecks())
                .anyMatch(check -> check.getRawType().isEquivalentTo(Event.DeadlinePassed.class));
    }

    @Test
    void phasesChangeOnlyThroughTheTable() {
        List<String> setters = List.of(
                CORE.get(Attempt.class).getMethod("in", AttemptPhase.class).getFullName(),
                CORE.get(Revision.class).getMethod("in", RevisionPhase.class).getFullName());

        noClasses()
                .that()
                .doNotBelongToAnyOf(WorkloadUpdate.class)
                .should()
                .accessTargetWhere(describe(
                        "a phase is set, in a call or a method reference",
                        access -> setters.contains(access.getTarget().getFullName())))
                .check(CORE);
    }

    @Test
    void recordingChangesNoPhase() {
        assertThat(Stream.of(Recorder.class, CheckRecorder.class)
                        .flatMap(type -> CORE.get(type).getAccessesFromSelf().stream())
                        .filter(access ->
                                access.getTargetOwner().getPackageName().equals(Recorder.class.getPackageName()))
                        .filter(access ->
                                !access.getTargetOwner().getSimpleName().endsWith("Recorder"))
                        .map(JavaAccess::getName))
                .isSubsetOf(
                        "on",
                        "now",
                        "hasPassed",
                        "set",
                        "note",
                        "workload",
                        "attempts",
                        "attemptIn",
                        "revision",
                        "revisions",
                        "queue",
                        "runs")
                .contains("set");
    }

    @Test
    void theTableHasEveryPhase() {
        assertThat(Transitions.NEXT.keySet())
                .containsExactlyInAnyOrderElementsOf(
                        Stream.concat(recordsOf(AttemptPhase.class), recordsOf(RevisionPhase.class))
                                .toList());
    }

    @Test
    void aChangeThatIsNotInTheTableIsRefused() {
        assertThatThrownBy(() -> Transitions.require(new AttemptPhase.Gone(), new AttemptPhase.Running()))
                .hasMessage("There is no transition from Gone to Running");
    }

    @Test
    void theManualsDiagramShowsTheTable() throws IOException {
        Stream<String> drawn = EDGE.matcher(Files.readString(Path.of("../docs/develop/architecture.md")))
                .results()
                .map(edge -> edge.group(1) + " to " + edge.group(2));

        assertThat(drawn)
                .containsExactlyInAnyOrderElementsOf(Transitions.NEXT.entrySet().stream()
                        .flatMap(row -> row.getValue().stream()
                                .map(next -> row.getKey().getSimpleName() + " to " + next.getSimpleName()))
                        .toList());
    }

    private static Stream<Class<?>> recordsOf(Class<?> type) {
        return type.isSealed()
                ? Stream.of(type.getPermittedSubclasses()).flatMap(LifecycleRulesTest::recordsOf)
                : Stream.of(type);
    }
}
