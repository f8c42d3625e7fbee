package dev.federation.server.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.api.rest.Phase;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Request;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.lifecycle.Workload;
import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import dev.federation.server.support.TestDatabase;
import dev.federation.server.support.Yaml;
import dev.federation.server.workload.StoredForm;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Timeout(ReleasedDatabaseIT.SECONDS)
class ReleasedDatabaseIT {
    static final int SECONDS = 120;

    @BeforeAll
    static void record() throws IOException {
        Release.recordIfAsked(release -> Scene.record().save(release));
    }

    @ParameterizedTest
    @MethodSource("dev.federation.server.release.Release#all")
    void noMigrationOfAReleaseIsEdited(Release release) throws IOException {
        Map<String, String> migrations = Recording.of(release).database().migrations();

        assertThat(migrations).isNotEmpty();
        for (String file : migrations.keySet()) {
            assertThat(DatabaseDump.digestOf(file))
                    .as("db/%s belongs to %s; put the change in a new migration", file, release)
                    .isEqualTo(migrations.get(file));
        }
    }

    @ParameterizedTest
    @MethodSource("dev.federation.server.release.Release#all")
    void whatAReleaseStoredOpensWholeAndItsWorkGoesOn(Release release) throws IOException {
        Recording recorded = Recording.of(release);
        assertThat(recorded.database().tables().get("workload").findValuesAsString("phase"))
                .containsAll(Arrays.stream(Phase.values()).map(Phase::toString).toList());
        assertThat(recorded.deadlines())
                .as("stored deadlines, none of which may pass while a slow machine runs this test")
                .isNotEmpty()
                .allMatch(recorded.at().plusSeconds(SECONDS)::isBefore);
        TestDatabase database = recorded.database().restore();
        assertNoStoredFieldIsIgnored(database);

        try (RunningServer server = RunningServer.start(database, "federation.clusters.stale-after=4m")) {
            Curl admin = new Curl(server);
            Curl submitter = new Curl(server, recorded.submitter());
            recorded.replies()
                    .forEach((path, reply) -> assertThat(
                                    Losses.between(reply, admin.get(path).body()))
                            .as("%s of %s", path, release)
                            .isEmpty());
            recorded.logs()
                    .forEach((path, text) ->
                            assertThat(Scene.log(submitter, path)).isNotBlank().isEqualTo(text));

            try (SocketAgent east = Scene.connect(server, recorded.agents().get("east"))) {
                assertWorkGoesOn(recorded, east, admin);
            }
            assertThat(submitter
                            .put(Scene.WORKLOADS + "gone", Yaml.pod("gone", 1))
                            .text("/revision"))
                    .isEqualTo("2");
        }
    }

    /** The mapper skips unknown fields, so one that was renamed without a migration would be lost in silence. */
    private static void assertNoStoredFieldIsIgnored(TestDatabase database) {
        DatabaseDump.flyway(database).load().migrate();
        assertThat(database.jdbc()
                        .sql("select state from workload")
                        .query(String.class)
                        .list())
                .isNotEmpty()
                .allSatisfy(state -> {
                    Workload workload = StoredForm.read(state);
                    // A recording may have every content written out, or only the first of those that are equal.
                    String again = state.contains("\"content\":0")
                            ? StoredForm.write(workload)
                            : Json.MAPPER.writeValueAsString(workload);
                    assertThat(Losses.between(Json.MAPPER.readTree(state), Json.MAPPER.readTree(again)))
                            .isEmpty();
                });
    }

    private static void assertWorkGoesOn(Recording recorded, SocketAgent east, Curl admin) {
        Delegation running = runOf("running", east, admin);
        assertThat(Losses.between(recorded.order(), Json.MAPPER.valueToTree(running)))
                .isEmpty();
        assertThat(running.objects().toString()).contains(Scene.SECRET);
        assertThat(east.next(
                                ServerMessage.Ask.class,
                                ask -> ask.request() instanceof Request.FollowLogs logs
                                        && logs.attempt().equals(running.attempt()))
                        .request())
                .isInstanceOfSatisfying(
                        Request.FollowLogs.class,
                        logs -> assertThat(logs.positions()).hasSize(1));

        east.report(running, RunnableStatus.State.SUCCEEDED, 0, null);
        assertThat(admin.get(Scene.WORKLOADS + "running").text("/phase")).isEqualTo("Succeeded");
        admin.put(Scene.WORKLOADS + "waiting/checks/ok", "{\"revision\": 1, \"outcome\": \"Passed\"}");
        assertThat(runOf("waiting", east, admin).objects()).hasSize(1);
        assertThat(runOf("placed", east, admin).attempt().number()).isEqualTo(1);
        assertThat(east.next(
                                ServerMessage.Remove.class,
                                remove -> remove.attempt()
                                        .workload()
                                        .toString()
                                        .equals(admin.get(Scene.WORKLOADS + "deleting")
                                                .text("/id")))
                        .objects())
                .hasSize(1);
    }

    private static Delegation runOf(String name, SocketAgent agent, Curl api) {
        return Scene.runOf(agent, api.get(Scene.WORKLOADS + name).text("/id"));
    }
}
