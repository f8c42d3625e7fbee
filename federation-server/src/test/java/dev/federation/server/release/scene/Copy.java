package dev.federation.server.release.scene;

import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.LogPosition;
import dev.federation.api.wire.LogText;
import dev.federation.api.wire.MarkedObject;
import dev.federation.api.wire.PodStatus;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.support.SocketAgent;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** An order in one cluster, whose agent a scene plays. Each report is committed when its method returns. */
record Copy(SocketAgent agent, Delegation order) {

    /** Its services are available, and its Pods and Jobs run. */
    Copy running() {
        return report(true, Report.Start.BOUND, null, State.RUNNING);
    }

    /** Its Pods and Jobs have ended, and its logs are yet to be read. */
    Copy ended(State outcome) {
        return report(true, Report.Start.BOUND, null, outcome);
    }

    /** Its Pods and Jobs have ended, their logs are stored, and its objects are removed. */
    void cleanedUpAfter(State outcome) {
        ended(outcome)
                .logged(AgentReply.Logs.Progress.COMPLETE, LogPosition.State.DRAINED)
                .removed();
    }

    Copy refused(String reason, boolean everywhere) {
        Report.Refusal refusal =
                new Report.Refusal(reason, order.objects().get(0).ref() + " was refused", everywhere);
        return report(false, Report.Start.WAITING, refusal, State.ABSENT);
    }

    /** Every runnable is in this state, except that a service that runs is available. */
    Copy report(boolean applied, Report.Start start, Report.Refusal refusal, State state) {
        List<RunnableStatus> runnables = order.objects().stream()
                .filter(item -> RunnableKind.of(item.ref()).isPresent())
                .map(item -> status(item, state))
                .toList();
        agent.report(new Report.Progress(order.attempt(), order.revision(), applied, start, refusal, runnables));
        return this;
    }

    Copy logged(AgentReply.Logs.Progress progress, LogPosition.State state) {
        long id = agent.next(
                        ServerMessage.Ask.class,
                        ask -> ask.request() instanceof AgentRequest.FollowLogs logs
                                && logs.attempt().equals(order.attempt()))
                .id();
        String pod = "pod-" + order.attempt().number();
        LogText text = new LogText(pod, "main", ByteBuffer.wrap("one\ntwo\n".getBytes(StandardCharsets.UTF_8)));
        LogPosition position = new LogPosition("uid-" + pod, pod, "main", 1, Instant.now(), 2, state);
        agent.send(new AgentMessage.Answer(id, new AgentReply.Logs(List.of(text), List.of(position), progress)));
        agent.next(ServerMessage.More.class, more -> more.id() == id);
        return this;
    }

    void removed() {
        agent.next(ServerMessage.Remove.class, remove -> remove.attempt().equals(order.attempt()));
        answer(Report.Ending.REMOVED);
    }

    void answer(Report.Ending ending) {
        agent.report(new Report.Ended(order.attempt(), ending));
    }

    /** Its objects as a survey finds them, with this text after each digest. */
    List<MarkedObject> surveyed(String digestSuffix) {
        return order.objects().stream()
                .map(item -> new MarkedObject(
                        order.namespace(), item.ref(), item.ref().id(), order.attempt(), item.digest() + digestSuffix))
                .toList();
    }

    private static RunnableStatus status(Delegation.Item item, State state) {
        RunnableKind kind = RunnableKind.of(item.ref()).orElseThrow();
        int replicas = kind.holdsRoom() ? item.document().at("/spec/replicas").asInt(1) : 0;
        Integer exitCode = state.finished() ? Integer.valueOf(state == State.FAILED ? 3 : 0) : null;
        String reason = state == State.FAILED ? "Error" : null;
        String phase = state.name().charAt(0) + state.name().substring(1).toLowerCase(Locale.ROOT);
        List<PodStatus> pods = IntStream.range(0, state.started() ? replicas : 0)
                .mapToObj(i -> new PodStatus(item.ref().name() + "-" + i, "n0", phase, exitCode, reason))
                .toList();
        return new RunnableStatus(
                item.ref(),
                item.digest(),
                state == State.RUNNING && !kind.runsOnce() ? State.AVAILABLE : state,
                state.finished() ? 0 : replicas,
                state == State.RUNNING ? replicas : 0,
                reason,
                reason == null ? null : item.ref() + " exited with " + exitCode,
                exitCode,
                pods);
    }
}
