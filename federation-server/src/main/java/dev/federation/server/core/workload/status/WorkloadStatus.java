package dev.federation.server.core.workload.status;

import static java.time.temporal.ChronoUnit.SECONDS;

import dev.federation.api.rest.Phase;
import dev.federation.api.text.Durations;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.scheduling.RejectionSummary;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.AttemptPhase;
import dev.federation.server.core.workload.CheckState;
import dev.federation.server.core.workload.EvictionRules;
import dev.federation.server.core.workload.Mode;
import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.PendingReason;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Workload;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A workload's phase, with the reason and the message that its user sees. */
public record WorkloadStatus(
        Phase phase, @Nullable String reason, @Nullable String message) {
    public static WorkloadStatus of(Workload workload) {
        Outcome outcome = workload.outcome();
        String hold = workload.mode() instanceof Mode.RestoreHold held ? describe(held) : null;
        if (hold != null && (workload.deleting() || outcome == null)) {
            return new WorkloadStatus(
                    workload.deleting() ? Phase.DELETING : Phase.UNKNOWN, Mode.RestoreHold.REASON, hold);
        }
        if (workload.deleting()) {
            String message = workload.existing().stream()
                    .min(Comparator.comparing((Attempt one) -> one.removalWaitsFor() == null)
                            .thenComparing(Attempt::isAbandoned))
                    .map(one -> "Waiting for cluster " + one.cluster()
                            + " to confirm that its objects and pods are gone" + removal(one))
                    .orElse(null);
            return new WorkloadStatus(Phase.DELETING, null, message);
        }
        if (outcome == null) {
            return live(workload);
        }
        String more = hold == null ? describeReturn(workload) : hold;
        String message =
                more == null ? outcome.message() : (outcome.message() == null ? "" : outcome.message() + ". ") + more;
        return new WorkloadStatus(outcome.succeeded() ? Phase.SUCCEEDED : Phase.FAILED, outcome.reason(), message);
    }

    /** For the history. */
    public String describe() {
        if (message != null) {
            return reason == null ? message : reason + ": " + message;
        }
        return switch (phase) {
            case SUCCEEDED -> "Every Pod and Job succeeded";
            case RUNNING -> "It is running";
            default -> "Its cluster has it, and no pod runs yet";
        };
    }

    /** An evicted attempt speaks for the workload only while no other runs. */
    private static WorkloadStatus live(Workload workload) {
        List<Attempt> running = workload.attempts(Attempt::mayRun);
        List<Attempt> staying = workload.attempts(one -> one.mayRun() && one.stays());
        for (Attempt attempt : staying.isEmpty() ? running : staying) {
            Instant lastSeen = attempt.observed().lastSeen();
            if (lastSeen != null) {
                PendingReason why = workload.queue().why();
                String seen = "Cluster " + attempt.cluster() + " was last seen at " + lastSeen.truncatedTo(SECONDS);
                String next = staying.isEmpty() && why != null ? ". It waits for another. " + why.message() : "";
                return new WorkloadStatus(Phase.UNKNOWN, "ClusterUnreachable", seen + next);
            }
        }
        if (Permits.awaited(workload).isPresent()) {
            String checks = CheckState.list(workload.permit().unpassed());
            return new WorkloadStatus(Phase.WAITING, PendingReason.CHECKS_PENDING, "Waiting for " + checks);
        }
        if (!running.isEmpty()) {
            return placed(workload, running, staying);
        }
        if (!workload.placed().isEmpty()) {
            Attempt old = workload.placed().get(0);
            String message = "Waiting for cluster " + old.cluster() + " to remove the previous attempt" + removal(old);
            return new WorkloadStatus(Phase.PENDING, PendingReason.QUEUED, message);
        }
        String race = workload.candidates().stream()
                .map(one -> one.cluster()
                        + (one.observed().waitingFor() == null
                                ? ""
                                : " (" + one.observed().waitingFor() + ")"))
                .collect(Collectors.joining(" or "));
        return race.isEmpty()
                ? queued(workload, Phase.PENDING)
                : new WorkloadStatus(
                        Phase.RESERVING, PendingReason.NOT_RESERVED_YET, "Waiting for a reservation in " + race);
    }

    private static WorkloadStatus placed(Workload workload, List<Attempt> running, List<Attempt> staying) {
        Phase phase = running.stream().anyMatch(one -> one.isSeen() && one.runs()) ? Phase.RUNNING : Phase.PLACED;
        PendingReason halt = workload.halt();
        if (halt != null) {
            return new WorkloadStatus(phase, halt.reason(), halt.message());
        }
        for (Attempt attempt : staying) {
            if (attempt.phase() instanceof AttemptPhase.Withdrawing withdrawing) {
                return new WorkloadStatus(phase, "Withdrawing", workload.naming(attempt, withdrawing.why()));
            }
        }
        List<Attempt> current = workload.attempts(one -> one.mayRun() && one.stays() && one.isAt(workload.revision()));
        if (current.isEmpty() || workload.queue().why() != null) {
            return queued(
                    workload,
                    current.isEmpty() && running.stream().allMatch(Attempt::hasFinished) ? Phase.PENDING : phase);
        }
        return current.stream()
                .flatMap(attempt -> hindered(workload, attempt, phase).stream())
                .findFirst()
                .orElseGet(() -> underWay(workload, phase, current.size(), staying.size()));
    }

    private static Optional<WorkloadStatus> hindered(Workload workload, Attempt attempt, Phase phase) {
        Report.Refusal refusal = attempt.observed().refusal();
        if (refusal != null) {
            return Optional.of(
                    new WorkloadStatus(phase, refusal.reason(), workload.naming(attempt, refusal.message())));
        }

        Optional<RunnableStatus> trouble = attempt.trouble();
        // An update does not go through Starting, so only its pods show that it waits for nodes.
        String reason = trouble.map(RunnableStatus::reason).orElse(null);
        boolean unschedulable = attempt.availableBy() != null && PendingReason.UNSCHEDULABLE.equals(reason);
        if (!attempt.scaleUp().isZero() && (attempt.isProvisional() || unschedulable)) {
            String waiting = "Waiting up to " + Durations.format(attempt.scaleUp()) + " for the autoscaler of cluster ";
            String message = waiting + attempt.cluster() + " to add nodes" + attempt.problem(": ");
            return Optional.of(new WorkloadStatus(phase, "ScalingUp", message));
        }
        return trouble.map(status -> new WorkloadStatus(
                phase, reason, status.message() == null ? null : workload.naming(attempt, status.message())));
    }

    private static WorkloadStatus underWay(Workload workload, Phase phase, int updated, int clusters) {
        if (updated < clusters) {
            String progress = " has gone to " + updated + " of " + clusters + " clusters";
            return new WorkloadStatus(
                    phase, "RollingOut", "Revision " + workload.revision().number() + progress);
        }
        List<String> moves = new ArrayList<>();
        workload.clusters(old -> old.isPlaced() && old.isEvicted() && !EvictionRules.awaitsReturn(workload, old))
                .forEach(cluster -> moves.add("Its copy in " + cluster + " goes once the others are available"));
        workload.attempts(old -> old.isAbandoned() && old.removalWaitsFor() != null)
                .forEach(old -> moves.add("Its copy in " + old.cluster() + " is being removed" + removal(old)));
        if (!moves.isEmpty()) {
            return new WorkloadStatus(phase, "Moving", moves.get(0));
        }
        if (workload.deselected().isEmpty()) {
            return new WorkloadStatus(phase, null, null);
        }
        String message = "The clusterSelector no longer matches " + RejectionSummary.some(workload.deselected())
                + ", where a copy still runs; send the bundle again to remove it";
        return new WorkloadStatus(phase, "ClusterDeselected", message);
    }

    private static WorkloadStatus queued(Workload workload, Phase phase) {
        PendingReason why = workload.queue().why();
        String turn = "Revision " + workload.revision().number() + " is waiting for its turn to be placed";
        return why == null
                ? new WorkloadStatus(phase, PendingReason.QUEUED, turn)
                : new WorkloadStatus(phase, why.reason(), why.message());
    }

    /** How far a cancelled update has been undone; null for any other workload. */
    private static @Nullable String describeReturn(Workload workload) {
        Revision good = workload.previous();
        if (good == null || !workload.isReverting()) {
            return null;
        }
        List<Attempt> staying = workload.staying();
        if (!staying.isEmpty() && staying.stream().allMatch(attempt -> attempt.isAt(good) && attempt.isAvailable())) {
            return "It is back at revision " + good.number();
        }
        PendingReason why = workload.queue().why();
        String problem = staying.stream()
                .map(one -> one.problem(". "))
                .filter(text -> !text.isEmpty())
                .findFirst()
                .orElse("");
        return "It is going back to revision " + good.number() + (why == null ? problem : ". " + why.message());
    }

    private static String describe(Mode.RestoreHold hold) {
        if (hold.differsIn() == null && !hold.confirmedIn().isEmpty()) {
            return "The database was restored from a backup. Its objects in "
                    + RejectionSummary.some(hold.confirmedIn().stream().sorted().toList())
                    + " are as expected, but it may have run in other clusters since."
                    + " Resume it to go on from the backup";
        }
        String finding = hold.differsIn() == null
                ? "no cluster has shown this workload's objects, so it may have run or been deleted since."
                        + " Resume it to go on from the backup"
                : "cluster " + hold.differsIn() + " has objects of this workload that the backup does not explain."
                        + " Send the bundle that runs there, or resume it to impose the backup's state";
        return "The database was restored from a backup, and " + finding
                + "; delete it with force to forget it and touch nothing";
    }

    private static String removal(Attempt attempt) {
        return attempt.removalWaitsFor() == null ? "" : ": " + attempt.removalWaitsFor();
    }
}
