package dev.federation.agent.status;

import dev.federation.agent.inventory.Cause;
import dev.federation.agent.inventory.SeenController;
import dev.federation.agent.inventory.SeenPod;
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
 * How a runnable is doing.
 *
 * @param needsLiveRead whether the watches leave a question open that a live read would answer
 */
public record Standing(RunnableStatus status, Start start, boolean needsLiveRead) {
    private static final Comparator<SeenPod> TROUBLE_FIRST = Comparator.comparing(
                    (SeenPod pod) -> pod.failed() || pod.trouble() != null ? 0 : pod.ready() || pod.succeeded() ? 2 : 1)
            .thenComparing(pod -> pod.metadata().name());

    public static Standing of(Evidence evidence) {
        return of(evidence, false);
    }

    /** A Pod or Job that has run is never pending again, not even between its pods. */
    public static Standing of(Evidence evidence, boolean hasRun) {
        Verdict verdict = judge(evidence);
        Cause cause = verdict.cause();
        List<PodStatus> pods = evidence.pods().stream()
                // A service's pods are deleted in every rollout, and that is no failure.
                .map(pod -> pod.runsOnce() || pod.isOf(RunnableKind.CRON_JOB) ? pod : pod.undisrupted())
                .sorted(TROUBLE_FIRST)
                .limit(RunnableStatus.MAX_PODS)
                .map(Standing::describe)
                .toList();
        RunnableStatus status = new RunnableStatus(
                evidence.item().ref(),
                evidence.item().digest(),
                hasRun && verdict.state() == State.PENDING ? State.RUNNING : verdict.state(),
                verdict.wantedPods(),
                evidence.countLive(SeenPod::ready),
                cause == null || cause.reason().isEmpty() ? null : cause.reason(),
                cause == null || cause.message().isEmpty() ? null : cause.message(),
                verdict.exitCode(),
                pods);
        return new Standing(status, verdict.start(), verdict.needsLiveRead());
    }

    /** That of the one that is least far. */
    public static Start startOf(Collection<Standing> standings) {
        Set<Start> starts = standings.stream().map(Standing::start).collect(Collectors.toSet());
        return starts.contains(Start.WAITING) ? Start.WAITING : starts.contains(Start.HELD) ? Start.HELD : Start.BOUND;
    }

    /** How many pods the document asks for at first. */
    public static int askedPods(RunnableKind kind, JsonNode document) {
        JsonNode spec = document.path("spec");
        return switch (kind) {
            case POD -> 1;
            case JOB -> JobVerdict.wantedPods(spec, 0, 0);
            case DEPLOYMENT, REPLICA_SET, STATEFUL_SET -> spec.path("replicas").intValue(1);
            case CRON_JOB, DAEMON_SET -> 0;
        };
    }

    private static Verdict judge(Evidence evidence) {
        SeenController controller = evidence.controller();
        if (evidence.kind() == RunnableKind.POD && !evidence.pods().isEmpty()) {
            return PodVerdict.of(evidence, evidence.pods().get(0));
        }
        if (controller != null) {
            return evidence.kind() == RunnableKind.JOB
                    ? JobVerdict.of(evidence, controller)
                    : ServiceVerdict.of(evidence, controller);
        }
        int asked = askedPods(evidence.kind(), evidence.item().document());
        return switch (evidence.existence()) {
            case NOT_CREATED, MISSING ->
                new Verdict(State.ABSENT, asked, Start.WAITING, evidence.hindrance(), null, false);
            case CREATED -> new Verdict(State.PENDING, asked, Start.WAITING, null, null, true);
            case VANISHED -> Verdict.vanished(evidence.item().ref());
        };
    }

    private static PodStatus describe(SeenPod pod) {
        SeenPod.Exit exit = pod.succeeded() ? null : pod.exit();
        Cause cause = pod.disruption() != null && pod.finished() ? pod.disruption() : pod.trouble();
        String reason = cause != null ? cause.reason() : pod.failed() && exit != null ? exit.reason() : null;
        Integer exitCode = pod.succeeded() ? Integer.valueOf(0) : exit == null ? null : Integer.valueOf(exit.code());
        return new PodStatus(
                pod.metadata().name(), pod.node(), pod.failed() ? "Failed" : pod.phase(), exitCode, reason);
    }
}
