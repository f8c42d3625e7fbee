package dev.federation.agent.logs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.AgentReply;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** Lines that could be lost are waited for, or else the log gets a notice. */
class LostLinesTest extends LogScenario {
    @ParameterizedTest
    @CsvSource({"500, tls: internal error", "400, container is not available", "0, connection refused"})
    void anEndedContainersLogIsTriedForTwoMinutesAndArrivesWithoutAMark(int code, String why) {
        kubelet.failure = new KubeApiException(code, "", why);
        ask();
        run("p", "result\n");
        pass(100);
        kubelet.end("p/main");
        see(pod("p", ENDED));
        logs.conclude();
        pass(110);
        assertThat(progress).isEqualTo(AgentReply.Logs.Progress.BEHIND);

        kubelet.failure = null;
        pass(6);
        assertThat(lines).containsExactly("p/main result");
        assertThat(progress).isEqualTo(AgentReply.Logs.Progress.COMPLETE);
    }

    @Test
    void tryingEndsWithThePod() {
        kubelet.failure = new KubeApiException(500, "", "tls: internal error");
        ask();
        run("p", "result\n");
        see(pod("p", ENDED));
        logs.conclude();
        pass(20);
        pods().deleted(pod("p", ENDED));
        pass(1);
        assertThat(lines).containsExactly("p/main [federation] the log may be incomplete: its pod is gone");
        assertThat(progress).isEqualTo(AgentReply.Logs.Progress.COMPLETE);
    }

    @Test
    void aStreamThatWasCutDoesNotStandInForTheLastRead() {
        ask();
        run("p", "one\n");
        kubelet.failure = new KubeApiException(500, "", "connection refused");
        kubelet.cutStreams();
        kubelet.write("p/main", "two\n");
        kubelet.end("p/main");
        see(pod("p", ENDED));
        pass(30);
        kubelet.failure = null;
        pass(6);
        assertThat(lines).containsExactly("p/main one", "p/main two");
    }

    /** The times are seconds after the container's start. A time of -1 means that the container writes no line. */
    @ParameterizedTest
    @CsvSource({"1, 600, false", "600, 1, false", "600, 30, true", "600, -1, true", "1, -1, false"})
    void aStartThatCannotBeProvedWholeIsMarked(long askedAfter, long firstLineAfter, boolean marked) {
        Instant start = loop.now();
        kubelet.start("p/main");
        see(pod("p", "state: {running: {startedAt: '%s'}}".formatted(start)));
        Runnable write = () -> {
            kubelet.setClock(start.plusSeconds(firstLineAfter));
            kubelet.write("p/main", "first\n");
        };
        pass(askedAfter);
        if (firstLineAfter >= 0 && firstLineAfter < askedAfter) {
            write.run();
        }
        ask();
        pass(900);
        if (firstLineAfter >= askedAfter) {
            write.run();
        }
        kubelet.end("p/main");
        see(pod("p", "state: {terminated: {exitCode: 0, startedAt: '%s'}}".formatted(start)));

        assertThat(lines).hasSize((marked ? 1 : 0) + (firstLineAfter >= 0 ? 1 : 0));
        assertThat(!lines.isEmpty() && lines.get(0).contains("[federation] earlier lines may be missing"))
                .isEqualTo(marked);
    }

    @Test
    void aRotationThatLeavesAnEmptyFileIsMarked() {
        ask();
        run("p", "one\n");
        logs.close();
        kubelet.write("p/main", "lost\n");
        kubelet.rotate("p/main");
        kubelet.end("p/main");
        see(pod("p", ENDED));
        ask();
        assertThat(lines)
                .containsExactly(
                        "p/main one", "p/main [federation] lines may be missing here: the node has rotated the log");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Pending   | state: {waiting: {}}                                        | true
            Running   | state: {waiting: {}}, lastState: {terminated: {exitCode: 1}} | true
            Succeeded | state: {terminated: {exitCode: 0}}                          | false
            """)
    void aPodThatGoesUnwatchedIsMarkedIfItCouldStillWrite(String phase, String container, boolean marked) {
        ask();
        kubelet.start("p/main");
        kubelet.end("p/main");
        ObjectNode pod = pod("p", container);
        pod.withObject("/status").put("phase", phase);
        see(pod);
        logs.close();
        pods().deleted(pod);
        pass(0);
        ask();
        assertThat(lines)
                .isEqualTo(
                        marked
                                ? List.of("/ [federation] lines may be missing: pod p was deleted "
                                        + "while it was not being read")
                                : List.of());
        assertThat(positions).isEmpty();
    }

    @Test
    void aJobsPodsThatCameAndWentUnreadAreCountedOnce() {
        ask();
        ObjectNode read = ownedBy("build", "Job.batch/build", pod("read", ENDED));
        read.withObject("/status").put("phase", "Failed");
        kubelet.start("read/main");
        kubelet.write("read/main", "one\n");
        seeController(RunnableKind.JOB, "build", "status: {failed: 1}");
        see(read);
        pods().deleted(read);
        pass(5);
        logs.close();

        seeController(RunnableKind.JOB, "build", "status: {failed: 2, succeeded: 1}");
        ask();
        logs.conclude();
        pass(0);
        assertThat(progress).isNotEqualTo(AgentReply.Logs.Progress.COMPLETE);
        pass(5);
        assertThat(progress).isEqualTo(AgentReply.Logs.Progress.COMPLETE);
        logs.close();
        ask();
        pass(5);
        assertThat(lines)
                .containsExactly(
                        "read/main one",
                        "/ [federation] lines may be missing: 2 pod(s) of Job build came and went unread");
    }

    @Test
    void aPodOrJobThatWasGoneBeforeItsLogWasAskedForIsMarkedOnce() {
        ran = List.of("Pod/task", "Job.batch/build");
        seeController(RunnableKind.JOB, "build", "status: {}");
        ask();
        logs.close();
        ask();
        assertThat(lines)
                .containsExactly("/ [federation] lines may be missing: Pod/task was deleted before its log was read");
    }

    @ParameterizedTest
    @CsvSource({"0, true", "1, false", "3, true"})
    void aCronJobThatFiredUnwatchedIsMarkedIfItsHistoryMayHaveOverflowed(int jobsLeft, boolean marked) {
        seeController(RunnableKind.CRON_JOB, "nightly", "status: {}");
        ask();
        logs.close();
        seeController(RunnableKind.CRON_JOB, "nightly", "status: {lastScheduleTime: '2026-01-01T00:00:00Z'}");
        for (int run = 0; run < jobsLeft; run++) {
            ObjectNode job = marked("run-" + run, "status: {conditions: [{type: Complete, status: 'True'}]}");
            watch(RunnableKind.JOB).changed(ownedBy("nightly", "", job));
        }
        pass(0);
        ask();
        logs.close();
        ask();
        assertThat(lines).hasSize(marked ? 1 : 0).allMatch(line -> line.contains("runs of CronJob nightly may have"));
    }

    @ParameterizedTest
    @CsvSource({"true, its pod is gone", "false, the node has rotated the log"})
    void aStreamThatEndedAsTheClusterWentOutOfSightProvesNothing(boolean deleted, String mark) {
        ask();
        run("p", "hello\n");
        pass(1);
        kubelet.cutStreams();
        pods().broken("the API server is away");
        pass(60);
        kubelet.write("p/main", "lost\n");
        kubelet.rotate("p/main");
        kubelet.write("p/main", "last\n");
        kubelet.end("p/main");

        pods().listing();
        if (!deleted) {
            pods().changed(pod("p", ENDED));
        }
        pods().listed();
        pass(5);
        assertThat(lines).anyMatch(line -> line.contains(mark));
    }

    @Test
    void aServicesPodThatCameAndWentBetweenTwoReadersIsMarked() {
        seeController(RunnableKind.DEPLOYMENT, "web", "status: {}");
        run("p", "lost\n");
        pods().deleted(pod("p", RUNNING));
        pass(0);
        ask();
        assertThat(lines).singleElement().asString().contains("1 pod(s) came and went while nobody read the log");
    }

    private void seeController(RunnableKind kind, String name, String fields) {
        watch(kind).changed(marked(name, fields));
        pass(0);
    }

    private KubeApi.Watcher watch(RunnableKind kind) {
        return watches.entrySet().stream()
                .filter(watch -> watch.getKey().type().equals(ResourceType.of(kind)))
                .findFirst()
                .orElseThrow()
                .getValue();
    }

    private static ObjectNode ownedBy(String owner, String runnable, ObjectNode object) {
        object.withObject("/metadata/annotations").put(Marks.RUNNABLE, runnable);
        object.withArray("/metadata/ownerReferences")
                .addObject()
                .put("name", owner)
                .put("uid", "uid-" + owner)
                .put("controller", true);
        return object;
    }
}
