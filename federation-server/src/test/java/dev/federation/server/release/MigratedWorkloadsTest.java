package dev.federation.server.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.json.Json;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Fitting;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.Runs;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.lifecycle.Lifecycle;
import dev.federation.server.core.workload.status.WorkloadViews;
import dev.federation.server.store.formats.StoredForm;
import dev.federation.server.store.migration.StateMigration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

/** What the life cycle makes of the workloads that release 0.1.0 stored. */
class MigratedWorkloadsTest {
    private static List<String> rows;
    private static List<Workload> workloads;

    @BeforeAll
    static void migrate() throws IOException {
        Release release = new Release(Release.RECORDS.resolve("0.1.0"));
        rows = Recording.of(release).database().tables().get("workload").findValuesAsString("state");
        workloads = rows.stream()
                .map(StateMigration::currentState)
                .map(StoredForm::read)
                .toList();
    }

    @Test
    void noStoredValueIsLost() {
        assertThat(rows)
                .isNotEmpty()
                .flatMap(row -> MigrationLosses.inState(row, StateMigration.currentState(row)))
                .isEmpty();
    }

    @Test
    void everyPodAndJobThatAnAttemptHadCreatedStaysCreated() {
        assertThat(workloads).anyMatch(workload -> !workload.runs().equals(Runs.NONE));
        assertThat(workloads)
                .allSatisfy(workload -> assertThat(workload.attempts(Attempt::mayRun))
                        .allSatisfy(attempt -> assertThat(workload.runs().createdBy(attempt))
                                .containsExactlyInAnyOrderElementsOf(attempt.spec().runOnce().stream()
                                        .map(NamedObject::digest)
                                        .filter(attempt.observed()::wasCreated)
                                        .toList())));
    }

    @Test
    void reconcilingChangesNoOrderAndNoStatus() {
        assertThat(workloads).allSatisfy(workload -> {
            Lifecycle.Result result = Lifecycle.step(workload, new Event.LogsStored(0), workload.createdAt());
            assertThat(result.history()).isEmpty();
            assertThat(result.next().attempts()).isEqualTo(workload.attempts());
            assertThat(WorkloadViews.of(result.next())).isEqualTo(WorkloadViews.of(workload));
        });
    }

    @Test
    void aCheckStillWaitsForTheJobThatItHadStarted() {
        assertThat(workloads.stream().filter(job -> job.answers() != null && job.isLive()))
                .isNotEmpty()
                .allSatisfy(job -> assertThat(workloads)
                        .flatMap(Permits::requests)
                        .extracting(CheckRequest::id)
                        .contains(job.id()));
    }

    @Test
    void aRevisionThatPassedItsJobsRunsThemOnlyInAFurtherCluster() {
        ObjectNode row = rows.stream()
                .map(text -> Json.MAPPER.readTree(text).asObject())
                .filter(state -> state.at("/permit/granted").asBoolean()
                        && !state.has("outcome")
                        && state.at("/attempts").size() > 1)
                .findFirst()
                .orElseThrow();
        String asked = row.at("/attempts/0/cluster").asString();
        row.set("permit", Json.MAPPER.readTree("""
                {"checks": [{"rule": {"name": "migrate", "type": "job", "edition": "%s"}, "outcome": "Passed"}],
                 "asking": {"cluster": "%s", "since": "2030-01-01T00:00:00Z", "deadline": "2030-01-01T01:00:00Z"},
                 "granted": true}""".formatted(new UUID(1, 0), asked)));

        Workload workload = StoredForm.read(StateMigration.currentState(row.toString()));

        assertThat(Permits.requests(workload)).isEmpty();
        assertThat(List.of(asked, row.at("/attempts/1/cluster").asString(), "further"))
                .filteredOn(cluster -> Permits.needsJobs(workload, workload.revision(), cluster))
                .containsExactly("further");
    }

    @Test
    void goingBackFromAnUpdateSkipsTheJobThatItHadReplaced() throws IOException {
        Workload cancelled = cancel(updateUnderWay());
        Fitting fitting = cancelled.attempts().get(0).order().fitting();

        Order back = Lifecycle.step(cancelled, new Event.Placed("east", 1, fitting, 0), cancelled.createdAt())
                .next()
                .attempts()
                .get(0)
                .order();

        assertThat(back.revision()).isEqualTo(1);
        assertThat(back.runs()).isEmpty();
        assertThat(back.skipped()).extracting(run -> run.object().name()).containsExactly("mixb-j");
    }

    @Test
    void anUpdateThatBecomesAvailableAfterTheUpgradeCanStillGoBackWhileItsJobRuns() throws IOException {
        ObjectNode row = updateUnderWay();
        row.withObject("/attempts/0/sighting/runnables/0").put("state", "AVAILABLE");
        row.withObject("/attempts/0/sighting/runnables/1").put("state", "RUNNING");
        Workload workload = StoredForm.read(StateMigration.currentState(row.toString()));
        Workload available = Lifecycle.step(workload, new Event.LogsStored(0), workload.createdAt())
                .next();

        assertThat(available.revisions().previous()).isNull();
        assertThat(cancel(available).isReverting()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"RUNNING", "FAILED"})
    void anUnfinishedUpdateWithNothingToGoBackToIsNotCancelled(String job) throws IOException {
        ObjectNode row = updateUnderWay();
        row.putObject("rollout");
        row.withObject("/attempts/0/sighting/runnables/0").put("state", "AVAILABLE");
        row.withObject("/attempts/0/sighting/runnables/1").put("state", job);

        assertThatThrownBy(() -> cancel(row))
                .isInstanceOf(DeclinedException.class)
                .hasMessageEndingWith("roll it back, or delete it");
    }

    /** As release 0.1.0 stored it: revision 2 has replaced a Job of revision 1, and its Deployment is not available. */
    private static ObjectNode updateUnderWay() throws IOException {
        return Json.MAPPER
                .readTree(Files.readString(Path.of("src/test/resources/release/update-under-way-0.1.0.json")))
                .asObject();
    }

    private static Workload cancel(ObjectNode row) {
        return cancel(StoredForm.read(StateMigration.currentState(row.toString())));
    }

    private static Workload cancel(Workload workload) {
        return Lifecycle.step(workload, new Event.Cancelled(null, "a test"), workload.createdAt())
                .next();
    }
}
