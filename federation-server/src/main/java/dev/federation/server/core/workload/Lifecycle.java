package dev.federation.server.core.workload;

import static java.util.Objects.requireNonNull;

import dev.federation.api.rest.Phase;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every transition of a workload starts here. */
public final class Lifecycle {
    private Lifecycle() {}

    /** A new workload, whose first revision follows the last that its name had. */
    public static Transition begin(
            UUID id,
            WorkloadKey key,
            int lastRevision,
            Event.Submitted submitted,
            @Nullable CheckRequest answers,
            Instant now) {
        Workload workload = new Workload(
                id,
                key,
                now,
                Revision.of(lastRevision + 1, submitted, false, Inheritance.NOTHING),
                Rollout.NONE,
                Permit.NO_CHECKS,
                QueueState.from(now),
                0,
                List.of(),
                List.of(),
                List.of(),
                null,
                false,
                answers,
                null);
        return Transition.to(
                workload, now, "Submitted", "Revision " + workload.revision().number());
    }

    /**
     * An event that does not apply any more leaves the workload as it is.
     *
     * @throws Declined if a user's request cannot be granted now
     */
    public static Transition step(Workload workload, Event event, Instant now) {
        Transition transition = consequences(apply(workload, event, now), now);
        Workload next = transition.next();
        if (next == null || next.deleting()) {
            return next != null && next.presences().stream().allMatch(Racing::releasesItself)
                    ? Transition.GONE
                    : transition;
        }
        WorkloadStatus before = WorkloadStatus.of(workload);
        WorkloadStatus after = WorkloadStatus.of(next);
        boolean worthNoting = after.phase() != before.phase()
                && after.phase() != Phase.PENDING
                && !(event instanceof Event.Placed)
                && (before.phase() != Phase.WAITING || next.outcome() != null);
        return worthNoting ? transition.noting(now, after.phase().toString(), after.describe()) : transition;
    }

    /** What follows from the state of all its attempts together, whatever the event was. */
    private static Transition consequences(Transition transition, Instant now) {
        Workload workload = transition.next();
        if (workload == null || workload.deleting() || workload.doubt() != null) {
            return transition;
        }
        Workload concluded = RollingOut.concluded(Following.concluded(JobChecks.reconsidered(workload), now));
        Transition finished = Departing.finish(Departing.reconsidered(LastGood.updated(concluded), now), now);
        Workload next = CronJobHandover.reconsidered(requireNonNull(finished.next()));
        if (next.waiting().why() != null
                && !next.attempts().isEmpty()
                && ClusterPermits.awaited(next).isEmpty()
                && QueuedWorkloads.of(next).isEmpty()) {
            next = next.with(next.waiting().because(null));
        }
        return new Transition(
                next,
                Stream.concat(transition.notes().stream(), finished.notes().stream())
                        .toList());
    }

    private static Transition apply(Workload workload, Event event, Instant now) {
        if (event instanceof Event.ClusterRemoved removed) {
            return inCluster(JobChecks.forgetting(workload, removed.cluster()), removed, now);
        }
        if (event instanceof Event.InCluster local) {
            return inCluster(workload, local, now);
        }
        if (event instanceof Event.Submitted submitted) {
            return Resubmission.of(workload, submitted, now);
        }
        if (event instanceof Event.Deleted deleted) {
            // No hold is needed any more: all that can be ordered from now on is the removal that the user asked for.
            return deleted.force() ? Transition.GONE : delete(workload.doubted(null), now);
        }
        if (event instanceof Event.Cancelled cancelled) {
            Restoring.requireNotHeld(workload, "cancelled");
            return Cancelling.cancel(workload, cancelled, now);
        }
        if (event instanceof Event.LogsStored stored) {
            return CleaningUp.logsStored(workload, stored.attempt());
        }
        if (event instanceof Event.Rescheduled rescheduled) {
            return Moving.reschedule(workload, rescheduled.force(), now);
        }
        if (event instanceof Event.Placed placed) {
            return Queueing.place(workload, placed, now);
        }
        if (event instanceof Event.Parked parked) {
            return Queueing.park(workload, parked.why(), now);
        }
        if (event instanceof Event.ChecksDefined defined) {
            return Resubmission.oncePermitted(Permitting.under(workload, defined.rules(), now));
        }
        if (event instanceof Event.Answered answer) {
            return Resubmission.oncePermitted(Permitting.onAnswer(workload, answer, now));
        }
        if (event instanceof Event.Judged judged) {
            return Resubmission.oncePermitted(Permitting.onVerdict(workload, judged, now));
        }
        if (event instanceof Event.HoldEnded ended) {
            return Permitting.giveRoomBack(workload, ended.why(), now);
        }
        if (event instanceof Event.Restored) {
            return Restoring.restored(workload, now);
        }
        if (event instanceof Event.Surveyed survey) {
            return Restoring.surveyed(workload, survey, now);
        }
        if (event instanceof Event.Resumed resumed) {
            return Restoring.resume(workload, resumed, now);
        }
        Workload forgiving = workload.with(workload.waiting().forgiving(now));
        return StartTimeout.atDeadline(forgiving, now)
                .or(() -> RollingOut.atDeadline(forgiving, now))
                .or(() -> Permitting.atDeadline(forgiving, now))
                .or(() -> Racing.atDeadline(forgiving, now))
                .or(() -> Queueing.atDeadline(forgiving, now))
                .or(() -> CleaningUp.atDeadline(forgiving, now))
                .orElse(Transition.to(forgiving));
    }

    private static Transition inCluster(Workload workload, Event.InCluster event, Instant now) {
        for (Prospect prospect : workload.prospects()) {
            if (prospect.cluster().equals(event.cluster())) {
                if (event instanceof Event.ClusterRemoved) {
                    return Transition.to(workload.without(prospect));
                }
                return prospect.isCandidate()
                        ? Racing.inCluster(workload, prospect, event, now)
                        : Transition.to(workload);
            }
        }
        return workload.attemptIn(event.cluster())
                .map(attempt -> toAttempt(workload, attempt, event, now))
                .or(() -> workload.presenceIn(event.cluster())
                        .map(attempt -> Moving.toAbandoned(workload, attempt, event, now)))
                .orElse(Transition.to(workload));
    }

    private static Transition toAttempt(Workload workload, Attempt attempt, Event.InCluster event, Instant now) {
        if (event instanceof Event.Reported reported) {
            return Following.report(workload, attempt, reported.report(), now);
        }
        if (event instanceof Event.Steered steered) {
            return Transition.to(workload.with(attempt.with(attempt.order().steered(steered.preferredNodes()))));
        }
        if (event instanceof Event.ClusterUnseen unseen) {
            boolean news = attempt.sighting().lastSeen() == null
                    && workload.idleSince().isEmpty();
            return Transition.to(
                    news ? workload.with(attempt.with(attempt.sighting().unseenSince(unseen.lastSeen()))) : workload);
        }
        if (event instanceof Event.Evicted evicted) {
            return evicted.why() == EvictionReason.DISPLACED
                    ? Queueing.displace(workload, attempt)
                    : Departing.begin(workload, attempt, evicted.why(), now);
        }
        if (event instanceof Event.ClusterUsable usable) {
            return Departing.clusterUsable(workload, attempt, usable.cordoned(), now);
        }
        if (event instanceof Event.RunsLimited limited) {
            return Transition.to(workload.with(attempt.with(attempt.order().withOneRunAtATime(limited.cronJobs()))));
        }
        if (event instanceof Event.ClusterExcluded) {
            return Transition.to(workload);
        }
        if (event instanceof Event.ClusterLabelled labelled) {
            return Transition.to(workload.with(attempt.selectedBy(labelled.labels())));
        }
        return clusterRemoved(workload, attempt, now);
    }

    /** Whatever may still run there must not also run elsewhere, unless it does so anyway. */
    private static Transition clusterRemoved(Workload workload, Attempt attempt, Instant now) {
        if (attempt.departure() != null || workload.present().count() > 1) {
            return Transition.to(workload.without(attempt))
                    .noting(
                            attempt,
                            now,
                            Outcome.CLUSTER_REMOVED,
                            "Attempt " + attempt.number() + " may still run there");
        }
        String message = "Cluster " + attempt.cluster() + " was removed by force; the workload may still run there";
        Workload ended = workload.outcome() == null
                ? workload.with(Outcome.failure(Outcome.CLUSTER_REMOVED, message, now))
                : workload;
        return Following.left(ended.with(Rollout.NONE), attempt);
    }

    private static Transition delete(Workload workload, Instant now) {
        if (workload.deleting()) {
            return Transition.to(workload);
        }
        Workload deleting = workload.withEach(attempt -> attempt.to(Order.Goal.REMOVE))
                .releasingAll()
                .markedDeleting();
        return Transition.to(deleting, now, "Deleting", "Removing its objects");
    }
}
