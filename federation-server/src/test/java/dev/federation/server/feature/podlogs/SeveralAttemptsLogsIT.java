package dev.federation.server.feature.podlogs;

import static dev.federation.api.wire.AgentReply.Logs.Progress.CAUGHT_UP;
import static dev.federation.api.wire.AgentReply.Logs.Progress.COMPLETE;
import static dev.federation.server.feature.podlogs.LogMessages.ask;
import static dev.federation.server.feature.podlogs.LogMessages.awaitMessage;
import static dev.federation.server.feature.podlogs.LogMessages.removes;
import static dev.federation.server.feature.podlogs.LogMessages.send;
import static dev.federation.server.feature.podlogs.LogMessages.text;
import static dev.federation.server.support.Replies.expectProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.LogPosition;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.support.NoBlocking;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import dev.federation.server.support.Yaml;
import java.io.BufferedReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** Logs of workloads that are in several clusters at once. Each test has clusters of its own. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@ExtendWith(NoBlocking.class)
class SeveralAttemptsLogsIT {
    private static final String DUPLICATED = "replicas: Duplicated";
    private static final List<SocketAgent> AGENTS = new ArrayList<>();

    private static RunningServer server;
    private static LogClient user;

    @BeforeAll
    static void start() {
        server = RunningServer.start("federation.clusters.stale-after=20m", "federation.clusters.lost-after=30m");
        user = new LogClient(server);
    }

    @AfterAll
    static void stop() {
        AGENTS.forEach(SocketAgent::close);
        server.close();
    }

    @Test
    void aDuplicatedServiceHasOneLogThatAClusterJoinsAndAnotherLeaves() throws Exception {
        SocketAgent first = join("a1");
        put("web", Yaml.deployment("web", 1, 1), DUPLICATED, "a1, b1");
        Copy a = new Copy(first);
        BufferedReader follower = user.open("web/logs?follow=true");
        a.runs().says(CAUGHT_UP, "a1\n");
        assertThat(follower.readLine()).isEqualTo("[a1/web/main] a1");

        Copy b = new Copy(join("b1")).runs().says(CAUGHT_UP, "b1\nb2\n");
        a.says(CAUGHT_UP, "a2\n");
        assertThat(follower.lines().limit(3))
                .containsExactly("[b1/web/main] b1", "[b1/web/main] b2", "[a1/web/main] a2");
        assertThat(user.get("web/logs?tailLines=2&pod=web&container=main"))
                .isEqualTo("[b1/web/main] b2\n[a1/web/main] a2\n");
        assertThat(user.get("web/logs?cluster=a1")).isEqualTo("a1\na2\n");
        assertThat(user.get("web/logs?cluster=b1&tailLines=1")).isEqualTo("b2\n");
        expectProblem(user.call("web/logs?cluster=c1").exchange(), 404, "no log from cluster c1");
        expectProblem(user.call("web/logs?cluster=A_").exchange(), 422, "cluster: ");

        put("web", Yaml.deployment("web", 1, 1), DUPLICATED, "b1");
        b.agent.report(
                b.agent
                        .next(ServerMessage.Run.class, run -> run.delegation().revision() == 2)
                        .delegation(),
                RunnableStatus.State.AVAILABLE,
                null,
                null);
        awaitMessage(a.agent, new ServerMessage.Cancel(a.request));
        b.says(CAUGHT_UP, "b3\n");
        assertThat(follower.readLine()).isEqualTo("[b1/web/main] b3");
        assertThat(user.get("web/logs").lines()).hasSize(5).startsWith("[a1/web/main] a1");
    }

    @Test
    void aSilentClusterHoldsUpNoOthersLinesAndIsNamed() throws Exception {
        SocketAgent first = join("a2");
        SocketAgent second = join("b2");
        put("api", Yaml.deployment("api", 2, 1), "replicas: Divided", "a2, b2");
        Copy a = new Copy(first);
        Copy b = new Copy(second);
        BufferedReader follower = user.open("api/logs?follow=true");
        a.runs().says(CAUGHT_UP, "a1\na2\n");
        b.runs();
        assertThat(follower.readLine()).isEqualTo("[a2/api/main] a1");
        String remark = "[federation] lines may be missing: cluster b2 is away or has not caught up";
        assertThat(user.get("api/logs?tailLines=1").lines()).containsExactly("[a2/api/main] a2", remark);
        assertThat(user.get("api/logs?cluster=a2&pod=api")).isEqualTo("a1\na2\n");

        // Had the reader waited for b2 before it sent anything, it would have ended without b2's line.
        BufferedReader reader = user.open("api/logs");
        assertThat(reader.readLine()).isEqualTo("[a2/api/main] a1");
        b.says(CAUGHT_UP, "b1\n");
        assertThat(reader.lines()).containsExactly("[a2/api/main] a2", "[b2/api/main] b1");

        b.agent.close();
        await().untilAsserted(() ->
                assertThat(user.get("api/logs").lines()).hasSize(4).endsWith(remark));
        List<String> events =
                user.open("api/logs", "Accept", "text/event-stream").lines().toList();
        String id = events.get(events.indexOf("data: " + remark) - 1).substring("id: ".length());
        a.says(CAUGHT_UP, "a3\n");
        assertThat(user.open("api/logs?follow=true", "Last-Event-ID", id).readLine())
                .isEqualTo("[a2/api/main] a3");
    }

    @Test
    void aDuplicatedJobIsStoredAndCleanedUpInEveryClusterAndARerunStartsAfresh() throws Exception {
        SocketAgent first = join("a3");
        SocketAgent second = join("b3");
        put("smoke", Yaml.job("smoke", 1, 1), DUPLICATED, "a3, b3");
        Copy a = new Copy(first);
        Copy b = new Copy(second);
        BufferedReader follower = user.open("smoke/logs?follow=true");
        a.reaches(RunnableStatus.State.FAILED).says(CAUGHT_UP, "broken\n");
        assertThat(follower.readLine()).isEqualTo("[a3/smoke/main] broken");
        b.reaches(RunnableStatus.State.FAILED);
        a.says(COMPLETE, "exit 3\n").isRemoved();
        assertThat(follower.readLine()).isEqualTo("[a3/smoke/main] exit 3");
        assertThat(user.get("smoke/logs?follow=true&cluster=a3")).isEqualTo("broken\nexit 3\n");
        assertThat(b.agent.unread()).noneMatch(message -> removes(message, b.run));

        b.says(COMPLETE, "late\n").isRemoved();
        assertThat(follower.lines()).containsExactly("[b3/smoke/main] late");
        assertThat(user.get("smoke/logs?follow=true").lines())
                .hasSize(3)
                .isEqualTo(user.get("smoke/logs").lines().toList());

        put("smoke?rerun=true", Yaml.job("smoke", 1, 1), DUPLICATED, "a3, b3");
        Copy again = new Copy(a.agent);
        Copy other = new Copy(b.agent);
        assertThat(user.get("smoke/logs")).isEmpty();
        other.reaches(RunnableStatus.State.SUCCEEDED).says(CAUGHT_UP, "first\n");
        again.reaches(RunnableStatus.State.SUCCEEDED).says(COMPLETE, "second\n").isRemoved();
        other.says(COMPLETE, "third\n").isRemoved();
        assertThat(user.get("smoke/logs").lines())
                .containsExactly("[b3/smoke/main] first", "[a3/smoke/main] second", "[b3/smoke/main] third");
    }

    @Test
    void eachClusterGoesOnFromItsOwnPositionsThoughTheirPodsAreAlike() {
        SocketAgent first = join("a4");
        SocketAgent second = join("b4");
        put("twin", Yaml.job("twin", 1, 1), DUPLICATED, "a4, b4");
        Copy a = new Copy(first);
        Copy b = new Copy(second);
        LogPosition inA = new LogPosition("uid", "twin", "main", 0, null, 1, LogPosition.State.OPEN);
        LogPosition inB = new LogPosition("uid", "twin", "main", 0, null, 7, LogPosition.State.OPEN);
        send(
                a.agent,
                a.reaches(RunnableStatus.State.RUNNING).request,
                new AgentReply.Logs(List.of(), List.of(inA), CAUGHT_UP));
        send(
                b.agent,
                b.reaches(RunnableStatus.State.RUNNING).request,
                new AgentReply.Logs(List.of(), List.of(inB), CAUGHT_UP));

        a.agent.close();
        assertThat(((AgentRequest.FollowLogs) ask(join("a4"), a.run).request()).positions())
                .containsExactly(inA);
    }

    @Test
    void aDrainedServiceIsReadWhereItWasUntilItsSuccessorRuns() throws Exception {
        SocketAgent first = join("a5");
        put("shop", Yaml.deployment("shop", 1, 1), "priority: 0", "a5, b5");
        Copy old = new Copy(first);
        BufferedReader follower = user.open("shop/logs?follow=true");
        old.runs().says(CAUGHT_UP, "before\n");
        post("/api/v1/clusters/a5/drain");
        old.says(CAUGHT_UP, "nowhere to go\n");
        assertThat(user.get("shop/logs")).isEqualTo("before\nnowhere to go\n");

        Copy successor = new Copy(join("b5"));
        old.says(CAUGHT_UP, "still here\n");
        assertThat(follower.lines().limit(3)).containsExactly("before", "nowhere to go", "still here");
        successor.reaches(RunnableStatus.State.RUNNING).says(CAUGHT_UP, "starting\n");
        assertThat(follower.readLine()).isEqualTo("starting");
        successor.agent.report(successor.run, RunnableStatus.State.AVAILABLE, null, null);
        old.isRemoved();
        successor.says(CAUGHT_UP, "moved\n");
        assertThat(follower.readLine()).isEqualTo("moved");
        assertThat(user.get("shop/logs")).isEqualTo("starting\nmoved\n");
    }

    @Test
    void aCronJobIsReadUnaskedAndKeepsItsRunsWhenItMoves() {
        SocketAgent first = join("a7");
        put("nightly", Yaml.cronJob("nightly", 1), "priority: 0", "a7, b7");
        new Copy(first).runs().says(CAUGHT_UP, "monday\n");

        post("/api/v1/clusters/a7/drain");
        new Copy(join("b7")).runs().says(CAUGHT_UP, "tuesday\n");

        assertThat(user.get("nightly/logs").lines())
                .containsExactly(
                        "[nightly/main] monday",
                        "[federation] lines may be missing: the workload has moved to cluster b7, "
                                + "and runs that were under way before are no longer read",
                        "[nightly/main] tuesday");
    }

    @Test
    void aFinishedJobsLogSaysSoIfItsClusterWentAwayBeforeTheEnd() {
        SocketAgent agent = join("a8");
        put("cut", Yaml.job("cut", 1, 1), "priority: 0", "a8");
        Copy copy = new Copy(agent).reaches(RunnableStatus.State.SUCCEEDED).says(CAUGHT_UP, "first\n");
        agent.close();
        SocketAgent again = join("a8");
        assertThat(((AgentRequest.FollowLogs) ask(again, copy.run).request()).ran())
                .containsExactly("Job.batch/cut");

        again.close();

        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(user.get("cut/logs").lines())
                        .containsExactly(
                                "first", "[federation] lines may be missing: cluster a8 is away or has not caught up"));
    }

    @Test
    void theOldAttemptHasTheLogAgainIfItsSuccessorComesToNothing() throws Exception {
        SocketAgent first = join("a6");
        put("cart", Yaml.deployment("cart", 1, 1), "priority: 0", "a6, b6");
        Copy old = new Copy(first);
        BufferedReader follower = user.open("cart/logs?follow=true");
        old.runs();
        post("/api/v1/clusters/a6/drain");
        new Copy(join("b6")).reaches(RunnableStatus.State.RUNNING).says(CAUGHT_UP, "starting\n");
        assertThat(follower.readLine()).isEqualTo("starting");

        post(LogClient.path("cart/reschedule?force=true"));
        old.runs().says(CAUGHT_UP, "still here\n");
        assertThat(follower.readLine()).isEqualTo("still here");
        assertThat(user.get("cart/logs")).isEqualTo("still here\n");
    }

    /** This test has a server of its own, which soon takes a silent cluster for lost. */
    @Test
    void aJobThatFailsOverShowsItsNewAttempt() throws Exception {
        try (RunningServer hasty = RunningServer.start(
                        "federation.clusters.stale-after=10s", "federation.clusters.lost-after=11s");
                SocketAgent first = SocketAgent.join(hasty, "a", 8)) {
            LogClient owner = new LogClient(hasty);
            owner.put("batch", Yaml.bundle(Yaml.job("batch", 1, 1), Yaml.placement("failover: true")));
            BufferedReader follower = owner.open("batch/logs?follow=true");
            new Copy(first).reaches(RunnableStatus.State.RUNNING).says(CAUGHT_UP, "first try\n");
            assertThat(follower.readLine()).isEqualTo("first try");

            SocketAgent second = SocketAgent.join(hasty, "b", 8);
            AGENTS.add(second);
            await().atMost(Duration.ofMinutes(1)).until(() -> {
                second.flush();
                return second.unread().stream().anyMatch(ServerMessage.Run.class::isInstance);
            });
            assertThat(owner.get("batch/logs")).isEqualTo("first try\n");
            new Copy(second)
                    .reaches(RunnableStatus.State.SUCCEEDED)
                    .says(COMPLETE, "second try\n")
                    .isRemoved();
            assertThat(follower.lines()).containsExactly("second try");
            assertThat(owner.get("batch/logs")).isEqualTo("second try\n");
        }
    }

    private static SocketAgent join(String cluster) {
        SocketAgent agent = SocketAgent.join(server, cluster, 8);
        AGENTS.add(agent);
        return agent;
    }

    private static void post(String path) {
        server.client(server.adminToken())
                .post()
                .uri(path)
                .exchange()
                .expectStatus()
                .is2xxSuccessful();
    }

    private static void put(String name, String manifest, String terms, String clusters) {
        String among = "{matchExpressions: [{key: federation.dev/cluster, operator: In, values: [" + clusters + "]}]}";
        user.put(name, Yaml.bundle(manifest, Yaml.placement(terms + ", clusterSelector: " + among)));
    }

    /** The next attempt that an agent is given. In every cluster, its one pod has the name of its runnable. */
    private static final class Copy {
        final SocketAgent agent;
        final Delegation run;
        long request;

        Copy(SocketAgent agent) {
            this.agent = agent;
            this.run = agent.next(
                            ServerMessage.Run.class,
                            order -> order.delegation().created().isEmpty())
                    .delegation();
        }

        Copy runs() {
            return reaches(RunnableStatus.State.AVAILABLE);
        }

        /** Returns once the server has asked for the attempt's log. */
        Copy reaches(RunnableStatus.State state) {
            agent.report(run, state, null, null);
            request = ask(agent, run).id();
            return this;
        }

        Copy says(AgentReply.Logs.Progress progress, String lines) {
            send(agent, request, progress, text(run.objects().get(0).ref().name(), "main", lines));
            return this;
        }

        void isRemoved() {
            agent.next(ServerMessage.class, message -> removes(message, run));
            agent.report(new Report.Ended(run.attempt(), Report.Ending.REMOVED));
        }
    }
}
