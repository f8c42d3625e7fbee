package dev.federation.server.core.workload.status;

import dev.federation.api.facts.PodSet;
import dev.federation.api.rest.CheckView;
import dev.federation.api.rest.PermitView;
import dev.federation.api.rest.PlacementView;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.PodStatus;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.CheckRule;
import dev.federation.server.core.workload.CheckState;
import dev.federation.server.core.workload.Deadlines;
import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.Permit;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.Workload;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A workload as the REST API shows it. */
public final class WorkloadViews {
    private WorkloadViews() {}

    public static WorkloadView of(Workload workload) {
        return of(workload, null);
    }

    public static WorkloadView of(Workload workload, @Nullable List<String> warnings) {
        WorkloadStatus status = WorkloadStatus.of(workload);
        Outcome outcome = workload.outcome();
        List<PlacementView> placements = shown(workload).stream()
                .map(one -> of(one, outcome != null && outcome.isCancellation()))
                .toList();
        return new WorkloadView(
                workload.key().namespace(),
                workload.key().name(),
                workload.id(),
                workload.revision().number(),
                new TreeMap<>(workload.revision().spec().labels()),
                status.phase(),
                WaitCondition.DONE.reachedBy(workload),
                wantedReplicas(workload, placements),
                placements.stream().mapToInt(PlacementView::readyReplicas).sum(),
                outcome == null ? null : outcome.exitCode(),
                status.reason(),
                status.message(),
                workload.createdAt(),
                outcome == null ? null : outcome.at(),
                workload.permit().shown().stream().map(WorkloadViews::of).toList(),
                Permits.awaited(workload).map(asked -> terms(workload, asked)).orElse(null),
                placements,
                warnings);
    }

    /** The attempts that run, with evicted ones last. Those that were removed count once the workload has ended. */
    public static List<Attempt> shown(Workload workload) {
        return workload.placed().stream()
                .filter(attempt -> attempt.mayRun() || !workload.isLive())
                .sorted(Comparator.comparing(Attempt::isEvicted))
                .toList();
    }

    /** An evicted copy counts only as far as nothing has been placed to replace it. */
    private static int wantedReplicas(Workload workload, List<PlacementView> placements) {
        boolean covered = workload.isCovered();
        int sum = placements.stream()
                .filter(one -> !covered || one.leaving() == null)
                .mapToInt(PlacementView::replicas)
                .sum();
        int written = workload.revision().spec().replicas();
        return !covered && workload.policy().dividesReplicas() ? Math.min(sum, written) : sum;
    }

    private static CheckView of(CheckState check) {
        CheckRule rule = check.rule();
        return new CheckView(
                rule.name(), rule.type(), rule.required(), check.outcome(), check.message(), check.by(), check.at());
    }

    private static PermitView terms(Workload workload, Permit.Request asked) {
        Optional<Attempt> hold = workload.attempts(Attempt::isHeld).stream().findFirst();
        Instant heldUntil = hold.flatMap(Deadlines::ofPhase).orElse(null);
        return new PermitView(asked.cluster(), asked.since(), heldUntil, asked.deadline());
    }

    private static PlacementView of(Attempt attempt, boolean cancelled) {
        List<RunnableStatus> runnables = attempt.observed().runnables();
        // A member stops reporting on pods that it has been told to remove.
        boolean seen = attempt.isSeen() && attempt.mayRun();
        boolean stopped = cancelled && attempt.isGone() && attempt.isSeen();
        int replicas = replicas(attempt);
        int ready =
                seen ? runnables.stream().mapToInt(RunnableStatus::readyPods).sum() : 0;
        List<PodStatus> pods = runnables.stream()
                .flatMap(status -> status.pods().stream())
                .map(pod -> seen || hasEnded(pod) ? pod : unseen(pod, stopped))
                .toList();
        return new PlacementView(
                attempt.cluster(),
                attempt.number(),
                attempt.order().revision(),
                replicas,
                ready,
                attempt.observed().lastSeen(),
                Objects.toString(attempt.eviction(), null),
                pods);
    }

    /** A DaemonSet or CronJob has as many replicas as it has pods that have not ended. */
    private static int replicas(Attempt attempt) {
        List<PodSet> podSets = attempt.spec().podSets();
        int wanted = podSets.stream()
                .filter(pods -> pods.kind().holdsRoom())
                .mapToInt(attempt::wantedPods)
                .sum();
        int counted = podSets.stream()
                .filter(pods -> !pods.kind().holdsRoom())
                .flatMap(pods -> attempt.statusOf(pods).stream())
                .distinct()
                .mapToInt(status -> Math.max(status.readyPods(), (int)
                        status.pods().stream().filter(pod -> !hasEnded(pod)).count()))
                .sum();
        return wanted + counted;
    }

    private static PodStatus unseen(PodStatus pod, boolean stopped) {
        return new PodStatus(
                pod.name(), pod.node(), stopped ? "Failed" : "Unknown", null, stopped ? Outcome.CANCELLED : null);
    }

    private static boolean hasEnded(PodStatus pod) {
        return pod.phase().equals("Succeeded") || pod.phase().equals("Failed");
    }
}
