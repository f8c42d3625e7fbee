package dev.federation.server.core.workload.demand;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.HookEvent;
import dev.federation.api.facts.PodSet;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.scheduling.pending.ExistingCopy;
import dev.federation.server.core.scheduling.pending.ExistingCopy.State;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.request.Variants;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.ObservedStatus;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadSpec;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Describes a workload's attempts to the scheduler, as copies that a revision may keep or update. */
final class ExistingCopies {
    private ExistingCopies() {}

    static State state(Attempt attempt, Revision revision, State ofOthers) {
        if (!attempt.isActive()) {
            return State.GOING;
        }
        return attempt.isAt(revision) ? State.CURRENT : ofOthers;
    }

    static ExistingCopy of(Workload workload, Attempt attempt, Revision revision, State ofOthers) {
        State state = state(attempt, revision, ofOthers);
        boolean outdated = state == State.OUTDATED;
        ClusterOverrides present = attempt.overrides();
        Map<String, Integer> autoscaled = outdated ? autoscaled(workload, attempt, revision) : Map.of();
        Map<String, Integer> replicas = new HashMap<>(autoscaled);
        attempt.spec().podSets().forEach(pods -> replicas.putIfAbsent(pods.id(), pods.replicas()));
        Set<String> omitted = outdated ? omittedHooks(workload, attempt, revision) : Set.of();
        // Copies that are not available are updated first, and so is one whose check Jobs have passed.
        boolean available = attempt.isDone() && !(outdated && revision.permit().hasPassedIn(attempt.cluster()));
        return new ExistingCopy(
                attempt.cluster(),
                new AttemptId(workload.id(), attempt.number()),
                state,
                available,
                attempt.order().revision() > revision.number(),
                outdated ? new ClusterOverrides(present.overrides(), autoscaled, omitted) : present,
                attempt.objects(),
                replicas,
                revision.policy().dividesReplicas() ? idle(attempt, state) : Map.of(),
                attempt.spec().samePodsAs(revision.spec()),
                attempt.order().fitting().pinned());
    }

    /** An autoscaler's count carries over into an update or a move, unless the server divides the replicas. */
    static Map<String, Integer> autoscaled(Workload workload, Attempt attempt, Revision revision) {
        WorkloadSpec next = revision.spec();
        if (next.policy().dividesReplicas()) {
            return Map.of();
        }
        Map<String, Integer> counts = new HashMap<>(attempt.autoscaled(next));
        // If the bundle's own autoscaler is gone, the written count applies again.
        counts.keySet()
                .removeIf(id -> attempt.spec().autoscaled().contains(id)
                        && !next.autoscaled().contains(id));
        // A move may have carried a count to a cluster without that autoscaler. It stays until another is written.
        Map<String, Integer> carried = attempt.overrides().replicas();
        for (Revision written : workload.revisions().placeable()) {
            for (PodSet pods : attempt.isAt(written) && !written.policy().dividesReplicas()
                    ? written.spec().podSets()
                    : List.<PodSet>of()) {
                String id = pods.id();
                boolean sameCount = next.podSets().stream()
                        .anyMatch(one -> one.id().equals(id) && one.replicas() == pods.replicas());
                if (sameCount
                        && carried.containsKey(id)
                        && !written.spec().autoscaled().contains(id)) {
                    counts.putIfAbsent(id, carried.get(id));
                }
            }
        }
        return counts;
    }

    /** The Helm hooks that are not for this update's event. The same bundle again, as in a rerun, is no new event. */
    private static Set<String> omittedHooks(Workload workload, Attempt attempt, Revision revision) {
        Variants variants = revision.spec().variants();
        ObservedStatus observed = attempt.observed();
        if (revision.spec().digest().equals(attempt.spec().digest())) {
            return attempt.overrides().omitted();
        }
        if (attempt.isProvisional()
                && !observed.applied()
                && observed.runnables().stream().allMatch(status -> status.state() == RunnableStatus.State.ABSENT)) {
            return variants.omittedAt(HookEvent.INSTALL);
        }
        if (revision.origin().rollback() || workload.isReverting()) {
            return variants.omittedAt(HookEvent.ROLLBACK);
        }
        // An install is not complete until its hooks have succeeded, so an upgrade goes on following them.
        Set<String> omitted = new HashSet<>(variants.omittedAt(HookEvent.UPGRADE));
        observed.runnables().stream()
                .filter(status -> status.state() != RunnableStatus.State.SUCCEEDED)
                .forEach(status -> omitted.remove(status.ref().id()));
        return Set.copyOf(omitted);
    }

    /** The replicas that do not serve. No share shrinks until the current copies are available, so those have none. */
    private static Map<String, Integer> idle(Attempt attempt, State state) {
        boolean going = state == State.GOING;
        return attempt.spec().podSets().stream()
                .filter(pods -> going || (state == State.OUTDATED && !attempt.wasDone()))
                .collect(Collectors.toMap(
                        PodSet::id, pods -> Math.max(0, pods.replicas() - (going ? 0 : attempt.readyPods(pods)))));
    }
}
