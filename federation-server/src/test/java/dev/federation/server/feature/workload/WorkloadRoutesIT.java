package dev.federation.server.feature.workload;

import static dev.federation.server.support.Yaml.bundle;
import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.json.Json;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.support.Curl;
import dev.federation.server.support.NoBlocking;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import java.time.Instant;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

@Timeout(120)
@ExtendWith(NoBlocking.class)
class WorkloadRoutesIT {
    private static final AtomicInteger TESTS = new AtomicInteger();

    private final RunningServer server = RunningServer.shared();
    private final Curl api = new Curl(server);
    /** The name of this test's own namespace, and of its own cluster. */
    private final String own = "routes-" + TESTS.incrementAndGet();

    private final String workloads = "/namespaces/" + own + "/workloads";
    private final SocketAgent agent = SocketAgent.join(server, own, 8);

    @AfterEach
    void hangUp() {
        agent.close();
    }

    private Curl.Reply submit(String name, String manifest) {
        return api.put(workloads + "/" + name + "?clusterSelector=federation.dev/cluster=" + own, manifest);
    }

    @Test
    void theAgentGetsCompanionsFirstThenTheLargestPodsAndEveryFieldAsWritten() {
        String future = pod("small", 1).replace("spec: {", "spec: {futureField: {empty: {}, big: 12345678901234567}, ");

        Curl.Reply reply = submit("app", bundle(future, pod("large", 4), configMap("settings", "x")));

        assertThat(reply.status()).isEqualTo(201);
        assertThat(reply.text("/placements/0/cluster")).isEqualTo(own);
        List<Delegation.Item> items = agent.nextRun().objects();
        assertThat(items)
                .extracting(item -> item.document().at("/metadata/name").asString())
                .containsExactly("settings", "large", "small");
        assertThat(items.get(2).document().at("/spec/futureField").toString())
                .isEqualTo("{\"empty\":{},\"big\":12345678901234567}");
    }

    @Test
    void theSameContentInAnotherSpellingIsNoNewRevision() {
        submit("c", configMap("c", "x"));

        Curl.Reply same = submit("c", """
                {"data": {"key": "x"}, "metadata": {"name": "c"}, "kind": "ConfigMap", "apiVersion": "v1"}""");
        Curl.Reply other = submit("c", configMap("c", "y"));

        assertThat(List.of(same, other))
                .extracting(Curl.Reply::status, reply -> reply.text("/revision"))
                .containsExactly(tuple(200, "1"), tuple(200, "2"));
    }

    @Test
    void whatCouldNotBeSentToAnAgentIsNotAccepted() {
        Curl.Reply reply = submit(
                "c",
                "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\nextra:\n  ? " + "k".repeat(60_000)
                        + "\n  : v\n");

        assertThat(reply.status()).isEqualTo(413);
        assertThat(reply.text("/detail")).contains("too long");
    }

    @Test
    void aRevisionThatRunsNothingSaysSo() {
        submit("p", bundle(pod("p", 1), configMap("c", "x")));
        agent.report(agent.nextRun(), State.FAILED, 3, "it failed");

        Curl.Reply reply = submit("p", bundle(pod("p", 1), configMap("c", "y")));

        assertThat(reply.text("/exitCode")).isEqualTo("3");
        assertThat(reply.text("/warnings/0")).contains("rerun=true");
    }

    @Test
    void simultaneousSubmissionsOfOneNameMakeOneWorkload() {
        List<CompletableFuture<Curl.Reply>> replies = IntStream.range(0, 12)
                .mapToObj(i -> api.later("PUT", workloads + "/p?clusterSelector=nowhere", pod("p", 1)))
                .toList();

        assertThat(replies.stream().map(reply -> reply.join().status()))
                .containsOnly(200, 201)
                .containsOnlyOnce(201);
    }

    @Test
    void waitAnswers200WhenReached424WhenFailedAnd408WithTheReasonAtTheTimeout() {
        submit("huge", pod("huge", 99));
        Curl.Reply late = api.get(workloads + "/huge/wait?for=placed&timeout=50ms");
        assertThat(late.status()).isEqualTo(408);
        assertThat(late.text("/detail")).contains("still Pending after 50ms", "Insufficient cpu");

        submit("p", pod("p", 1));
        Delegation delegation = agent.nextRun();
        CompletableFuture<Curl.Reply> done = api.later("GET", workloads + "/p/wait", "");
        agent.report(delegation, State.RUNNING, null, null);
        assertThat(api.get(workloads + "/p/wait?for=running").status()).isEqualTo(200);
        agent.report(delegation, State.FAILED, 3, "container main exited with 3");

        assertThat(done.join().status()).isEqualTo(424);
        assertThat(Stream.of("/exitCode", "/phase", "/placements/0/pods/0/node").map(done.join()::text))
                .containsExactly("3", "Failed", "n0");
        assertThat(api.get(workloads + "/missing/wait").status()).isEqualTo(404);
    }

    @Test
    void eventsTellTheStoryOnceWhateverBytesTheMemberSends() {
        submit("p", pod("p", 1));
        Report event =
                new Report.Observed(agent.nextRun().attempt(), "uid-1", Instant.MIN, "Pod p", "BackOff", "a\0b\nc");

        agent.report(event, event);
        agent.report(event);

        Curl.Reply first = api.get(workloads + "/p/events?limit=2");
        assertThat(first.each("reason")).containsExactly("Submitted", "Placed");
        assertThat(api.get(workloads + "/p/events?continue=" + first.text("/continue"))
                        .each("message"))
                .containsExactly("Pod p: a b c");
    }

    @Test
    void aDeletedWorkloadIsGoneOnceConfirmedAndItsRevisionsGoOn() {
        submit("p", pod("p", 1));

        assertThat(api.delete(workloads + "/p").status()).isEqualTo(202);
        assertThat(api.get(workloads + "/p").text("/phase")).isEqualTo("Deleting");
        assertThat(submit("p", pod("p", 1)).status()).isEqualTo(409);
        agent.report(new Report.Ended(agent.next(ServerMessage.Remove.class).attempt(), Report.Ending.REMOVED));

        assertThat(api.get(workloads + "/p").status()).isEqualTo(404);
        assertThat(api.delete(workloads + "/p").status()).isEqualTo(404);
        assertThat(submit("p", pod("p", 1)).text("/revision")).isEqualTo("2");
    }

    @Test
    void aSettledWorkloadIsStillFoundByItsName() {
        submit("p", pod("p", 1));
        AttemptId attempt = agent.nextRun().attempt();
        agent.report(new Report.Progress(
                attempt, 1, false, Report.Start.WAITING, new Report.Refusal("Invalid", "no", true), List.of()));
        agent.report(new Report.Ended(attempt, Report.Ending.REMOVED));

        assertThat(submit("p", pod("p", 1)))
                .extracting(Curl.Reply::status, reply -> reply.text("/phase"))
                .containsExactly(200, "Failed");
        assertThat(submit("p", pod("p", 2)).text("/placements/0/attempt")).isEqualTo("2");
    }

    @Test
    void listsAreFilteredAndPagedAndShowOnlyTheCallersNamespaces() {
        submit("a", deployment("a", 1, 1));
        submit("b", deployment("b", 1, 99));
        submit("c", pod("c", 1));
        api.put("/namespaces/elsewhere/workloads/x?clusterSelector=nowhere", pod("x", 1));
        Curl viewer = new Curl(
                server,
                server.issueToken("{\"role\": \"viewer\", \"namespaces\": [\"" + own + "\"]}")
                        .get("token")
                        .asString());

        assertThat(viewer.get("/workloads").each("name")).containsExactly("a", "b", "c");
        assertThat(viewer.get("/workloads?phase=Pending").each("name")).containsExactly("b");
        assertThat(api.get("/workloads?cluster=" + own).each("name")).containsExactly("a", "c");
        assertThat(api.get(workloads + "?labelSelector=app=a").each("name")).containsExactly("a");
        assertThat(api.get(workloads + "?labelSelector=app!=a").each("name")).containsExactly("b", "c");
        assertThat(api.get(workloads + "?labelSelector=!app").each("name")).containsExactly("c");
        assertThat(api.get(workloads + "?continue="
                                + api.get(workloads + "?limit=2").text("/continue"))
                        .each("name"))
                .containsExactly("c");
    }

    @Test
    void aWatchGivesThePresentThenEachChangeAndResumes() {
        submit("old", pod("old", 99));
        submit("doomed", pod("doomed", 99));
        String lastId;
        try (Stream<String> lines = api.lines(workloads + "?watch=true", null)) {
            Iterator<String> events = lines.iterator();
            assertThat(List.of(next(events), next(events)))
                    .extracting(Seen::what)
                    .containsExactly("workload old Pending", "workload doomed Pending");
            submit("p", pod("p", 1));
            Seen placed = next(events);
            assertThat(placed.what()).isEqualTo("workload p Placed");
            lastId = placed.id();
        }
        agent.report(agent.nextRun(), State.SUCCEEDED, 0, null);
        api.delete(workloads + "/doomed");

        try (Stream<String> lines = api.lines(workloads + "?watch=true", lastId)) {
            Iterator<String> events = lines.iterator();
            assertThat(List.of(next(events), next(events)))
                    .extracting(Seen::what)
                    .containsExactly("workload p Succeeded", "deleted doomed ");
        }
    }

    @Test
    void aFilteredWatchTellsWhenAWorkloadLeavesIt() {
        submit("p", pod("p", 1));
        try (Stream<String> lines = api.lines("/workloads?watch=true&phase=Placed&cluster=" + own, null)) {
            Iterator<String> events = lines.iterator();
            assertThat(next(events).what()).isEqualTo("workload p Placed");

            agent.report(agent.nextRun(), State.RUNNING, null, null);

            assertThat(next(events).what()).isEqualTo("left p ");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            PUT | /p?clusterselector=a=b     | 422 | clusterselector
            PUT | /p?clusterSelector=a=b=c   | 422 | clusterSelector
            PUT | /p?uniqueNames=maybe       | 400 | must be true or false
            PUT | /p?check=scan              | 422 | No check scan is defined
            PUT | /p?strategy=Random         | 422 | strategy
            PUT | /Not_A_Name                | 422 | workload name
            GET | /p/wait?for=ever           | 422 | placed, running or done
            GET | /p/wait?timeout=5          | 422 | timeout
            GET | ?phase=Done                | 422 | phase must be one of
            GET | ?labelSelector=a%20in      | 422 | labelSelector
            GET | ?watch=maybe               | 422 | watch
            """)
    void aBadRequestIsNamedAndChangesNothing(String method, String path, int status, String detail) {
        Curl.Reply reply = api.later(method, workloads + path, method.equals("PUT") ? pod("p", 1) : "")
                .join();

        assertThat(reply.status()).isEqualTo(status);
        assertThat(reply.text("/detail")).contains(detail);
        assertThat(api.get(workloads).each("name")).isEmpty();
    }

    private record Seen(String id, String what) {}

    private static Seen next(Iterator<String> lines) {
        Map<String, String> fields = new HashMap<>();
        while (!fields.containsKey("data")) {
            String[] field = lines.next().split(":", 2);
            fields.put(field[0], field[field.length - 1]);
        }
        JsonNode data = Json.MAPPER.readTree(fields.get("data"));
        return new Seen(
                fields.get("id"),
                fields.get("event") + " " + data.path("name").asString() + " "
                        + data.path("phase").asString());
    }
}
