package dev.federation.lab.simulation;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodSet;
import dev.federation.api.rest.ClusterState;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.cache.LedgerEntries;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.scheduling.fit.Wanted;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.Workload;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * No placement takes its namespace over its quota, against which pods count until they are gone. A copy that takes
 * another's place is free, and so is the Job of a check that it waits for.
 */
final class WithinQuota extends Promise {
    WithinQuota(Simulation world) {
        super(world);
    }

    @Override
    void committed(TurnChanges changes) {
        // The order of a turn's placements is not known, so a free one may have come last.
        boolean replaces = changes.workloads().stream()
                .flatMap(change -> Stream.concat(Stream.ofNullable(change.before()), Stream.of(change.after())))
                .flatMap(workload -> workload.placed().stream())
                .anyMatch(attempt -> attempt.eviction() != null);
        for (WorkloadChange change : changes.workloads()) {
            Workload before = change.before();
            String namespace = change.after().key().namespace();
            CheckRequest question = change.after().answers();
            if (!replaces
                    && (question == null || !question.failover())
                    && !isConfirmed(change)
                    && ordered(change.after())
                            > (before == null ? 0 : Math.max(counted(before, change.after()), boundMillis(before)))) {
                long used = usedMillis(namespace);
                if (used > world.database.quotaMillis(namespace)) {
                    throw broken(change.after().key() + " takes its namespace to " + used + "m of "
                            + world.database.quotaMillis(namespace));
                }
            }
        }
    }

    /** Each attempt counts with what it still needs, or with its bound pods, even if its workload is gone. */
    private long usedMillis(String namespace) {
        Map<AttemptId, Long> millis = new HashMap<>();
        for (Site site : world.sites) {
            knownPods(site, namespace)
                    .forEach(pod -> millis.merge(pod.metadata().attempt(), pod.cpuMillis(), Long::sum));
        }
        world.database
                .workloadsIn(namespace)
                .forEach(workload -> charged(workload)
                        .forEach(attempt -> millis.merge(
                                id(workload, attempt), world.demand.millis(workload, attempt), Math::max)));
        return millis.values().stream().mapToLong(Long::longValue).sum();
    }

    /** The users' pods that are really bound, as far as the server was told. Those of a lost member do not count. */
    private Stream<RealObject> knownPods(Site site, String namespace) {
        if (world.database.registration(site.name).isEmpty()
                || world.server.view(site.name).state() == ClusterState.LOST) {
            return Stream.empty();
        }
        Set<String> told = world.server.snapshot(site.name).stream()
                .filter(fact -> fact instanceof PodFact pod && !pod.node().isEmpty())
                .map(fact -> fact.key().id())
                .collect(Collectors.toSet());
        return site.objectsIn(namespace)
                .filter(pod -> pod.takesRoom() && pod.metadata().attempt() != null && !pod.isStandIn())
                .filter(pod -> told.contains(namespace + "/" + pod.metadata().name()));
    }

    /** An update that takes back what an earlier one has dropped, and what still runs, takes nothing more. */
    private long boundMillis(Workload workload) {
        return charged(workload)
                .flatMap(attempt -> knownPods(
                                world.site(attempt.cluster()), workload.key().namespace())
                        .filter(pod ->
                                id(workload, attempt).equals(pod.metadata().attempt())))
                .mapToLong(RealObject::cpuMillis)
                .sum();
    }

    private static long ordered(Workload workload) {
        return charged(workload)
                .flatMap(attempt -> share(attempt).stream())
                .mapToLong(pods -> pods.replicas() * cpuMillis(pods))
                .sum();
    }

    /** Until a member confirms that a Deployment has shrunk, growing it back takes nothing more. */
    private static long counted(Workload before, Workload after) {
        long millis = 0;
        for (Attempt attempt : charged(before).toList()) {
            for (PodSet pods : share(attempt)) {
                int reported = Math.max(reported(before, attempt, pods), reportedInThisTurn(after, attempt, pods));
                millis += Math.max(pods.replicas(), reported) * cpuMillis(pods);
            }
        }
        return millis;
    }

    private static int reportedInThisTurn(Workload after, Attempt was, PodSet pods) {
        return after.placed().stream()
                .filter(is -> is.number() == was.number()
                        && is.observed().revision() != was.observed().revision())
                .flatMap(is -> is.observed().runnables().stream())
                .filter(status -> status.ref().equals(pods.ref()))
                .mapToInt(RunnableStatus::wantedPods)
                .sum();
    }

    private static int reported(Workload workload, Attempt attempt, PodSet pods) {
        Wanted wanted = LedgerEntries.pods(workload.id(), attempt)
                .get(LedgerEntries.owner(workload.id(), attempt.number(), pods));
        return wanted == null ? 0 : wanted.count();
    }

    /** Only one candidate of a race will run. */
    private static Stream<Attempt> charged(Workload workload) {
        return workload.existing().stream()
                .filter(attempt -> attempt.takesRoom() && attempt.eviction() == null)
                .limit(workload.candidates().isEmpty() ? Long.MAX_VALUE : 1);
    }
}
