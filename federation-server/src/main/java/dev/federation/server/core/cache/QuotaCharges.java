package dev.federation.server.core.cache;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.Resources;
import dev.federation.api.facts.RunnableKind;
import dev.federation.server.core.fleet.Fleet;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.fit.Wanted;
import dev.federation.server.core.scheduling.quota.PodCost;
import dev.federation.server.core.scheduling.quota.Quota;
import dev.federation.server.core.scheduling.quota.QuotaCharge;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Order;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** What a workload costs its namespace. */
final class QuotaCharges {
    private QuotaCharges() {}

    /** Only one candidate of a race will run, so all of them together are charged as the most expensive one. */
    static Map<PodFact.Owner, QuotaCharge> of(UUID workload, Collection<Attempt> attempts, Fleet fleet) {
        Map<PodFact.Owner, QuotaCharge> charges = new HashMap<>();
        for (Attempt attempt : attempts) {
            Map<PodFact.Owner, QuotaCharge> own =
                    attempt.takesRoom() ? of(workload, attempt, fleet.get(attempt.cluster()).cluster) : Map.of();
            if (attempt.goal() == Order.Goal.RESERVE) {
                charges.merge(
                        new PodFact.Owner(new AttemptId(workload, 0), Quota.CANDIDATES),
                        own.values().stream().reduce(QuotaCharge.NONE, QuotaCharge::plus),
                        QuotaCharge::max);
            } else {
                own.forEach((owner, charge) -> charges.merge(owner, charge, QuotaCharge::plus));
            }
        }
        return charges;
    }

    /**
     * A controller that a revision has dropped can make pods until it is removed, so it keeps the charge that it had.
     */
    private static Map<PodFact.Owner, QuotaCharge> of(UUID workload, Attempt attempt, Cluster cluster) {
        AttemptId id = new AttemptId(workload, attempt.number());
        Map<String, PodCost> earlier = attempt.order().fitting().earlierCosts();
        List<NamedObject> dropped = attempt.order().toRemove();
        Map<PodFact.Owner, QuotaCharge> charges = new HashMap<>();
        Set<String> controllers = dropped.stream()
                .map(NamedObject::ref)
                .filter(ref ->
                        RunnableKind.of(ref).filter(RunnableKind::runsOnce).isEmpty())
                .map(ObjectRef::id)
                .collect(Collectors.toSet());
        earlier.forEach((podSet, cost) -> {
            if (controllers.contains(PodSet.objectIdOf(podSet))) {
                charges.put(new PodFact.Owner(id, podSet), new QuotaCharge(Resources.NONE, cost));
            }
        });
        boolean dropsAutoscaler = !Quota.autoscalers(dropped).isEmpty();
        Map<PodFact.Owner, Wanted> wanted = LedgerEntries.pods(workload, attempt);
        for (PodSet pods : attempt.spec().podSets()) {
            PodFact.Owner owner = new PodFact.Owner(id, pods.id());
            int replicas =
                    Optional.ofNullable(wanted.get(owner)).map(Wanted::count).orElse(0);
            if (replicas > 0 || !pods.kind().runsOnce()) {
                QuotaCharge charge = QuotaCharge.of(pods, replicas, cluster);
                PodCost before = earlier.getOrDefault(pods.id(), PodCost.NONE);
                charges.put(
                        owner,
                        new QuotaCharge(
                                charge.now(), charge.most().duringUpdateFrom(before, pods.kind(), dropsAutoscaler)));
            }
        }
        return charges;
    }
}
