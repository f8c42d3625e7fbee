package dev.federation.server.lifecycle;

import dev.federation.api.rest.Phase;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/** Every transition of a workload starts here. */
public final class Lifecycle {
    private Lifecycle() {}

    /** A new workload, whose first revision follows the last that its name had. */
    public static Transition begin(UUID id, WorkloadKey key, int lastRevision, Content content, Instant now) {
        Workload workload = new Workload(
                id, key, now, new Revision(lastRevision + 1, content), Waiting.from(now), 0, null, null, false);
        return Transition.to(
                workload, now, "Submitted", "Revision " + workload.revision().number());
    }

    /**
     * An event that does not apply any more leaves the workload as it is.
     *
     * @throws Declined if a submission cannot be accepted now
     */
    public static Transition step(Workload workload, Event event, Instant now) {
        Transition transition = apply(workload, event, now);
        Workload next = transition.next();
        if (next == null || next.deleting()) {
            return transition;
        }
        Status before = Status.of(workload);
        Status after = Status.of(next);
        boolean worthNoting =
                after.phase() != before.phase() && after.phase() != Phase.PENDING && !(event instanceof Event.Placed);
        return worthNoting ? transition.noting(now, after.phase().toString(), after.describe()) : transition;
    }

    private static Transition apply(Workload workload, Event event, Instant now) {
        if (event instanceof Event.Submitted submitted) {
            return Resubmission.of(workload, submitted, now);
        }
        if (event instanceof Event.Deleted deleted) {
            return delete(workload, deleted.force(), now);
        }
        if (event instanceof Event.Placed placed) {
            return place(workload, placed, now);
        }
        if (event instanceof Event.Parked parked) {
            return park(workload, parked.why(), now);
        }
        if (event instanceof Event.DeadlinePassed) {
            return SecondThoughts.atDeadline(workload, now);
        }
        return workload.presence()
                .map(attempt -> inCluster(workload, attempt, event, now))
                .orElse(Transition.to(workload));
    }

    private static Transition inCluster(Workload workload, Attempt attempt, Event event, Instant now) {
        if (event instanceof Event.Reported reported) {
            return Following.report(workload, attempt, reported.report(), now);
        }
        if (event instanceof Event.Steered steered) {
            return Transition.to(workload.with(attempt.with(attempt.order().steered(steered.preferredNodes()))));
        }
        if (event instanceof Event.ClusterUnseen unseen) {
            boolean news = attempt.sighting().lastSeen() == null
                    && attempt.stands()
                    && workload.idleSince().isEmpty();
            return Transition.to(
                    news ? workload.with(attempt.with(attempt.sighting().unseenSince(unseen.lastSeen()))) : workload);
        }
        // The cluster was removed. Whatever may still run there must not also run elsewhere.
        if (attempt.stands() && workload.outcome() == null) {
            String message = "Cluster " + attempt.cluster() + " was removed by force; the workload may still run there";
            return Following.left(workload.with(Outcome.failure("ClusterRemoved", message, now)), attempt);
        }
        return Following.left(workload, attempt);
    }

    private static Transition delete(Workload workload, boolean force, Instant now) {
        Optional<Attempt> presence = workload.presence();
        if (force || presence.isEmpty()) {
            return Transition.GONE;
        }
        return workload.deleting()
                ? Transition.to(workload)
                : Transition.to(
                        workload.markedDeleting().with(presence.get().to(Order.Goal.REMOVE)),
                        now,
                        "Deleting",
                        "Removing its objects");
    }

    private static Transition place(Workload workload, Event.Placed placed, Instant now) {
        Revision revision = workload.revision();
        Workload dequeued = workload.with(workload.waiting().because(null));
        Optional<Attempt> running = workload.presence();
        if (running.isPresent()) {
            Attempt attempt = running.get();
            Attempt updated = attempt.with(attempt.order().revisedTo(revision))
                    .with(attempt.sighting().carriedInto(revision.content()))
                    .on(null);
            return Transition.to(
                    dequeued.with(updated),
                    now,
                    "Updating",
                    "Revision " + revision.number() + " goes to " + attempt.cluster());
        }
        Probation probation =
                new Probation(now.plus(revision.content().placement().startWithin()), null);
        Attempt attempt =
                new Attempt(workload.attempts() + 1, placed.cluster(), Order.run(revision), Sighting.NONE, probation);
        return Transition.to(
                dequeued.with(attempt), now, "Placed", "Attempt " + attempt.number() + " goes to " + attempt.cluster());
    }

    /** Only the first reason is noted: the message follows the fleet, and the history would drown in it. */
    private static Transition park(Workload workload, Holdup why, Instant now) {
        Workload parked = workload.with(workload.waiting().because(why));
        return workload.waiting().why() == null
                ? Transition.to(parked, now, why.reason(), why.message())
                : Transition.to(parked);
    }
}
