package dev.federation.server.core.workload.lifecycle;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.text.Durations;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.scheduling.RejectionSummary;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.AttemptPhase;
import dev.federation.server.core.workload.Deadlines;
import dev.federation.server.core.workload.ObservedStatus;
import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.PendingReason;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.RevisionPhase;
import dev.federation.server.core.workload.Revisions;
import dev.federation.server.core.workload.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Follows the latest revision through its clusters, until it is complete, has halted or has ended. */
final class Rollouts {
    private static final String DEADLINE_EXCEEDED = "ProgressDeadlineExceeded";

    private Rollouts() {}

    /** For an attempt that has just been ordered something new. Only services have a deadline to become available. */
    static Attempt withDeadline(Attempt attempt, Instant now) {
        Duration time = attempt.placement().rollout().progressDeadline();
        return attempt.availableBy(attempt.finishes() ? null : now.plus(time).plus(attempt.scaleUp()));
    }

    /** The revision fails with its first Pod or Job. It succeeds once all have, and no cluster is still to run it. */
    static void concludeRevision(WorkloadUpdate update) {
        Workload workload = update.workload();
        if (!workload.isLive() || workload.revision().runs().isEmpty()) {
            return;
        }
        Revision latest = workload.revision();
        List<Attempt> heard =
                workload.attempts(one -> one.stays() && one.mayRun() && one.isAt(latest) && one.reported());
        boolean nothingWaits = workload.queue().why() == null
                && workload.queue().avoided().isEmpty()
                && Permits.jobWaits(workload).isEmpty();
        boolean all =
                heard.size() == workload.staying().size() && (workload.policy().usesOneCluster() || nothingWaits);
        outcomeOf(workload, heard, update.now)
                .filter(outcome -> all || !outcome.succeeded())
                .ifPresent(outcome -> {
                    // The outcome may come from another cluster, so an attempt that has created nothing can still be
                    // withdrawn.
                    workload.attempts(one -> one.isActive() && (one.observed().applied() || one.hasStarted()))
                            .forEach(attempt -> update.move(attempt, new AttemptPhase.Running()));
                    update.end(outcome);
                });
    }

    static Optional<Outcome> outcomeOf(Workload workload, List<Attempt> attempts, Instant now) {
        for (Attempt attempt : attempts) {
            for (RunnableStatus status : attempt.observed().runnables()) {
                if (ObservedStatus.isFinal(status) && status.state() == RunnableStatus.State.FAILED) {
                    String why = requireNonNullElse(status.message(), status.ref() + " failed");
                    String reason = requireNonNullElse(status.reason(), "Failed");
                    return Optional.of(
                            new Outcome(false, status.exitCode(), reason, workload.naming(attempt, why), now));
                }
            }
        }
        boolean succeeded = !attempts.isEmpty()
                && attempts.stream().allMatch(one -> one.observed().applied() && one.hasFinished());
        return succeeded ? Optional.of(new Outcome(true, 0, null, null, now)) : Optional.empty();
    }

    /** Halts the rollout at the first cluster in which the revision does not become available. */
    static void haltIfStuck(WorkloadUpdate update) {
        Revision latest = update.revision();
        boolean othersWait = update.workload().hasAttempt(other -> other.stays() && !other.isAt(latest));
        for (Attempt attempt : update.attempts(Attempt::isActive)) {
            boolean watched = !attempt.isEvicted() && Deadlines.isRollingOut(update.workload(), attempt);
            if (attempt.isAvailable()) {
                if (attempt.availableBy() != null
                        || !attempt.order().fitting().earlierCosts().isEmpty()) {
                    update.set(attempt.with(attempt.order().available()).availableBy(null));
                }
            } else if (watched && attempt.availableBy() != null) {
                checkProgress(update, attempt);
            } else if (watched && othersWait && !attempt.finishes() && attempt.isSeen() && attempt.reported()) {
                // It was available and is no longer, which holds up the clusters that are still to be updated.
                Attempt again = withDeadline(attempt, update.now);
                update.set(again);
                checkProgress(update, again);
            }
        }
    }

    private static void checkProgress(WorkloadUpdate update, Attempt attempt) {
        Report.Refusal refusal = attempt.reported() ? attempt.observed().refusal() : null;
        RunnableStatus trouble = attempt.trouble().orElse(null);

        if (refusal != null && attempt.isInvalidUpdate()) {
            haltAt(update, attempt, refusal.reason(), refusal.message());
        } else if (trouble != null && DEADLINE_EXCEEDED.equals(trouble.reason())) {
            String why = requireNonNullElse(trouble.message(), trouble.ref() + " makes no progress");
            haltAt(update, attempt, DEADLINE_EXCEEDED, why);
        } else if (update.isDue(Deadlines.ofRollout(update.workload(), attempt))) {
            String within =
                    Durations.format(update.workload().placement().rollout().progressDeadline());
            haltAt(update, attempt, DEADLINE_EXCEEDED, "Not available within " + within + attempt.problem(": "));
        }
    }

    private static void haltAt(WorkloadUpdate update, Attempt attempt, String reason, String why) {
        Workload workload = update.workload();
        List<String> rest = workload.clusters(other -> other.stays() && !other.isAt(workload.revision()));
        String before = rest.isEmpty() ? "" : ". The rollout has halted before " + RejectionSummary.some(rest);
        halt(update, attempt.cluster(), reason, workload.naming(attempt, why) + before);
    }

    static void halt(WorkloadUpdate update, String cluster, String reason, String message) {
        update.move(new RevisionPhase.Halted(new PendingReason(reason, message)));
        update.note(cluster, "Halted", reason + ": " + message);
    }

    /** Lets go of the earlier revisions once the latest has proved itself, and keeps track of the last good one. */
    static void chooseRevisionToServe(WorkloadUpdate update) {
        complete(update);
        Workload workload = update.workload();
        Revisions revisions = workload.revisions();
        Revision overtaken = workload.wasSent() || workload.staying().isEmpty() ? null : revisions.overtaken();
        if (overtaken != null
                && allStaying(workload, overtaken, Attempt::isDone)
                && overtaken.policy().isExact(overtaken, workload.staying())) {
            update.set(revisions.withLastGood(overtaken).withPrevious(overtaken));
        } else if (revisions.lastGood() != null
                && workload.isLive()
                && workload.isCovered()
                && allStaying(workload, workload.revision(), Attempt::isDone)) {
            update.set(revisions.withLastGood(null));
        }
    }

    /** A halt ends only if no cluster is left to update, since whoever waited was told that the rollout had failed. */
    private static void complete(WorkloadUpdate update) {
        Workload workload = update.workload();
        boolean halted = workload.halt() != null;
        boolean nowhere = workload.placed().isEmpty();
        // After a check's Job has failed, only a bundle that keeps together can still succeed, in another cluster.
        boolean jobFailed = workload.permit().clusters().stream()
                .anyMatch(one -> one.failure().isPresent());
        boolean staysHalted =
                halted && jobFailed && (nowhere || !workload.policy().usesOneCluster());
        if (!workload.isLive() || staysHalted || workload.revision().phase() instanceof RevisionPhase.Complete) {
            return;
        }
        // During a halt the previous revision is the one to serve, and the latest may have renamed its Deployments.
        boolean covered = workload.isCovered()
                || workload.policy().covers(workload.revision().spec(), workload.staying());
        if (halted && nowhere) {
            update.move(new RevisionPhase.RollingOut());
        } else if (covered && allStaying(workload, workload.revision(), Attempt::isAvailable)) {
            update.move(new RevisionPhase.Complete());
            update.forgetPrevious();
        }
    }

    private static boolean allStaying(Workload workload, Revision revision, Predicate<Attempt> test) {
        return workload.staying().stream().allMatch(attempt -> attempt.isAt(revision) && test.test(attempt));
    }
}
