package dev.federation.server.runtime.loop;

import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.MarkedObject;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.FragileSpec;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.core.workload.lifecycle.Lifecycle;
import dev.federation.server.feature.workload.storage.BundlePreparer;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import dev.federation.server.support.Yaml;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

@Timeout(180)
class SetAsideIT {

    private static final String WORKLOADS = "/namespaces/ci/workloads/";

    private final RunningServer server = RunningServer.start("federation.clusters.stale-after=4m");
    private final JdbcClient jdbc = server.database().jdbc();
    private final Curl api = new Curl(server);
    private final String token = SocketAgent.tokenFor(server, "east");

    @AfterEach
    void stop() {
        server.close();
    }

    @Test
    void anUnreadableRowIsShownAndLeftAloneUntilItIsMendedOrDeleted() {
        Delegation bad;
        try (SocketAgent agent = connect()) {
            api.put(WORKLOADS + "bad", pod("bad", 1));
            bad = agent.nextRun();
            api.put(WORKLOADS + "good", pod("good", 1));
            api.put(WORKLOADS + "hopeless", pod("hopeless", 1));
        }
        server.close();
        jdbc.sql("update workload set state = replace(state, 'keptAfterFinish', 'keptForEver') where name = 'bad'")
                .update();
        jdbc.sql("update workload set state = '{\"from\": \"elsewhere\"}' where name = 'hopeless'")
                .update();
        jdbc.sql("insert into workload_to_migrate select id from workload where name = 'hopeless'")
                .update();
        String damaged = state("bad");
        server.restart();

        try (SocketAgent agent = connect()) {
            assertThat(agent.nextRun().objects().get(0).ref().name()).isEqualTo("good");
            agent.next(ServerMessage.OrdersComplete.class);
            assertThat(agent.unread()).noneMatch(ServerMessage.Run.class::isInstance);
            assertIsSetAside("bad", "keptAfterFinish");
            assertIsSetAside("hopeless", "cannot be migrated");
            assertThat(api.get("/workloads?phase=Unknown&cluster=east").each("name"))
                    .containsExactly("bad", "hopeless");
            assertThat(api.put(WORKLOADS + "bad", pod("bad", 2)).text("/detail"))
                    .contains("is set aside", "keptAfterFinish");
            assertThat(List.of(api.put(WORKLOADS + "bad", pod("bad", 2)), api.delete(WORKLOADS + "bad")))
                    .extracting(Curl.Reply::status)
                    .containsOnly(409);
            assertThat(metrics()).contains("federation_workloads_set_aside 2.0");
            assertHasNoStray(agent, bad);

            assertThat(api.delete(WORKLOADS + "hopeless?force=true").status()).isEqualTo(202);
            assertThat(api.get(WORKLOADS + "hopeless").status()).isEqualTo(404);
            assertThat(api.put(WORKLOADS + "hopeless", pod("hopeless", 1)).text("/revision"))
                    .isEqualTo("2");
        }
        assertThat(state("bad")).isEqualTo(damaged);

        jdbc.sql("update workload set state = replace(state, 'keptForEver', 'keptAfterFinish')")
                .update();
        server.restart();
        try (SocketAgent agent = connect()) {
            agent.next(
                    ServerMessage.Run.class, run -> run.delegation().attempt().equals(bad.attempt()));
            assertThat(api.get(WORKLOADS + "bad").body().toString()).doesNotContain("SetAside");
            assertThat(api.get(WORKLOADS + "bad/events").each("reason")).contains("Retried");
            assertThat(metrics()).contains("federation_workloads_set_aside 0.0");
        }
    }

    @Test
    void aFailureCostsTheAgentsTheirConnectionsOnlyIfItLeavesMemoryInconsistentAndThenOnce() {
        ControlLoop loop = server.bean(ControlLoop.class);
        WorkloadKey breaker = new WorkloadKey("ci", "breaker");
        try (SocketAgent agent = connect();
                Stream<String> watch = api.lines("/workloads?watch=true&phase=Unknown", null)) {
            UUID id = UUID.fromString(api.put(WORKLOADS + "bad", pod("bad", 1)).text("/id"));
            api.put(WORKLOADS + "breaker", pod("breaker", 1));

            assertFailsWith(500, loop.tell(plane -> {
                throw new IllegalStateException("in a read");
            }));
            assertFailsWith(
                    500,
                    loop.ask(
                            new WorkloadKey("ci", "bad"),
                            plane -> plane.workloads().applyAndFollow(id, new Event.Reported("east", null))));

            agent.flush();
            assertIsSetAside("bad", "NullPointerException");
            assertThat(api.delete(WORKLOADS + "bad?force=true").status()).isEqualTo(202);
            assertThat(agent.next(ServerMessage.Remove.class).attempt().workload())
                    .isEqualTo(id);
            assertThat(watch.filter(line -> line.startsWith("event:") || line.contains("SetAside"))
                            .limit(3)
                            .toList())
                    .satisfiesExactly(
                            line -> assertThat(line).isEqualTo("event:workload"),
                            line -> assertThat(line).contains("\"bad\""),
                            line -> assertThat(line).isEqualTo("event:deleted"));
            assertThat(metrics()).contains("federation_turn_failures_total 0.0");

            assertFailsWith(503, loop.ask(breaker, plane -> {
                plane.workloads().cancel(breaker, new Event.Cancelled(null, "test"));
                throw new IllegalStateException("half way");
            }));
            agent.refusal();
        }
        try (SocketAgent agent = connect()) {
            assertIsSetAside("breaker", "half way");
            assertThat(api.post(WORKLOADS + "breaker/cancel", "").status()).isEqualTo(409);
            assertThat(api.put(WORKLOADS + "good", pod("good", 1)).status()).isEqualTo(201);
            assertThat(agent.nextRun().objects().get(0).ref().name()).isEqualTo("good");
            assertThat(metrics()).contains("federation_turn_failures_total 1.0");
        }

        server.close();
        jdbc.sql("delete from origin").update();
        jdbc.sql("update workload set state = '[' || state where name = 'breaker'")
                .update();
        server.restart();
        await().until(() -> api.get(WORKLOADS + "good").body().toString().contains("Restored"));
        jdbc.sql("update workload set state = substr(state, 2) where name = 'breaker'")
                .update();
        server.restart();
        await().alias("a workload that was set aside during a restore is held too")
                .until(() -> api.get(WORKLOADS + "breaker").body().toString().contains("Restored"));
    }

    @Test
    void rowsThatPostgresRefusesCostOnlyTheirOwnWorkload() {
        try (SocketAgent agent = connect()) {
            api.put(WORKLOADS + "event", pod("event", 1));
            Delegation event = agent.nextRun();
            api.put(WORKLOADS + "frozen", pod("frozen", 1));
            Delegation frozen = agent.nextRun();
            jdbc.sql("""
                    alter table workload add constraint no_new check (name <> 'new');
                    alter table workload_manifest add constraint no_second check (revision < 2);
                    alter table workload_event add constraint no_success check (reason <> 'Succeeded') not valid;
                    create function refuse() returns trigger language plpgsql as 'begin raise ''is frozen''; end';
                    create constraint trigger frozen after update or delete on workload initially deferred
                    for each row when (old.name = 'frozen') execute function refuse()""").update();

            Curl.Reply discarded = api.put(WORKLOADS + "new", pod("new", 6));
            assertThat(discarded.status()).isEqualTo(500);
            assertThat(discarded.text("/detail"))
                    .contains("cannot be stored", "no_new")
                    .doesNotContain("insert");
            assertThat(api.get(WORKLOADS + "new").status()).isEqualTo(404);

            agent.report(event, RunnableStatus.State.SUCCEEDED, 0, null);
            agent.report(frozen, RunnableStatus.State.RUNNING, null, null);
            agent.flush();
            assertIsSetAside("event", "no_success");
            assertThat(api.delete(WORKLOADS + "frozen").status()).isEqualTo(409);
            assertThat(api.delete(WORKLOADS + "frozen?force=true").text("/detail"))
                    .contains("is frozen");
            assertThat(api.get(WORKLOADS + "frozen").text("/phase")).isEqualTo("Placed");

            api.put(WORKLOADS + "revised", Yaml.deployment("revised", 1, 1));
            assertThat(agent.nextRun().objects().get(0).ref().name()).isEqualTo("revised");
            assertThat(api.put(WORKLOADS + "revised", Yaml.deployment("revised", 2, 1))
                            .status())
                    .isEqualTo(500);
            assertIsSetAside("revised", "no_second");

            submitInOneTurn("a", "b", "new", "c", "d");
            assertThat(Stream.generate(agent::nextRun)
                            .limit(4)
                            .map(run -> run.objects().get(0).ref().name()))
                    .containsExactlyInAnyOrder("a", "b", "c", "d");
            agent.flush();
            assertThat(agent.unread())
                    .noneMatch(
                            message -> message instanceof ServerMessage.Run || message instanceof ServerMessage.Remove);
            assertThat(metrics()).contains("federation_turn_failures_total 0.0", "federation_workloads_set_aside 3.0");
        }
    }

    @Test
    void aResubmissionWhoseStepThrowsChangesNothingAndSaysWhatToDo() {
        try (SocketAgent agent = connect()) {
            api.put(WORKLOADS + "web", Yaml.deployment("web", 1, 1));
            WorkloadKey key = new WorkloadKey("ci", "web");
            WorkloadSpec spec =
                    FragileSpec.of(prepare(key, Yaml.deployment("web", 2, 1)).spec(), () -> Lifecycle.class);

            assertThatThrownBy(server.bean(ControlLoop.class)
                            .ask(
                                    key,
                                    plane -> plane.workloads()
                                            .submit(
                                                    key,
                                                    UUID.randomUUID(),
                                                    new Event.Submitted(spec, false, null),
                                                    new byte[0]))::block)
                    .hasMessageContainingAll("ci/web", "has changed nothing", "delete the workload", "in Lifecycle");

            agent.flush();
            assertThat(api.put(WORKLOADS + "web", Yaml.deployment("web", 3, 1)).text("/revision"))
                    .isEqualTo("2");
        }
    }

    private void submitInOneTurn(String... names) {
        server.bean(ControlLoop.class)
                .tell(plane -> {
                    for (String name : names) {
                        WorkloadKey key = new WorkloadKey("ci", name);
                        BundlePreparer.Prepared bundle = prepare(key, pod(name, 1));
                        plane.workloads()
                                .submit(
                                        key,
                                        UUID.randomUUID(),
                                        new Event.Submitted(bundle.spec(), false, null),
                                        bundle.manifest().array());
                    }
                })
                .block();
    }

    private BundlePreparer.Prepared prepare(WorkloadKey key, String document) {
        return server.bean(BundlePreparer.class).prepare(key, Yaml.read("ci", document));
    }

    private SocketAgent connect() {
        return new SocketAgent(server, token).hello().sync(8);
    }

    private void assertIsSetAside(String name, String cause) {
        Curl.Reply waited = api.get(WORKLOADS + name + "/wait?timeout=100ms");
        assertThat(waited.status()).isEqualTo(408);
        JsonNode listed = api.get("/workloads")
                .body()
                .get("items")
                .valueStream()
                .filter(item -> item.get("name").asString().equals(name))
                .findFirst()
                .orElseThrow();
        assertThat(List.of(api.get(WORKLOADS + name).body(), listed, waited.body()))
                .allSatisfy(view -> {
                    assertThat(view.get("phase").asString()).isEqualTo("Unknown");
                    assertThat(view.get("reason").asString()).isEqualTo("SetAside");
                    assertThat(view.get("message").asString()).contains(cause);
                    assertThat(view.get("revision").asInt()).isOne();
                });
    }

    private void assertHasNoStray(SocketAgent agent, Delegation order) {
        Delegation.Item pod = order.objects().get(0);
        CompletableFuture<Curl.Reply> strays = api.later("GET", "/clusters/east/strays", "");
        agent.answer(
                AgentRequest.Survey.class,
                new AgentReply.Surveyed(
                        List.of(new MarkedObject("ci", pod.ref(), "uid", order.attempt(), pod.digest())), List.of()));
        assertThat(strays.join().each("name")).isEmpty();
    }

    private static void assertFailsWith(int status, Mono<?> call) {
        assertThatThrownBy(call::block)
                .isInstanceOfSatisfying(
                        ApiProblem.class,
                        problem -> assertThat(problem.status().value()).isEqualTo(status));
    }

    private String state(String name) {
        return jdbc.sql("select state from workload where name = ?")
                .param(name)
                .query(String.class)
                .single();
    }

    private String metrics() {
        return WebClient.create(server.managementUrl())
                .get()
                .uri("/actuator/prometheus")
                .retrieve()
                .bodyToMono(String.class)
                .block();
    }
}
