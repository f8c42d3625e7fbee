package dev.federation.server.core.workload;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.PodSet;
import dev.federation.api.model.placement.Spread;
import dev.federation.api.text.Durations;
import dev.federation.server.core.scheduling.request.NamedObject;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The ways out of the queue: into a cluster, or into failure at {@code giveUpAfter}. */
final class Queueing {
    private Queueing() {}

    static Transition place(Workload workload, Event.Placed placed, Instant now) {
        Workload chosen = workload.with(workload.waiting().because(null));
        boolean latest = placed.revision() == workload.revision().number();
        if (latest && !workload.permit().hasPassed()) {
            return Permitting.ask(chosen, placed, now);
        }
        Revision revision = workload.revision(placed.revision());
        if (!ClusterPermits.admit(workload, revision, placed.cluster())) {
            return JobChecks.start(chosen, placed, now);
        }
        Workload dequeued = latest ? chosen.with(workload.permit().used()) : chosen;
        Optional<Attempt> running = workload.attemptIn(placed.cluster());
        if (running.isPresent()) {
            return update(dequeued, running.get(), revision, placed.fitting(), now);
        }
        if (revision.content().placement().candidates() > 0) {
            return Racing.enter(dequeued, placed, now);
        }
        Attempt attempt = Attempt.next(workload, placed, Order.Goal.RUN);
        return noted(
                dequeued,
                attempt.on(StartDeadline.of(attempt, now)),
                "Placed",
                "Attempt " + attempt.number() + " goes to " + attempt.cluster(),
                now);
    }

    /** The latest revision has no use for this attempt's cluster. */
    static Transition displace(Workload workload, Attempt attempt) {
        return Transition.to(
                workload.with(workload.waiting().because(null)).with(attempt.departing(EvictionReason.DISPLACED)));
    }

    /** Only the first reason is noted: the message follows the fleet, and the history would drown in it. */
    static Transition park(Workload workload, @Nullable PendingReason why, Instant now) {
        if (!ClusterPermits.awaited(workload).isEmpty()) {
            // Its Jobs stay the reason. They are what closes their clusters to it.
            return Transition.to(workload);
        }
        QueueState waiting = workload.waiting();
        if (why == null || waiting.why() != null) {
            return Transition.to(workload.with(waiting.because(why)));
        }
        // A cluster that joins later has not been waited for since the submission.
        QueueState since = workload.hasBegun() && Departing.isCovered(workload) ? waiting.restarted(now) : waiting;
        return Transition.to(workload.with(since.because(why)), now, why.reason(), why.message());
    }

    /** Empty until the workload has been tried and found no cluster, so that it always fails with the reasons. */
    static Optional<Instant> giveUpAt(Workload workload) {
        return workload.isLive() && isParked(workload) ? patienceEnds(workload) : Optional.empty();
    }

    static boolean isParked(Workload workload) {
        PendingReason why = workload.waiting().why();
        return why != null
                && !why.reason().equals(PendingReason.QUEUED)
                && !why.reason().equals(PendingReason.CHECKS_PENDING);
    }

    static Optional<Transition> atDeadline(Workload workload, Instant now) {
        return giveUpAt(workload)
                .filter(deadline -> !deadline.isAfter(now))
                .map(deadline -> Transition.to(
                        givenUp(workload, requireNonNull(workload.waiting().why()), now)));
    }

    static boolean isOutOfPatience(Workload workload, Instant now) {
        return patienceEnds(workload).filter(deadline -> !deadline.isAfter(now)).isPresent();
    }

    static Workload givenUp(Workload workload, PendingReason why, Instant now) {
        String after = Durations.format(requireNonNull(workload.placement().giveUpAfter()));
        String previous = workload.present().findAny().isPresent() ? "; the previous revision stays as it is" : "";
        return workload.with(
                Outcome.failure(why.reason(), "Gave up after " + after + previous + ". " + why.message(), now));
    }

    /** A bundle that now keeps together needs no other cluster than the one in which it is updated. */
    private static Transition update(
            Workload workload, Attempt attempt, Revision revision, Fitting fitting, Instant now) {
        // Pods that are kept were not fitted again, and may still wait for their nodes.
        Fitting refitted = attempt.probation() == null
                ? fitting
                : fitting.waitingAtLeast(attempt.order().fitting().scaleUp());
        Revision ordered = revision.in(attempt.cluster()).inheriting(Reruns.spared(attempt, revision.content()));
        Attempt revised = attempt.with(attempt.order().revisedTo(ordered, refitted, now));
        Attempt updated = revised.with(attempt.sighting()
                        .carriedInto(revised.order().revision())
                        .assumingCreated(droppedRuns(workload, attempt, revision)))
                .on(attempt.probation() == null ? null : StartDeadline.of(revised, now));
        Workload rest = revision.content().placement().replicas() == Spread.TOGETHER
                ? workload.withEach(
                        other -> other.departure() == null ? other.departing(EvictionReason.DISPLACED) : other)
                : workload;
        // The attempt forgets the runs that this revision drops, and a cancellation must not start them again.
        Revision good = rest.revision().lastGood();
        if (good != null) {
            rest = rest.with(rest.revision().withLastGood(good.after(List.of(attempt))));
        }
        return updated.order().resized()
                ? noted(rest, updated, "Resized", "Attempt " + attempt.number() + " stays in " + attempt.cluster(), now)
                : noted(
                        rest,
                        updated,
                        "Updating",
                        "Revision " + revision.number() + " goes to " + attempt.cluster(),
                        now);
    }

    /** When a cancelled update goes back, the good revision's Pods and Jobs that it may have cut short here. */
    private static List<NamedObject> droppedRuns(Workload workload, Attempt attempt, Revision good) {
        if (!workload.rollout().reverting() || attempt.order().revisedAt() == 0) {
            return List.of();
        }
        WorkloadSpec content = good.content();
        return content.podSets().stream()
                .filter(pods -> pods.finishes()
                        && !content.variants().hooks().containsKey(pods.ref().id()))
                .map(content::objectOf)
                .filter(run -> attempt.content().find(run.ref()).isEmpty())
                .toList();
    }

    private static Transition noted(Workload workload, Attempt attempt, String reason, String message, Instant now) {
        Fitting fitting = attempt.order().fitting();
        int share =
                attempt.content().podSets().stream().mapToInt(PodSet::replicas).sum();
        String details =
                (attempt.content().placement().replicas() == Spread.DIVIDED ? ", with a share of " + share : "")
                        + (fitting.scaleUp().isZero()
                                ? ""
                                : ", whose autoscaler has " + Durations.format(fitting.scaleUp()) + " to add nodes");
        return Transition.to(workload.with(RollingOut.watched(attempt, now)))
                .noting(attempt, now, reason, message + details);
    }

    /**
     * The time spent waiting for a permit does not count. What has begun is not given up for lack of a further cluster.
     */
    private static Optional<Instant> patienceEnds(Workload workload) {
        Instant since = workload.waiting().since();
        Instant start = workload.permit().lastAnswer().filter(since::isBefore).orElse(since);
        return Optional.ofNullable(workload.placement().giveUpAfter())
                .filter(unused ->
                        !workload.hasBegun() && Permitting.awaited(workload).isEmpty())
                .map(start::plus);
    }
}
