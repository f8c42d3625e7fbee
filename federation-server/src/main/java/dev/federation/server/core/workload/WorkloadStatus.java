package dev.federation.server.core.workload;

import static java.util.Objects.requireNonNull;

import dev.federation.api.rest.Phase;
import dev.federation.api.text.Durations;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.scheduling.RejectionSummary;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a workload's state comes to, for its user: the phase, and why. */
public record WorkloadStatus(
        Phase phase, @Nullable String reason, @Nullable String message) {
    public static WorkloadStatus of(Workload workload) {
        Outcome outcome = workload.outcome();
        RestoreHold doubt = workload.doubt();
        if (doubt != null && (workload.deleting() || outcome == null)) {
            return new WorkloadStatus(
                    workload.deleting() ? Phase.DELETING : Phase.UNKNOWN, RestoreHold.REASON, doubt.describe());
        }
        if (workload.deleting()) {
            return new WorkloadStatus(
                    Phase.DELETING,
                    null,
                    workload.presences().stream()
                            .min(Comparator.comparing(present -> present.removalWaitsFor() == null))
                            .map(present -> "Waiting for cluster " + present.cluster()
                                    + " to confirm that its objects and pods are gone" + removal(present))
                            .orElse(null));
        }
        if (outcome != null) {
            Optional<String> more = doubt == null ? Cancelling.describeReturn(workload) : Optional.of(doubt.describe());
            String message = more.map(text -> (outcome.message() == null ? "" : outcome.message() + ". ") + text)
                    .orElse(outcome.message());
            return new WorkloadStatus(outcome.succeeded() ? Phase.SUCCEEDED : Phase.FAILED, outcome.reason(), message);
        }
        return live(workload);
    }

    /** A departing attempt speaks for the workload only while no other stands. */
    private static WorkloadStatus live(Workload workload) {
        List<Attempt> standing =
                workload.attempts().stream().filter(Attempt::stands).toList();
        List<Attempt> staying =
                standing.stream().filter(attempt -> attempt.departure() == null).toList();
        Optional<Attempt> unseen = (staying.isEmpty() ? standing : staying)
                .stream().filter(attempt -> !attempt.isSeen()).findFirst();
        if (unseen.isPresent()) {
            PendingReason why = workload.waiting().why();
            return new WorkloadStatus(
                    Phase.UNKNOWN,
                    "ClusterUnreachable",
                    "Cluster " + unseen.get().cluster() + " was last seen at "
                            + requireNonNull(unseen.get().sighting().lastSeen()).truncatedTo(ChronoUnit.SECONDS)
                            + (staying.isEmpty() && why != null ? ". It waits for another. " + why.message() : ""));
        }
        if (Permitting.awaited(workload).isPresent()) {
            return new WorkloadStatus(
                    Phase.WAITING,
                    PendingReason.CHECKS_PENDING,
                    "Waiting for " + Permitting.listed(workload.permit().unpassed()));
        }
        if (!standing.isEmpty()) {
            return standing(workload, standing, staying);
        }
        if (!workload.attempts().isEmpty()) {
            return new WorkloadStatus(
                    Phase.PENDING,
                    PendingReason.QUEUED,
                    "Waiting for cluster " + workload.attempts().get(0).cluster() + " to remove the previous attempt"
                            + removal(workload.attempts().get(0)));
        }
        return workload.candidates().isEmpty()
                ? queued(workload, Phase.PENDING)
                : new WorkloadStatus(
                        Phase.RESERVING, PendingReason.NOT_RESERVED_YET, Racing.describe(workload.candidates()));
    }

    private static WorkloadStatus standing(Workload workload, List<Attempt> standing, List<Attempt> staying) {
        Phase phase = standing.stream().anyMatch(attempt -> attempt.isSeen() && attempt.runs())
                ? Phase.RUNNING
                : Phase.PLACED;
        PendingReason halt = workload.rollout().halt();
        if (halt != null) {
            return new WorkloadStatus(phase, halt.reason(), halt.message());
        }
        for (Attempt attempt : staying) {
            if (attempt.goal() == Order.Goal.WITHDRAW) {
                return new WorkloadStatus(phase, "Withdrawing", in(workload, attempt, StartTimeout.failure(attempt)));
            }
        }
        List<Attempt> current = staying.stream()
                .filter(attempt -> attempt.isAt(workload.revision()))
                .toList();
        if (current.isEmpty() || workload.waiting().why() != null) {
            return queued(
                    workload, current.isEmpty() && standing.stream().allMatch(Attempt::isOver) ? Phase.PENDING : phase);
        }
        return current.stream()
                .flatMap(attempt -> hindered(workload, attempt, phase).stream())
                .findFirst()
                .orElseGet(() -> underWay(workload, phase, current.size(), staying.size()));
    }

    private static Optional<WorkloadStatus> hindered(Workload workload, Attempt attempt, Phase phase) {
        Report.Refusal refusal = attempt.sighting().refusal();
        if (refusal != null) {
            return Optional.of(new WorkloadStatus(phase, refusal.reason(), in(workload, attempt, refusal.message())));
        }
        Duration scaleUp = attempt.order().fitting().scaleUp();
        if (!scaleUp.isZero() && awaitsNodes(attempt)) {
            return Optional.of(new WorkloadStatus(
                    phase,
                    "ScalingUp",
                    "Waiting up to " + Durations.format(scaleUp) + " for the autoscaler of cluster " + attempt.cluster()
                            + " to add nodes"
                            + lack(attempt).map(lack -> ": " + lack).orElse("")));
        }
        return trouble(attempt)
                .map(status -> new WorkloadStatus(
                        phase,
                        status.reason(),
                        status.message() == null ? null : in(workload, attempt, status.message())));
    }

    /** An update has no probation, so there it shows in its pods, for as long as its rollout is watched. */
    private static boolean awaitsNodes(Attempt attempt) {
        return attempt.probation() != null
                || (attempt.availableBy() != null
                        && trouble(attempt)
                                .filter(status -> PendingReason.UNSCHEDULABLE.equals(status.reason()))
                                .isPresent());
    }

    private static WorkloadStatus underWay(Workload workload, Phase phase, int updated, int clusters) {
        if (updated < clusters) {
            return new WorkloadStatus(
                    phase,
                    "RollingOut",
                    "Revision " + workload.revision().number() + " has gone to " + updated + " of " + clusters
                            + " clusters");
        }
        return workload.attempts().stream()
                .filter(attempt -> attempt.departure() != null && !Departing.awaitsReturn(workload, attempt))
                .findFirst()
                .map(old -> new WorkloadStatus(
                        phase, "Moving", "Its copy in " + old.cluster() + " goes once the others are available"))
                .or(() -> workload.abandoned().stream()
                        .filter(old -> old.removalWaitsFor() != null)
                        .findFirst()
                        .map(old -> new WorkloadStatus(
                                phase, "Moving", "Its copy in " + old.cluster() + " is being removed" + removal(old))))
                .or(() -> deselected(workload, phase))
                .orElse(new WorkloadStatus(phase, null, null));
    }

    private static Optional<WorkloadStatus> deselected(Workload workload, Phase phase) {
        List<String> clusters = workload.deselected();
        return clusters.isEmpty()
                ? Optional.empty()
                : Optional.of(new WorkloadStatus(
                        phase,
                        "ClusterDeselected",
                        "The clusterSelector no longer matches " + RejectionSummary.some(clusters)
                                + ", where a copy still runs; send the bundle again to remove it"));
    }

    private static String removal(Attempt attempt) {
        return attempt.removalWaitsFor() == null ? "" : ": " + attempt.removalWaitsFor();
    }

    private static WorkloadStatus queued(Workload workload, Phase phase) {
        PendingReason why = workload.waiting().why();
        return why == null
                ? new WorkloadStatus(
                        phase,
                        PendingReason.QUEUED,
                        "Revision " + workload.revision().number() + " is waiting for its turn to be placed")
                : new WorkloadStatus(phase, why.reason(), why.message());
    }

    /** The first runnable that says what it waits for. An available CronJob's failed run comes after any other. */
    static Optional<RunnableStatus> trouble(Attempt attempt) {
        return attempt.sighting().runnables().stream()
                .filter(status -> attempt.reported() && status.reason() != null && !ObservedStatus.isFinal(status))
                .min(Comparator.comparing(status -> status.state() == RunnableStatus.State.AVAILABLE));
    }

    /** What the attempt waits for, in its member's words. */
    static Optional<String> lack(Attempt attempt) {
        return Optional.ofNullable(attempt.sighting().refusal())
                .map(Report.Refusal::message)
                .or(() -> trouble(attempt).map(RunnableStatus::message));
    }

    /** Names the cluster, where the workload has several. */
    static String in(Workload workload, Attempt attempt, String message) {
        return workload.attempts().size() > 1 ? attempt.cluster() + ": " + message : message;
    }

    /** For the history. */
    String describe() {
        if (message != null) {
            return reason == null ? message : reason + ": " + message;
        }
        return switch (phase) {
            case SUCCEEDED -> "Every Pod and Job succeeded";
            case RUNNING -> "It is running";
            default -> "Its cluster has it, and no pod runs yet";
        };
    }
}
