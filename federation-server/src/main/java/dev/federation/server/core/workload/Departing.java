package dev.federation.server.core.workload;

import dev.federation.api.model.placement.Spread;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Takes a workload out of a cluster that is lost or drained. Its attempt there runs on, and is ordered removed only
 * once the attempts that take its place are available.
 */
public final class Departing {
    private Departing() {}

    /** Why the attempt does not move when its cluster is lost or drained; empty if it does. */
    public static Optional<String> objection(Workload workload, Attempt attempt, EvictionReason why) {
        if (workload.doubt() != null) {
            return Optional.of("It came out of a backup, and its state is not confirmed");
        }
        WorkloadSpec content = workload.kept().map(Revision::content).orElse(null);
        if (content == null) {
            return Optional.of(workload.deleting() ? "It is being deleted" : "Its revision has ended");
        }
        if (why == EvictionReason.DRAINED && attempt.content().finishes()) {
            return Optional.of("It is left to finish");
        }
        if (why == EvictionReason.LOST && wouldBeReplacedUnasked(workload, attempt)) {
            return Optional.of("A revision that may not fail over would take its place");
        }
        // A duplicate that is lost is not replaced, and only ceases to be waited for.
        boolean onlyPassedOver = why == EvictionReason.LOST && isDuplicated(workload) && !content.finishes();
        return onlyPassedOver
                ? Optional.empty()
                : content.tiedDownBy(why == EvictionReason.DRAINED && attempt.isSeen());
    }

    static Transition begin(Workload workload, Attempt attempt, EvictionReason why, Instant now) {
        boolean known = attempt.departure() != null
                && (attempt.departure() != EvictionReason.LOST || why == EvictionReason.LOST);
        if (known || objection(workload, attempt, why).isPresent()) {
            return Transition.to(workload);
        }
        Workload requeued = workload.with(workload.waiting().restarted(now));
        if (attempt.goal() != Order.Goal.RUN) {
            // It is on its way out already, and only a lost cluster will not say when it has gone.
            return Transition.to(
                    why == EvictionReason.LOST && !isDuplicated(workload) ? requeued.abandoning(attempt) : workload);
        }
        Workload next = (isDuplicated(workload) ? requeued : requeued.inheriting(attempt)).with(attempt.departing(why));
        String message = awaitsReturn(next, attempt.departing(why))
                ? "Its copy there is left as it is, and is not waited for"
                : "Attempt " + attempt.number() + " runs on until it has been replaced";
        return Transition.to(next).noting(attempt, now, "Cluster" + why, message);
    }

    /** The cluster is ready. Nothing fails back, so the attempt stays only if it has yet to be replaced. */
    static Transition clusterUsable(Workload workload, Attempt attempt, boolean cordoned, Instant now) {
        boolean causeIsGone = attempt.departure() == EvictionReason.LOST
                || (attempt.departure() == EvictionReason.DRAINED && !cordoned);
        if (!causeIsGone || attempt.goal() != Order.Goal.RUN || (isCovered(workload) && !isDuplicated(workload))) {
            return Transition.to(workload);
        }
        return Transition.to(keeping(workload, attempt, now))
                .noting(
                        attempt,
                        now,
                        "Kept",
                        "Its cluster is back before attempt " + attempt.number() + " was replaced");
    }

    /** A lost duplicate was passed over without leave to fail over, which holds only while nothing would replace it. */
    static Workload reconsidered(Workload workload, Instant now) {
        Workload next = workload;
        for (Attempt attempt : workload.attempts()) {
            if (attempt.departure() == EvictionReason.LOST && mustBeWaitedFor(workload, attempt)) {
                next = keeping(next, attempt, now);
            }
        }
        return drawnTogether(next);
    }

    /** While its rollout was halted, the revision before it may have had use for a copy that was to go. */
    private static Workload drawnTogether(Workload workload) {
        List<Attempt> current = workload.staying().stream()
                .filter(attempt -> attempt.goal() == Order.Goal.RUN && attempt.isAt(workload.revision()))
                .toList();
        if (current.size() < 2
                || workload.rollout().halt() != null
                || workload.placement().replicas() != Spread.TOGETHER) {
            return workload;
        }
        int newest = current.stream().mapToInt(Attempt::number).max().orElseThrow();
        return workload.withEach(attempt -> current.contains(attempt) && attempt.number() != newest
                ? attempt.departing(EvictionReason.DISPLACED)
                : attempt);
    }

    /** Orders the departing attempts removed, if the others can do without them. */
    static Transition finish(Workload workload, Instant now) {
        // One that was ordered removed for another reason has nothing left to be replaced.
        for (Attempt attempt : workload.attempts()) {
            if (attempt.departure() != null && attempt.goal() == Order.Goal.REMOVE) {
                return finish(workload.abandoning(attempt), now);
            }
        }
        List<Attempt> gone = workload.attempts().stream()
                .filter(attempt -> attempt.departure() != null && attempt.stands() && !awaitsReturn(workload, attempt))
                .toList();
        boolean over = gone.stream().allMatch(attempt -> isOverWith(workload, attempt));
        if (gone.isEmpty() || !(over || isReplaced(workload))) {
            return Transition.to(workload);
        }
        Workload rest = workload;
        List<HistoryEntry> notes = new ArrayList<>();
        for (Attempt attempt : gone) {
            rest = rest.abandoning(attempt);
            notes.add(new HistoryEntry(
                    now, "Replaced", "Attempt " + attempt.number() + " is no longer needed", attempt.cluster(), null));
        }
        return new Transition(rest, notes);
    }

    /** Whether the attempts that stay have been given all that should run. */
    static boolean isCovered(Workload workload) {
        return covers(
                workload, workload.staying().stream().filter(Attempt::stands).toList());
    }

    private static boolean covers(Workload workload, List<Attempt> staying) {
        WorkloadSpec content = workload.kept().orElse(workload.revision()).content();
        return !staying.isEmpty()
                && (content.placement().replicas() != Spread.DIVIDED
                        || content.podSets().stream()
                                .allMatch(pods -> QueuedWorkloads.replicasOf(pods, staying) >= pods.replicas()));
    }

    /** An outage deletes nothing, and no other cluster stands in for a duplicate. */
    static boolean awaitsReturn(Workload workload, Attempt attempt) {
        return attempt.departure() == EvictionReason.LOST
                && isDuplicated(workload)
                && !attempt.content().finishes();
    }

    /** One that is ordered removed would be abandoned, and no later revision would know that it may still run. */
    private static boolean mustBeWaitedFor(Workload workload, Attempt lost) {
        return wouldBeReplacedUnasked(workload, lost)
                || (lost.goal() == Order.Goal.REMOVE
                        && lost.content().tiedDownBy().isPresent());
    }

    /** Whether a revision that may not fail over could take its place. A failover that its own has begun goes on. */
    private static boolean wouldBeReplacedUnasked(Workload workload, Attempt lost) {
        WorkloadSpec there = lost.content();
        Stream<Revision> placeable = Stream.concat(
                workload.kept().stream(), Stream.of(workload.revision()).filter(unused -> workload.isLive()));
        return (isDuplicated(there) || there.tiedDownBy().isPresent())
                && placeable
                        .map(Revision::content)
                        .filter(content -> !isDuplicated(content) || there.finishes())
                        .anyMatch(content -> content.tiedDownBy().isPresent());
    }

    private static Workload keeping(Workload workload, Attempt attempt, Instant now) {
        Workload back = workload.permit().granted() ? workload.releasingAll() : workload;
        return back.with(
                attempt.isAvailable() ? attempt.departing(null) : RollingOut.watched(attempt.departing(null), now));
    }

    /** The end of a revision that ran nowhere says nothing of the run before it. */
    private static boolean isOverWith(Workload workload, Attempt old) {
        Outcome outcome = workload.outcome();
        if (outcome == null) {
            return false;
        }
        boolean superseded = workload.permit().granted()
                && (outcome.succeeded()
                        || old.isAt(workload.revision())
                        || workload.staying().stream()
                                .anyMatch(attempt -> attempt.isAt(workload.revision()) && attempt.hasStarted()));
        return superseded ? old.content().finishes() : old.isOver();
    }

    private static boolean isReplaced(Workload workload) {
        // One that is being taken back replaces nothing, and its cluster may be slow to say that it has gone.
        List<Attempt> staying = workload.staying().stream()
                .filter(attempt -> attempt.goal() == Order.Goal.RUN)
                .toList();
        return isDuplicated(workload)
                ? staying.stream().anyMatch(Departing::serves)
                : covers(workload, staying) && staying.stream().allMatch(Departing::serves);
    }

    private static boolean serves(Attempt attempt) {
        return attempt.isAvailable() && attempt.runs();
    }

    private static boolean isDuplicated(Workload workload) {
        return isDuplicated(workload.kept().orElse(workload.revision()).content());
    }

    private static boolean isDuplicated(WorkloadSpec content) {
        return content.placement().replicas() == Spread.DUPLICATED;
    }
}
