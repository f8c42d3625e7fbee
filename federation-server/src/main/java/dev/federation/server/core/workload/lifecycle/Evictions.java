package dev.federation.server.core.workload.lifecycle;

import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.EvictionReason;
import dev.federation.server.core.workload.EvictionRules;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadSpec;
import java.util.List;
import java.util.stream.Stream;

/** Takes a workload out of a cluster. The evicted attempt runs on until its replacements are available. */
final class Evictions {
    private Evictions() {}

    static void evict(WorkloadUpdate update, Event.Evicted evicted) {
        Workload workload = update.workload();
        EvictionReason why = evicted.why();
        Attempt attempt = workload.attemptIn(evicted.cluster()).orElse(null);
        if (attempt != null && why == EvictionReason.DISPLACED) {
            update.set(workload.queue().because(null));
            update.moveEviction(attempt, why);
            return;
        }
        if (attempt == null
                || isEvictedAlready(attempt, why)
                || EvictionRules.objection(workload, attempt, why).isPresent()) {
            return;
        }
        if (attempt.isActive()) {
            update.set(workload.queue().restarted(update.now));
            boolean stays = EvictionRules.awaitsReturn(workload, update.moveEviction(attempt, why));
            String replaced = "Attempt " + attempt.number() + " runs on until it has been replaced";
            String left = "Its copy there is left as it is, and is not waited for";
            update.note(attempt, "Cluster" + why, stays ? left : replaced);
        } else if (why == EvictionReason.LOST && !EvictionRules.isDuplicated(workload)) {
            // It is on its way out already, but a lost cluster will not confirm that it has gone.
            update.set(workload.queue().restarted(update.now));
            update.abandon(attempt);
        }
    }

    /** The cluster is ready again. Nothing fails back, so the attempt stays only if it has yet to be replaced. */
    static void callOff(WorkloadUpdate update, Event.ClusterUsable usable) {
        Workload workload = update.workload();
        Attempt attempt = update.attemptIn(usable.cluster(), Attempt::isActive).orElse(null);
        EvictionReason why = attempt == null ? null : attempt.eviction();
        boolean over = why == EvictionReason.LOST || (why == EvictionReason.DRAINED && !usable.cordoned());
        if (attempt != null && over && (!workload.isCovered() || EvictionRules.isDuplicated(workload))) {
            keep(update, attempt);
            String back = "Its cluster is back before attempt " + attempt.number() + " was replaced";
            update.note(attempt, "Kept", back);
        }
    }

    static void retireAttempts(WorkloadUpdate update) {
        reconsider(update);
        update.attempts(one -> one.isPlaced() && one.isEvicted() && one.goal() == Order.Goal.REMOVE)
                .forEach(update::abandon);
        Workload workload = update.workload();
        List<Attempt> leaving = workload.attempts(
                one -> one.isPlaced() && one.isEvicted() && !EvictionRules.awaitsReturn(workload, one));
        if (!leaving.isEmpty()
                && (leaving.stream().allMatch(old -> isOverWith(workload, old)) || isReplaced(workload))) {
            for (Attempt attempt : leaving) {
                update.abandon(attempt);
                update.note(attempt, "Replaced", "Attempt " + attempt.number() + " is no longer needed");
            }
        }
    }

    /** Brings the evictions into line with the revision that is now to be served. */
    static void reconsider(WorkloadUpdate update) {
        Workload workload = update.workload();
        for (Attempt lost : workload.attempts(one -> one.isPlaced() && one.eviction() == EvictionReason.LOST)) {
            // If it may not fail over, a lost attempt stays evicted only while nothing would replace it. Nor may it
            // be abandoned, since no later revision would then know that it may still run.
            if (EvictionRules.wouldFailOverUnasked(workload, lost)
                    || (lost.goal() == Order.Goal.REMOVE
                            && lost.spec().whyNoFailover().isPresent())) {
                keep(update, lost);
            }
        }
        if (workload.halt() == null && workload.policy().usesOneCluster()) {
            // While the rollout was halted, the previous revision may have kept a second copy. The newest stays.
            List<Attempt> copies = update.attempts(one -> one.isActive() && one.stays() && one.isAt(update.revision()));
            Stream<Attempt> older = copies.stream().limit(Math.max(0, copies.size() - 1));
            older.forEach(old -> update.moveEviction(old, EvictionReason.DISPLACED));
        }
    }

    /** The first reason for an eviction stands, except that a drain replaces a loss. */
    private static boolean isEvictedAlready(Attempt attempt, EvictionReason why) {
        return attempt.isEvicted() && (attempt.eviction() != EvictionReason.LOST || why == EvictionReason.LOST);
    }

    private static void keep(WorkloadUpdate update, Attempt attempt) {
        if (update.workload().wasSent()) {
            update.releaseRoom();
        }
        Attempt kept = update.moveEviction(attempt, null);
        update.set(kept.isAvailable() ? kept : Rollouts.withDeadline(kept, update.now));
    }

    /** An outcome makes an evicted run needless only if the revision that has it really ran, here or elsewhere. */
    private static boolean isOverWith(Workload workload, Attempt old) {
        Outcome outcome = workload.outcome();
        Revision latest = workload.revision();
        boolean ran = outcome != null
                && latest.wasSent()
                && (outcome.succeeded()
                        || old.isAt(latest)
                        || workload.hasAttempt(one -> one.stays() && one.isAt(latest) && one.hasStarted()));
        return ran ? old.finishes() : outcome != null && old.hasFinished();
    }

    /** An attempt that is being withdrawn replaces nothing, and its cluster may be slow to say that it has gone. */
    private static boolean isReplaced(Workload workload) {
        WorkloadSpec spec =
                workload.revisionToServe().orElse(workload.revision()).spec();
        return spec.policy().replaceEvicted(spec, workload.attempts(one -> one.isActive() && one.stays()));
    }
}
