package dev.federation.server.lifecycle;

import dev.federation.api.rest.Phase;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a workload's state comes to, for its user: the phase, and why. */
public record Status(
        Phase phase, @Nullable String reason, @Nullable String message) {

    public static Status of(Workload workload) {
        Attempt attempt = workload.attempt();
        Outcome outcome = workload.outcome();
        Doubt doubt = workload.doubt();
        if (doubt != null && (workload.deleting() || outcome == null)) {
            return new Status(workload.deleting() ? Phase.DELETING : Phase.UNKNOWN, Doubt.REASON, doubt.describe());
        }
        if (workload.deleting()) {
            return new Status(
                    Phase.DELETING,
                    null,
                    workload.presences().stream()
                            .findFirst()
                            .map(present -> "Waiting for cluster " + present.cluster()
                                    + " to confirm that its objects and pods are gone")
                            .orElse(null));
        }
        if (outcome != null) {
            return new Status(
                    outcome.succeeded() ? Phase.SUCCEEDED : Phase.FAILED, outcome.reason(), outcome.message());
        }
        boolean unseen =
                attempt != null && attempt.stands() && attempt.sighting().lastSeen() != null;
        if (!unseen && Permitting.awaited(workload).isPresent()) {
            return new Status(
                    Phase.WAITING,
                    Holdup.CHECKS_PENDING,
                    "Waiting for " + Permitting.listed(workload.permit().unpassed()));
        }
        if (attempt == null) {
            return workload.candidates().isEmpty()
                    ? queued(workload, Phase.PENDING)
                    : new Status(Phase.RESERVING, Holdup.NOT_RESERVED_YET, Racing.describe(workload.candidates()));
        }
        if (!attempt.stands()) {
            return new Status(
                    Phase.PENDING,
                    Holdup.QUEUED,
                    "Waiting for cluster " + attempt.cluster() + " to remove the previous attempt");
        }
        Instant lastSeen = attempt.sighting().lastSeen();
        if (lastSeen != null) {
            return new Status(
                    Phase.UNKNOWN,
                    "ClusterUnreachable",
                    "Cluster " + attempt.cluster() + " was last seen at " + lastSeen.truncatedTo(ChronoUnit.SECONDS));
        }
        return standing(workload, attempt);
    }

    private static Status standing(Workload workload, Attempt attempt) {
        Phase phase = runs(attempt) ? Phase.RUNNING : Phase.PLACED;
        if (attempt.goal() == Order.Goal.WITHDRAW) {
            return new Status(phase, "Withdrawing", SecondThoughts.failure(attempt));
        }
        if (attempt.order().revision().number() != workload.revision().number()) {
            return queued(workload, attempt.isOver() ? Phase.PENDING : phase);
        }
        Report.Refusal refusal = attempt.sighting().refusal();
        if (refusal != null) {
            return new Status(phase, refusal.reason(), refusal.message());
        }
        return trouble(attempt)
                .map(status -> new Status(phase, status.reason(), status.message()))
                .orElse(new Status(phase, null, null));
    }

    private static Status queued(Workload workload, Phase phase) {
        Holdup why = workload.waiting().why();
        return why == null
                ? new Status(
                        phase,
                        Holdup.QUEUED,
                        "Revision " + workload.revision().number() + " is waiting for its turn to be placed")
                : new Status(phase, why.reason(), why.message());
    }

    /** A bundle with no runnable runs once its objects are there. */
    private static boolean runs(Attempt attempt) {
        return attempt.content().podSets().isEmpty() ? attempt.sighting().applied() : attempt.hasStarted();
    }

    /** The first runnable that says what it waits for. */
    static Optional<RunnableStatus> trouble(Attempt attempt) {
        return attempt.sighting().runnables().stream()
                .filter(status -> attempt.reported() && status.reason() != null && !Sighting.isFinal(status))
                .findFirst();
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
