package dev.federation.agent.status;

import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.cache.StatusCause;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.PodStatus;
import dev.federation.api.wire.Report.Start;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.RunnableStatus.State;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/**
 * A runnable's status, and how far the scheduler is with its pods.
 *
 * @param needsLiveRead whether the watches leave a question open that a live read would answer
 */
public record RunnableProgress(RunnableStatus status, Start start, boolean needsLiveRead) {
    private static final Comparator<ObservedPod> PROBLEMS_FIRST = Comparator.comparing((ObservedPod pod) ->
                    pod.failed() || pod.problem() != null ? 0 : pod.ready() || pod.succeeded() ? 2 : 1)
            .thenComparing(pod -> pod.metadata().name());

    public static RunnableProgress of(StatusInputs inputs) {
        return of(inputs, false);
    }

    /** A Pod or Job that has run is never pending again, not even between its pods. */
    public static RunnableProgress of(StatusInputs inputs, boolean hasRun) {
        ComputedStatus computed = compute(inputs);
        StatusCause cause = computed.cause();
        List<PodStatus> pods = inputs.pods().stream()
                // A service's pods are deleted in every rollout, and that is no failure.
                .map(pod -> pod.runsOnce() || pod.isOf(RunnableKind.CRON_JOB) ? pod : pod.undisrupted())
                .sorted(PROBLEMS_FIRST)
                .limit(RunnableStatus.MAX_PODS)
                .map(RunnableProgress::describe)
                .toList();
        RunnableStatus status = new RunnableStatus(
                inputs.item().ref(),
                inputs.item().digest(),
                hasRun && computed.state() == State.PENDING ? State.RUNNING : computed.state(),
                computed.wantedPods(),
                inputs.countLive(ObservedPod::ready),
                cause == null || cause.reason().isEmpty() ? null : cause.reason(),
                cause == null || cause.message().isEmpty() ? null : cause.message(),
                computed.exitCode(),
                pods);
        return new RunnableProgress(status, computed.start(), computed.needsLiveRead());
    }

    /** The start state of the runnable that is furthest behind. */
    public static Start startOf(Collection<RunnableProgress> runnables) {
        Set<Start> starts = runnables.stream().map(RunnableProgress::start).collect(Collectors.toSet());
        return starts.contains(Start.WAITING) ? Start.WAITING : starts.contains(Start.HELD) ? Start.HELD : Start.BOUND;
    }

    /** How many pods the document asks for at first. */
    public static int initialPods(RunnableKind kind, JsonNode document) {
        JsonNode spec = document.path("spec");
        return switch (kind) {
            case POD -> 1;
            case JOB -> JobStatusRules.wantedPods(spec, 0, 0);
            case DEPLOYMENT, REPLICA_SET, STATEFUL_SET -> spec.path("replicas").intValue(1);
            case CRON_JOB, DAEMON_SET -> 0;
        };
    }

    private static ComputedStatus compute(StatusInputs inputs) {
        ObservedController controller = inputs.controller();
        if (inputs.kind() == RunnableKind.POD && !inputs.pods().isEmpty()) {
            return PodStatusRules.of(inputs, inputs.pods().get(0));
        }
        if (controller != null) {
            return inputs.kind() == RunnableKind.JOB
                    ? JobStatusRules.of(inputs, controller)
                    : LongRunningStatusRules.of(inputs, controller);
        }
        int asked = initialPods(inputs.kind(), inputs.item().document());
        return switch (inputs.existence()) {
            case NOT_CREATED, MISSING ->
                new ComputedStatus(State.ABSENT, asked, Start.WAITING, inputs.blocker(), null, false);
            case CREATED -> new ComputedStatus(State.PENDING, asked, Start.WAITING, null, null, true);
            case VANISHED -> ComputedStatus.vanished(inputs.item().ref());
        };
    }

    private static PodStatus describe(ObservedPod pod) {
        ObservedPod.Exit exit = pod.succeeded() ? null : pod.exit();
        StatusCause cause = pod.disruption() != null && pod.finished() ? pod.disruption() : pod.problem();
        String reason = cause != null ? cause.reason() : pod.failed() && exit != null ? exit.reason() : null;
        Integer exitCode = pod.succeeded() ? Integer.valueOf(0) : exit == null ? null : Integer.valueOf(exit.code());
        return new PodStatus(
                pod.metadata().name(), pod.node(), pod.failed() ? "Failed" : pod.phase(), exitCode, reason);
    }
}
