package dev.federation.server.core.workload;

import dev.federation.api.facts.PodSet;
import dev.federation.api.model.placement.Spread;
import dev.federation.api.rest.CheckView;
import dev.federation.api.rest.PermitView;
import dev.federation.api.rest.PlacementView;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.PodStatus;
import dev.federation.api.wire.RunnableStatus;
import java.util.Comparator;
import java.util.List;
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
                .map(attempt -> of(attempt, outcome != null && outcome.isCancellation()))
                .toList();
        return new WorkloadView(
                workload.key().namespace(),
                workload.key().name(),
                workload.id(),
                workload.revision().number(),
                new TreeMap<>(workload.revision().content().labels()),
                status.phase(),
                Milestone.DONE.reachedBy(workload),
                wantedReplicas(workload, placements),
                placements.stream().mapToInt(PlacementView::readyReplicas).sum(),
                outcome == null ? null : outcome.exitCode(),
                status.reason(),
                status.message(),
                workload.createdAt(),
                outcome == null ? null : outcome.at(),
                workload.permit().shown().stream().map(WorkloadViews::of).toList(),
                Permitting.awaited(workload)
                        .map(asking -> terms(workload, asking))
                        .orElse(null),
                placements,
                warnings);
    }

    /**
     * The current attempts, departing ones last, or the last of a finished workload; none that makes way for a new run.
     */
    public static List<Attempt> shown(Workload workload) {
        return workload.attempts().stream()
                .filter(attempt -> attempt.stands() || workload.outcome() != null || workload.deleting())
                .sorted(Comparator.comparing(attempt -> attempt.departure() != null))
                .toList();
    }

    /** A copy that is leaving counts only as far as nothing has been placed for it yet. */
    private static int wantedReplicas(Workload workload, List<PlacementView> placements) {
        boolean covered = Departing.isCovered(workload);
        int sum = placements.stream()
                .filter(placement -> !covered || placement.leaving() == null)
                .mapToInt(PlacementView::replicas)
                .sum();
        return covered || workload.placement().replicas() != Spread.DIVIDED
                ? sum
                : Math.min(
                        sum,
                        workload.revision().content().podSets().stream()
                                .mapToInt(PodSet::replicas)
                                .sum());
    }

    private static CheckView of(CheckState check) {
        return new CheckView(
                check.name(),
                check.rule().type(),
                check.rule().required(),
                check.outcome(),
                check.message(),
                check.by(),
                check.at());
    }

    private static PermitView terms(Workload workload, Permit.Asking asking) {
        return new PermitView(
                asking.cluster(),
                asking.since(),
                Permitting.hold(workload).map(Prospect::until).orElse(null),
                asking.deadline());
    }

    private static PlacementView of(Attempt attempt, boolean cancelled) {
        ObservedStatus sighting = attempt.sighting();
        // A member says no more of pods that it has been told to remove.
        boolean seen = sighting.lastSeen() == null && attempt.stands();
        boolean stopped = cancelled && attempt.goal() == Order.Goal.NONE && sighting.lastSeen() == null;
        int replicas = 0;
        for (PodSet pods : attempt.content().podSets()) {
            replicas += pods.kind().holdsRoom() ? attempt.wantedPods(pods) : podsOf(attempt, pods);
        }
        int ready = seen
                ? sighting.runnables().stream()
                        .mapToInt(RunnableStatus::readyPods)
                        .sum()
                : 0;
        List<PodStatus> pods = sighting.runnables().stream()
                .flatMap(status -> status.pods().stream())
                .map(pod -> seen ? pod : unseen(pod, stopped))
                .toList();
        return new PlacementView(
                attempt.cluster(),
                attempt.number(),
                attempt.order().revision().number(),
                replicas,
                ready,
                sighting.lastSeen(),
                attempt.departure() == null ? null : attempt.departure().toString(),
                pods);
    }

    /** A DaemonSet or CronJob has as many replicas as it has pods that have not ended. */
    private static int podsOf(Attempt attempt, PodSet pods) {
        return attempt.sighting()
                .of(attempt.content().objectOf(pods))
                .map(status -> Math.max(status.readyPods(), (int)
                        status.pods().stream().filter(pod -> !hasEnded(pod)).count()))
                .orElse(0);
    }

    private static PodStatus unseen(PodStatus pod, boolean stopped) {
        return hasEnded(pod)
                ? pod
                : new PodStatus(
                        pod.name(),
                        pod.node(),
                        stopped ? "Failed" : "Unknown",
                        null,
                        stopped ? Outcome.CANCELLED : null);
    }

    private static boolean hasEnded(PodStatus pod) {
        return pod.phase().equals("Succeeded") || pod.phase().equals("Failed");
    }
}
