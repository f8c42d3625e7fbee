package dev.federation.server.feature.podlogs;

import static dev.federation.api.wire.AgentReply.Logs.Progress.BEHIND;
import static dev.federation.api.wire.AgentReply.Logs.Progress.CAUGHT_UP;
import static dev.federation.api.wire.AgentReply.Logs.Progress.COMPLETE;
import static dev.federation.server.feature.podlogs.LogClient.event;
import static dev.federation.server.feature.podlogs.LogClient.path;
import static dev.federation.server.feature.podlogs.LogMessages.ask;
import static dev.federation.server.feature.podlogs.LogMessages.asks;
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
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * The log route and its storage, with a scripted agent. It has its own server, which has small limits and is restarted.
 */
@Timeout(value = 45, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@ExtendWith(NoBlocking.class)
class LogsIT {
    private static final String PADDING = "x".repeat(1017) + "\n";

    private static RunningServer server;
    private static LogClient user;
    private static String token;
    private static SocketAgent agent;

    @BeforeAll
    static void start() {
        server = RunningServer.start(
                "federation.logs.keep=1Mi",
                "federation.logs.keep-for-readers=4Mi",
                "federation.clusters.stale-after=4m");
        user = new LogClient(server);
        token = SocketAgent.tokenFor(server, "east");
        agent = new SocketAgent(server, token).hello().sync(64);
    }

    @AfterAll
    static void stop() {
        agent.close();
        server.close();
    }

    @Test
    void aFollowerWaitsForTheStartResumesAfterARestartAndTheLogOutlivesThePod() throws Exception {
        Delegation run = submit("story", Yaml.pod("story", 1));
        BufferedReader events = user.open("story/logs?follow=true", "Accept", "text/event-stream");
        assertThat(event(events)).containsExactly(": keep-alive");
        assertThat(agent.unread()).noneMatch(message -> asks(message, run));

        agent.report(run, RunnableStatus.State.RUNNING, null, null);
        LogPosition position = new LogPosition("uid", "story", "main", 0, Instant.now(), 1, LogPosition.State.OPEN);
        send(
                agent,
                ask(agent, run).id(),
                new AgentReply.Logs(
                        List.of(text("story", "main", " one\r\n10%\rid: 9\n")), List.of(position), CAUGHT_UP));
        List<String> first = event(events);
        assertThat(first).hasSize(2).endsWith("data:  one");
        assertThat(event(events)).hasSize(3).endsWith("data: 10%", "data: id: 9");

        agent.close();
        server.restart();
        assertThat(user.get("story/logs")).isEqualTo(" one\r\n10%\rid: 9\n");
        events = user.open(
                "story/logs?follow=true",
                "Accept",
                "text/event-stream",
                "Last-Event-ID",
                first.get(0).substring(4));
        BufferedReader plain = user.open("story/logs?follow=true");
        agent = new SocketAgent(server, token).hello().sync(64);
        ServerMessage.Ask again = ask(agent, run);
        assertThat(((AgentRequest.FollowLogs) again.request()).positions()).containsExactly(position);
        agent.report(run, RunnableStatus.State.FAILED, 3, "exited with 3");
        awaitMessage(agent, new ServerMessage.Conclude(again.id()));
        assertThat(agent.unread()).noneMatch(message -> removes(message, run));
        send(agent, again.id(), COMPLETE, text("story", "main", "\0last\n"));

        assertThat(events.lines().filter(line -> line.matches("(data|event):.*")))
                .containsExactly("data: 10%", "data: id: 9", "data: \0last", "event: end", "data: ");
        assertThat(plain.lines()).hasSize(4);
        await().until(() -> agent.unread().stream().anyMatch(message -> removes(message, run)));
        agent.report(new Report.Ended(run.attempt(), Report.Ending.REMOVED));
        assertThat(user.get("story/logs?tailLines=1&follow=true")).isEqualTo("\0last\n");
        assertThat(server.database()
                        .jdbc()
                        .sql("select count(*) from workload_log_chunk where position('last' in content) > 0")
                        .query(Long.class)
                        .single())
                .isZero();

        Delegation rerun = submit("story?rerun=true", Yaml.pod("story", 1));
        assertThat(user.get("story/logs")).isEmpty();
        agent.report(rerun, RunnableStatus.State.SUCCEEDED, 0, null);
        send(agent, ask(agent, rerun).id(), COMPLETE, text("story", "main", "second run\n"));
        assertThat(user.get("story/logs")).isEqualTo("second run\n");
    }

    @Test
    void aServiceIsAskedOnlyWhileItIsReadAndItsLinesAreSelectedAndPrefixed() throws Exception {
        Delegation run = submit("web", Yaml.deployment("web", 2, 1));
        agent.report(run, RunnableStatus.State.AVAILABLE, null, null);
        assertThat(agent.unread()).noneMatch(message -> asks(message, run));

        CompletableFuture<String> all = CompletableFuture.supplyAsync(() -> user.get("web/logs?tailLines=3"));
        long id = ask(agent, run).id();
        send(agent, id, BEHIND, text("web-a", "main", "a1\na2\n"), text("web-a", "injected", "proxy\n"));
        send(agent, id, CAUGHT_UP, text("web-b", "main", "b1\n"));
        assertThat(all.get()).isEqualTo("[web-a/main] a2\n[web-a/injected] proxy\n[web-b/main] b1\n");
        awaitMessage(agent, new ServerMessage.Cancel(id));

        Map<String, String> expected = Map.of(
                "pod=web-b", "b1\n",
                "pod=web-a&container=main&tailLines=5", "a1\na2\n",
                "container=injected", "proxy\n",
                "tailLines=0", "");
        for (Map.Entry<String, String> query : expected.entrySet()) {
            CompletableFuture<String> some =
                    CompletableFuture.supplyAsync(() -> user.get("web/logs?" + query.getKey()));
            long next = ask(agent, run).id();
            send(agent, next, CAUGHT_UP);
            assertThat(some.get()).as(query.getKey()).isEqualTo(query.getValue());
            awaitMessage(agent, new ServerMessage.Cancel(next));
        }
        expectProblem(user.call("web/logs?container=mian").exchange(), 422, "no container named mian; it has main");
        expectProblem(user.call("web/logs?pod=web-c").exchange(), 404, "no pod named web-c");
        expectProblem(user.call("web/logs?pod=A_").exchange(), 422, "pod: ");
        expectProblem(user.call("web/logs?tailLines=-1").exchange(), 422, "tailLines");
        expectProblem(user.call("web/logs?follow=yes").exchange(), 422, "follow");
        expectProblem(user.call("web/logs").header("Last-Event-ID", "7").exchange(), 422, "Last-Event-ID");
        expectProblem(
                user.call("web/logs").header("Last-Event-ID", "00000000-1").exchange(), 410, "earlier workload");
        expectProblem(user.call("nothing/logs").exchange(), 404, "nothing");

        BufferedReader follower = user.open("web/logs?follow=true&pod=web-b");
        assertThat(follower.readLine()).isEqualTo("b1");
        server.client(server.adminToken())
                .delete()
                .uri(path("web?force=true"))
                .exchange()
                .expectStatus()
                .isAccepted();
        assertThat(follower.readLine()).isNull();
    }

    @Test
    void aCancelledPodsLastWordsAreKeptThoughTheyComeAfterItsRemoval() throws Exception {
        Delegation run = submit("stopped", Yaml.pod("stopped", 1));
        agent.report(run, RunnableStatus.State.RUNNING, null, null);
        long id = ask(agent, run).id();
        BufferedReader follower = user.open("stopped/logs?follow=true");
        user.cancel("stopped");
        awaitMessage(agent, new ServerMessage.Conclude(id));
        agent.report(new Report.Ended(run.attempt(), Report.Ending.REMOVED));

        send(agent, id, COMPLETE, text("stopped", "main", "got SIGTERM\n"));

        assertThat(follower.lines()).containsExactly("got SIGTERM");
    }

    @Test
    void followingEndsWhenTheWorkloadFailsWithoutEverRunning() throws Exception {
        user.put("huge", Yaml.pod("huge", 1000));
        BufferedReader events = user.open("huge/logs?follow=true", "Accept", "text/event-stream");
        user.cancel("huge");

        assertThat(events.lines()).containsExactly(": keep-alive", "", "event: end", "data: ", "");
    }

    @Test
    void aFloodReachesAFollowerWholeWhileAStalledOneHoldsNothingUpAndSeesTheCut() throws Exception {
        int lines = 20 << 10;
        Delegation run = submit("flood", Yaml.pod("flood", 1));
        BufferedReader stalled = user.open("flood/logs?follow=true");
        BufferedReader live = user.open("flood/logs?follow=true");
        agent.report(run, RunnableStatus.State.RUNNING, null, null);
        long id = ask(agent, run).id();
        for (int from = 0; from < lines; from += 1024) {
            String part =
                    IntStream.range(from, from + 1024).mapToObj(LogsIT::line).collect(Collectors.joining());
            if (from == lines - 1024) {
                submit("beside", Yaml.pod("beside", 1));
                agent.report(run, RunnableStatus.State.SUCCEEDED, 0, null);
            }
            send(agent, id, from == lines - 1024 ? COMPLETE : BEHIND, text("flood", "main", part));
            for (int number = from; number < from + 1024; number++) {
                assertThat(live.readLine() + "\n").isEqualTo(line(number));
            }
        }
        assertThat(live.readLine()).isNull();

        assertThat(accountFor(stalled.lines())).isEqualTo(lines);
        await().untilAsserted(() -> assertThat(user.get("flood/logs").length()).isBetween(1 << 20, (1 << 20) + 100));
        assertThat(accountFor(user.get("flood/logs").lines())).isEqualTo(lines);
    }

    /** Checks that lines are in order, and that a remark replaces any that are missing. Returns how many there were. */
    private static int accountFor(Stream<String> lines) {
        Pattern cut = Pattern.compile("\\[federation] the log is cut here: (\\d+) earlier .*");
        int next = 0;
        int marks = 0;
        for (String text : (Iterable<String>) lines::iterator) {
            Matcher mark = cut.matcher(text);
            if (mark.matches()) {
                next += Integer.parseInt(mark.group(1));
                marks++;
            } else {
                assertThat(text + "\n").isEqualTo(line(next++));
            }
        }
        assertThat(marks).isPositive();
        return next;
    }

    /** Each line is one KiB. */
    private static String line(int number) {
        return (100_000 + number) + PADDING;
    }

    private static Delegation submit(String name, String manifest) {
        user.put(name, manifest);
        return agent.next(
                        ServerMessage.Run.class,
                        run -> run.delegation().objects().stream()
                                        .anyMatch(item ->
                                                name.startsWith(item.ref().name()))
                                && run.delegation().created().isEmpty())
                .delegation();
    }
}
