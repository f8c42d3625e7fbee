package dev.federation.server.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.Feature;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.json.Json;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.release.scene.Scene;
import dev.federation.server.release.scene.Sent;
import dev.federation.server.store.migration.StateMigration;
import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import dev.federation.server.support.Yaml;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Upgrades: today's server starts on the database that a release left. */
@Timeout(ReleasedDatabaseIT.SECONDS)
class ReleasedDatabaseIT {
    static final int SECONDS = 180;

    @BeforeAll
    @Timeout(600)
    static void record() throws IOException {
        Release.recordIfAsked(release -> Recording.make().save(release));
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
    void theMigrationLosesNoStoredValue(Release release) throws IOException {
        Map<String, JsonNode> tables = Recording.of(release).database().tables();

        assertThat(tables.get("workload").findValuesAsString("state"))
                .isNotEmpty()
                .flatMap(state -> MigrationLosses.inState(state, StateMigration.currentState(state)))
                .isEmpty();
        assertThat(tables.get("workload_manifest").findValuesAsString("content"))
                .isNotEmpty()
                .flatMap(content -> MigrationLosses.inContent(content, StateMigration.currentContent(content)))
                .isEmpty();
    }

    @ParameterizedTest
    @MethodSource("dev.federation.server.release.Release#all")
    void everythingReadsTheSameAndEveryAgentGetsTheSameOrders(Release release) throws IOException {
        Recording recorded = Recording.of(release);

        try (RunningServer server = upgrade(recorded)) {
            Answers now = Answers.of(server, recorded.scene());

            assertThat(now.replies().keySet())
                    .isEqualTo(recorded.answers().replies().keySet());
            assertThat(now.replies().keySet())
                    .flatMap(path -> ReplyChanges.between(
                            path,
                            DeliberateChanges.applyTo(
                                    release,
                                    stored(
                                            recorded,
                                            recorded.answers().replies().get(path),
                                            path)),
                            stored(recorded, now.replies().get(path), path)))
                    .isEmpty();
            assertThat(now.logs()).isEqualTo(recorded.answers().logs());
            assertThat(now.logs().values()).allMatch(log -> log.contains("two"));
            assertSameOrders(recorded, now);
        }
    }

    @ParameterizedTest
    @MethodSource("dev.federation.server.release.Release#all")
    void aBundleThatIsSentAgainMakesNoRevisionAndChangesNoOrder(Release release) throws IOException {
        Recording recorded = Recording.of(release);

        try (RunningServer server = upgrade(recorded)) {
            Curl submitter = new Curl(server, recorded.scene().submitter());
            Map<String, Sent> bundles = new TreeMap<>(recorded.scene().sent());
            bundles.keySet().removeIf(path -> DeliberateChanges.shedsAHook(release, path));
            SoftAssertions.assertSoftly(softly -> bundles.forEach((path, sent) -> {
                String revision =
                        recorded.answers().replies().get(path).get("revision").asString();
                // A retry of the very request, and the bundle in a request of its own.
                for (Sent again :
                        List.of(sent, new Sent(sent.query().replace("rerun=true", ""), null, sent.manifest()))) {
                    Curl.Reply reply = again.put(submitter, path);
                    softly.assertThat(reply.status() + " " + reply.text("/revision"))
                            .as("%s: %s", path, reply)
                            .isEqualTo("200 " + revision);
                }
            }));

            assertSameOrders(recorded, Answers.of(server, recorded.scene()));
        }
    }

    @Test
    void aChartWhoseUninstallerWasStoredShedsItAndKeepsItsOtherObjects() throws IOException {
        Recording recorded = Recording.of(new Release(Release.RECORDS.resolve("0.1.0")));
        String path = Scene.WORKLOADS + "chart";

        try (RunningServer server = upgrade(recorded);
                ReleasedAgents agents = new ReleasedAgents(server, recorded, Feature.all())) {
            SocketAgent west = agents.of("west");
            Curl api = new Curl(server);
            Delegation before = runOf("chart", west, api);
            recorded.scene().sent().get(path).put(api, path);
            Delegation after = runOf("chart", west, api);

            assertThat(after.attempt()).isEqualTo(before.attempt());
            assertThat(after.dropped()).extracting(ObjectRef::name).containsExactly("chart-uninstall");
            assertThat(after.objects()).extracting(Delegation.Item::tenure).containsOnly(Delegation.Tenure.HELD);
            assertThat(after.objects())
                    .extracting(Delegation.Item::digest)
                    .hasSize(2)
                    .isSubsetOf(before.objects().stream()
                            .map(Delegation.Item::digest)
                            .toList());
        }
    }

    @ParameterizedTest
    @MethodSource("dev.federation.server.release.Release#all")
    void theWorkOfAReleaseGoesOn(Release release) throws IOException {
        Recording recorded = Recording.of(release);

        try (RunningServer server = upgrade(recorded);
                ReleasedAgents agents = new ReleasedAgents(server, recorded, Set.of())) {
            SocketAgent east = agents.of("east");
            Curl api = new Curl(server);
            assertThat(api.get("/workloads").body().get("items"))
                    .as("an upgrade is not taken for a restore")
                    .filteredOn(workload -> workload.path("reason").asString("").equals("Restored"))
                    .extracting(workload -> workload.get("name").asString())
                    .containsExactly("held", "held-apart");

            Delegation running = runOf("running", east, api);
            assertThat(running.objects().toString()).contains(Scene.SECRET);
            assertThat(east.next(
                                    ServerMessage.Ask.class,
                                    ask -> ask.request() instanceof AgentRequest.FollowLogs logs
                                            && logs.attempt().equals(running.attempt()))
                            .request())
                    .isInstanceOfSatisfying(
                            AgentRequest.FollowLogs.class,
                            logs -> assertThat(logs.positions()).hasSize(1));
            east.report(running, RunnableStatus.State.SUCCEEDED, 0, null);
            assertThat(api.get(Scene.WORKLOADS + "running").text("/phase")).isEqualTo("Succeeded");

            api.put(Scene.WORKLOADS + "waiting/checks/ok", "{\"revision\": 1, \"outcome\": \"Passed\"}");
            assertThat(runOf("waiting", east, api).objects()).hasSize(1);

            Delegation checksJob = east.next(
                            ServerMessage.Run.class,
                            run -> run.delegation()
                                    .objects()
                                    .get(0)
                                    .ref()
                                    .name()
                                    .startsWith("migrating-migrate-"))
                    .delegation();
            east.report(checksJob, RunnableStatus.State.SUCCEEDED, 0, null);
            assertThat(runOf("migrating", east, api).revision()).isEqualTo(1);

            api.post(Scene.WORKLOADS + "held/resume", "");
            assertThat(runOf("held", east, api).created()).hasSize(1);

            assertThat(api.put(Scene.WORKLOADS + "gone", Yaml.pod("gone", 1)).text("/revision"))
                    .isEqualTo("2");
        }
    }

    private static RunningServer upgrade(Recording recorded) {
        assertThat(recorded.deadlines())
                .as("stored deadlines, none of which may pass while a slow machine runs this test")
                .isNotEmpty()
                .allMatch(recorded.at().plusSeconds(SECONDS)::isBefore);
        return Scene.start(recorded.database().restore());
    }

    /** Without the events that a server has added since it started on the record. */
    private static JsonNode stored(Recording recorded, JsonNode reply, String path) {
        JsonNode rest = reply.deepCopy();
        if (path.endsWith("/events")) {
            rest.withArray("items")
                    .removeIf(
                            event -> Instant.parse(event.get("time").asString()).isAfter(recorded.at()));
        }
        return rest;
    }

    /** With the same attempt, digests, documents and tenure, an agent has no cause to touch an object. */
    private static void assertSameOrders(Recording recorded, Answers now) {
        assertThat(Losses.between(
                        Json.MAPPER.valueToTree(recorded.answers().orders()), Json.MAPPER.valueToTree(now.orders())))
                .isEmpty();
        assertThat(documents(now)).containsExactlyInAnyOrderElementsOf(documents(recorded.answers()));
    }

    /** An order may gain fields, but a document that did would restart its pods. */
    private static List<JsonNode> documents(Answers answers) {
        return Json.MAPPER.valueToTree(answers.orders()).findValues("document");
    }

    private static Delegation runOf(String name, SocketAgent agent, Curl api) {
        String id = api.get(Scene.WORKLOADS + name).text("/id");
        return agent.next(
                        ServerMessage.Run.class,
                        run -> run.delegation().attempt().workload().toString().equals(id))
                .delegation();
    }
}
