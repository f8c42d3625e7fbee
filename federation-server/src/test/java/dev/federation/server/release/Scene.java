package dev.federation.server.release;

import static dev.federation.server.support.Yaml.bundle;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.MemberFact;
import dev.federation.api.json.Json;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.LogPosition;
import dev.federation.api.wire.LogText;
import dev.federation.api.wire.Reply;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.Request;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.Samples;
import dev.federation.server.support.SocketAgent;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Uses a server until it has stored something of every kind, for a release's record. */
final class Scene {
    static final String WORKLOADS = "/namespaces/ci/workloads/";
    static final String SECRET = "kept-secret";

    private static final MemberFact MEMBER = new MemberFact(
            "v1.34.3",
            List.of("*"),
            List.of(),
            Set.of("Pod", "Secret", "Job.batch", "Deployment.apps"),
            Set.of("v1 Pod", "v1 Secret", "batch/v1 Job", "apps/v1 Deployment"));
    private static final String MIGRATION = """
            {"type": "job", "job": {"apiVersion": "batch/v1", "kind": "Job", "spec": {"template": {"spec": {
              "restartPolicy": "Never", "containers": [{"name": "main", "image": "migrate"}]}}}}}""";

    private final RunningServer server;
    private final Curl api;
    private final Map<String, String> agents = new TreeMap<>();
    private final Map<String, JsonNode> replies = new TreeMap<>();

    private Scene(RunningServer server) {
        this.server = server;
        this.api = new Curl(server);
    }

    static Recording record() throws IOException {
        try (RunningServer server = RunningServer.start("federation.clusters.stale-after=4m")) {
            return new Scene(server).play();
        }
    }

    /** Returns once the cluster is Ready. */
    static SocketAgent connect(RunningServer server, String token) {
        SocketAgent agent = new SocketAgent(server, token).hello();
        agent.send(new AgentMessage.SnapshotChunk(0, true, List.of(MEMBER, TestFacts.node("n0", 64))));
        agent.flush();
        return agent;
    }

    static String log(Curl api, String path) {
        try (Stream<String> lines = api.lines(path, null)) {
            return lines.collect(Collectors.joining("\n"));
        }
    }

    private Recording play() throws IOException {
        JsonNode submitter = server.issueToken("{\"role\": \"submitter\", \"namespaces\": [\"ci\"]}");
        api.put("/namespaces/ci/checks/ok", "{\"type\": \"external\"}");
        api.put("/namespaces/ci/checks/migrate", MIGRATION);
        try (SocketAgent west = join("west")) {
            Samples.of(Fact.class).stream()
                    .filter(fact -> !(fact instanceof MemberFact))
                    .forEach(west::add);
            west.report(run(west, "unknown", Yaml.job("unknown", 2, 1)), State.RUNNING, null, null);
        }
        await().until(() -> api.get(WORKLOADS + "unknown").text("/phase").equals("Unknown"));
        SocketAgent east = join("east");
        Delegation running = reachEveryPhase(east);
        serve(east);
        api.put("/clusters/spare", """
                {"labels": {"env": "ci"}, "cordoned": true, "weight": 3,
                 "scalableNodes": [{"labels": {"pool": "a"}, "allocatable": {"cpu": "8"}, "count": 2}]}""");
        api.put("/namespaces/ci", "{\"quota\": {\"cpu\": 5000}, \"weight\": 2}");
        await().atMost(Duration.ofSeconds(30)).until(this::snapshotsAreStored);

        keep("/clusters/west", "name", "nodes", "allocatable", "workloads", "agentVersion", "kubernetesVersion");
        keep("/clusters/spare", "labels", "cordoned", "weight", "scalableNodes");
        keep("/namespaces/ci", "quota", "weight", "usage");
        keep(WORKLOADS + "divided/revisions");
        Stream.of("succeeded", "failed", "succeeded/events", "failed/events").forEach(path -> keep(WORKLOADS + path));
        Stream.of("pending", "waiting", "reserving", "placed", "running", "unknown", "deleting", "divided")
                .forEach(name -> keep(WORKLOADS + name, "id", "revision", "labels", "createdAt", "checks"));
        Stream.of("/namespaces/ci/checks/migrate", "/namespaces/ci/checks/ok", "/tokens", "/audit")
                .forEach(this::keep);
        String logs = WORKLOADS + "failed/logs";
        Recording recording = new Recording(
                Instant.now(),
                submitter.get("token").asString(),
                agents,
                replies,
                Map.of(logs, log(api, logs)),
                lasting(running),
                DatabaseDump.of(server.database()));
        east.close();
        return recording;
    }

    private Delegation reachEveryPhase(SocketAgent east) {
        finish(east, run(east, "gone", pod("gone", 1)), State.SUCCEEDED, 0);
        api.delete(WORKLOADS + "gone?force=true");
        finish(east, run(east, "succeeded", pod("succeeded", 1)), State.SUCCEEDED, 0);
        finish(east, run(east, "failed", pod("failed", 1)), State.FAILED, 3);
        east.report(run(east, "deleting", Yaml.deployment("deleting", 1, 1)), State.AVAILABLE, null, null);
        api.delete(WORKLOADS + "deleting");
        run(east, "placed", bundle(Yaml.job("placed", 2, 1), placement("startWithin: 1h, priority: 3")));
        String secret =
                "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {key: %s}}\n".formatted(SECRET);
        Delegation running = run(east, "running", bundle(secret, Yaml.job("running", 1, 1)));
        east.report(running, State.RUNNING, null, null);
        writeLog(east, running, Reply.Logs.Progress.CAUGHT_UP);
        submit("pending", pod("pending", 1000));
        submit("waiting?check=ok", pod("waiting", 1));
        submit("reserving", bundle(pod("reserving", 1), placement("candidates: 2, startWithin: 1h")));
        return running;
    }

    /** Leaves a service in the middle of an update. */
    private void serve(SocketAgent east) {
        String terms = placement("""
                replicas: Divided, rollout: {progressDeadline: 2h},
                clusterSelector: {matchLabels: {federation.dev/cluster: east}},
                overrides: [{target: {kind: Deployment},
                  patch: [{op: add, path: /spec/minReadySeconds, value: 5}]}]""");
        east.report(run(east, "divided", bundle(Yaml.deployment("divided", 2, 1), terms)), State.AVAILABLE, null, null);
        submit("divided", bundle(Yaml.deployment("divided", 3, 1), terms));
    }

    /** Without what changes once the objects are created. */
    private static JsonNode lasting(Delegation delegation) {
        ObjectNode order = Json.MAPPER.valueToTree(delegation);
        order.get("objects").forEach(object -> ((ObjectNode) object).retain("ref", "digest", "document"));
        return order.without("created");
    }

    private SocketAgent join(String cluster) {
        agents.put(cluster, SocketAgent.tokenFor(server, cluster));
        return connect(server, agents.get(cluster));
    }

    private String submit(String path, String manifest) {
        Curl.Reply reply = api.put(WORKLOADS + path, manifest);
        assertThat(reply.status()).as(reply.toString()).isBetween(200, 202);
        return reply.text("/id");
    }

    private Delegation run(SocketAgent agent, String name, String manifest) {
        return runOf(agent, submit(name, manifest));
    }

    static Delegation runOf(SocketAgent agent, String id) {
        return agent.next(
                        ServerMessage.Run.class,
                        run -> run.delegation().attempt().workload().toString().equals(id))
                .delegation();
    }

    private static void finish(SocketAgent agent, Delegation run, State state, int exitCode) {
        agent.report(run, state, exitCode, exitCode == 0 ? null : "it exited with " + exitCode);
        writeLog(agent, run, Reply.Logs.Progress.COMPLETE);
        agent.next(ServerMessage.Remove.class, remove -> remove.attempt().equals(run.attempt()));
        agent.report(new Report.Ended(run.attempt(), Report.Ending.REMOVED));
    }

    private static void writeLog(SocketAgent agent, Delegation run, Reply.Logs.Progress progress) {
        long id = agent.next(
                        ServerMessage.Ask.class,
                        ask -> ask.request() instanceof Request.FollowLogs logs
                                && logs.attempt().equals(run.attempt()))
                .id();
        LogText text = new LogText("pod", "main", ByteBuffer.wrap("one\ntwo\n".getBytes(StandardCharsets.UTF_8)));
        LogPosition position = new LogPosition("uid", "pod", "main", 0, Instant.now(), 2, LogPosition.State.OPEN);
        agent.send(new AgentMessage.Answer(id, new Reply.Logs(List.of(text), List.of(position), progress)));
        agent.next(ServerMessage.More.class, more -> more.id() == id);
    }

    /** East's came last, so west's is whole once both are there. */
    private boolean snapshotsAreStored() {
        return server.database()
                        .jdbc()
                        .sql("select cluster from cluster_snapshot")
                        .query()
                        .listOfRows()
                        .size()
                == 2;
    }

    /** The named fields of the reply, or all. Those left out are ones that a restart may change. */
    private void keep(String path, String... fields) {
        Curl.Reply reply = api.get(path);
        assertThat(reply.status()).as(path).isEqualTo(200);
        replies.put(path, fields.length == 0 ? reply.body() : ((ObjectNode) reply.body()).retain(fields));
    }
}
