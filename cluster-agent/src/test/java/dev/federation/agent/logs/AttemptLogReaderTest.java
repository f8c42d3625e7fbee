package dev.federation.agent.logs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.Yamls;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.api.facts.Marks;
import dev.federation.api.wire.AgentReply;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class AttemptLogReaderTest extends LogScenario {
    @Test
    void aPodIsFollowedFromBeforeItStartsAndIsCompleteOnlyOnceTheWorkIsOver() {
        ask();
        assertThat(progress).isEqualTo(AgentReply.Logs.Progress.CAUGHT_UP);

        run("p", "one\n");
        kubelet.write("p/main", "no newline");
        pass(1);
        assertThat(lines).containsExactly("p/main one");

        kubelet.end("p/main");
        see(pod("p", ENDED));
        assertThat(lines).containsExactly("p/main one", "p/main no newline");
        assertThat(progress).isEqualTo(AgentReply.Logs.Progress.CAUGHT_UP);

        run("retry", "again\n");
        logs.conclude();
        pass(1);
        assertThat(progress).isEqualTo(AgentReply.Logs.Progress.CAUGHT_UP);
        kubelet.end("retry/main");
        see(pod("retry", ENDED));
        assertThat(lines).hasSize(3).endsWith("retry/main again");
        assertThat(progress).isEqualTo(AgentReply.Logs.Progress.COMPLETE);
        assertThat(kubelet.open).isEmpty();
    }

    @Test
    void initContainersComeFirstAndStandInsAndOtherNamespacesAreLeftOut() {
        kubelet.start("p/init");
        kubelet.start("p/main");
        IntStream.range(0, 5).forEach(i -> kubelet.write("p/init", "i".repeat(9000) + "\n"));
        kubelet.write("p/main", "main\n");
        ObjectNode pod = pod("p", ENDED);
        pod.withObject("/status")
                .set(
                        "initContainerStatuses",
                        Yamls.tree("{a: [{name: init, " + ENDED + "}]}").get("a"));
        ObjectNode standIn = pod("stand-in", RUNNING);
        standIn.withObject("/metadata/labels").put(Marks.STAND_IN, "true");
        ObjectNode elsewhere = pod("elsewhere", RUNNING);
        elsewhere.withObject("/metadata").put("namespace", "other");
        Stream.of(pod, standIn, elsewhere).forEach(this::see);

        ask();

        assertThat(lines).hasSize(6).endsWith("p/main main");
    }

    @Test
    void itResumesAfterABrokenStreamAndAfterARestartOfEitherSide() {
        ask();
        run("p", "1\n");
        pass(60);
        kubelet.write("p/main", "2\n");
        kubelet.breakConnections();
        kubelet.write("p/main", "3\n");
        pass(1);
        storing = false;
        kubelet.write("p/main", "4\n");
        pass(1);
        logs.close();
        assertThat(kubelet.open).isEmpty();
        kubelet.write("p/main", "5\n");

        storing = true;
        ask();

        assertThat(lines).containsExactly("p/main 1", "p/main 2", "p/main 3", "p/main 4", "p/main 5");
    }

    @Test
    void aRestartedContainerIsReadRunAfterRunAndWhatTheNodeHasLostIsMarked() {
        ask();
        run("p", "run 0\n");
        logs.close();
        kubelet.write("p/main", "end of run 0\n");
        restart(1);
        ask();
        assertThat(lines).containsExactly("p/main run 0", "p/main end of run 0", "p/main run 1");

        logs.close();
        lines.clear();
        restart(2);
        restart(3);
        ask();
        logs.close();
        kubelet.rotate("p/main");
        kubelet.write("p/main", "later\n");
        ask();
        assertThat(lines)
                .containsExactly(
                        "p/main [federation] the node no longer has the log of 1 earlier run(s)",
                        "p/main run 2",
                        "p/main run 3",
                        "p/main [federation] lines may be missing here: the node has rotated the log",
                        "p/main later");
    }

    @Test
    void aFloodIsReadOnlyAsFastAsItIsStored() {
        ask();
        run("p", "first\n");
        storing = false;
        IntStream.range(0, 5000).forEach(i -> kubelet.write("p/main", i + "x".repeat(1000) + "\n"));
        pass(600);
        assertThat(kubelet.bytesServed).isLessThan(3L * LogBatch.FULL_BYTES);

        storing = true;
        logs.more();
        pass(1);
        assertThat(lines).hasSize(5001).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource({"failing, no such node", "hanging, no answer within 5s", "forbidden, does not allow the namespace ci"})
    void aLogThatCannotBeReadSaysWhyOnceAndIsGivenUpInTheEnd(String trouble, String why) {
        kubelet.failure = trouble.equals("failing") ? new KubeApiException(500, "", "no such node") : null;
        kubelet.hanging = trouble.equals("hanging");
        allowed = !trouble.equals("forbidden");
        ask();
        run("p", "never seen\n");
        pass(ContainerLogReader.UNREADABLE_AFTER.toSeconds() + 15);
        assertThat(progress).isEqualTo(AgentReply.Logs.Progress.CAUGHT_UP);

        logs.close();
        see(pod("p", ENDED));
        ask();
        logs.conclude();
        pass(trouble.equals("forbidden") ? 0 : ContainerLogReader.UNREADABLE_AFTER.toSeconds() + 15);

        assertThat(progress).isEqualTo(AgentReply.Logs.Progress.COMPLETE);
        assertThat(lines).singleElement().asString().contains("[federation] the log cannot be read: ", why);
    }

    @Test
    void aDeletedPodIsMarkedOnlyIfItsLastWordsMayBeLost() {
        ask();
        run("heard", "hello\n");
        run("missed", "hello\n");
        kubelet.write("heard/main", "bye");
        kubelet.end("heard/main");
        pods().deleted(pod("heard", RUNNING));
        pass(1);
        logs.close();
        pods().deleted(pod("missed", RUNNING));
        pods().broken("the API server is away");
        pass(1);
        ask();
        logs.conclude();
        pass(60);
        assertThat(lines).containsExactly("heard/main hello", "missed/main hello", "heard/main bye");

        pods().listed();
        pass(2);
        assertThat(lines).hasSize(4).endsWith("missed/main [federation] the log may be incomplete: its pod is gone");
        assertThat(positions).isEmpty();
        assertThat(progress).isEqualTo(AgentReply.Logs.Progress.COMPLETE);
    }

    @Test
    void containersBeyondTheLimitArePolledAndThoseThatNeverEndAreCutOff() {
        ask();
        int pods = AttemptLogReader.MAX_FOLLOWS + 10;
        IntStream.range(0, pods).forEach(i -> run("p" + i, "one\n"));
        IntStream.range(0, pods).forEach(i -> kubelet.write("p" + i + "/main", "two\n"));
        pass(ContainerLogReader.POLL_EVERY.toSeconds() + 1);
        assertThat(lines).hasSize(2 * pods);
        assertThat(kubelet.open).hasSize(AttemptLogReader.MAX_FOLLOWS);

        logs.conclude();
        pass(AttemptLogReader.GRACE_AFTER_END.toSeconds() + 2);
        assertThat(progress).isEqualTo(AgentReply.Logs.Progress.COMPLETE);
        assertThat(lines).hasSize(3 * pods).last().asString().endsWith("still running when its log was closed");
    }
}
