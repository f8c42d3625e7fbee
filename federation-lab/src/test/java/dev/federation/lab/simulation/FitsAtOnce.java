package dev.federation.lab.simulation;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodSet;
import dev.federation.api.wire.AgentMessage;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.Attempt;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A cluster is chosen only if all pods fit at once, beside the really bound pods of which the server has been told. */
final class FitsAtOnce extends Promise {
    private final Map<String, Map<Fact.Key, PodFact>> told = new HashMap<>();

    FitsAtOnce(Simulation world) {
        super(world);
    }

    @Override
    void heard(Site site, AgentMessage message) {
        Map<Fact.Key, PodFact> pods = told.computeIfAbsent(site.name, name -> new HashMap<>());
        List<Fact> facts = List.of();
        if (message instanceof AgentMessage.SnapshotChunk chunk) {
            if (chunk.index() == 0) {
                pods.clear();
            }
            facts = chunk.facts();
        } else if (message instanceof AgentMessage.Delta delta) {
            delta.removed().forEach(pods::remove);
            facts = delta.changed();
        }
        for (Fact fact : facts) {
            if (fact instanceof PodFact pod) {
                pods.put(pod.key(), pod);
            }
        }
    }

    @Override
    void committed(TurnChanges changes) {
        for (WorkloadChange change : changes.workloads()) {
            for (Attempt attempt : placements(change)) {
                Site site = world.site(attempt.cluster());
                List<PodSet> share = share(attempt);
                int pods = share.stream().mapToInt(PodSet::replicas).sum();
                long toCome = attempt.order().fitting().scaleUp().isZero() ? 0 : site.cpuMillisToCome();
                long size = pods == 0 ? 1 : cpuMillis(share.get(0));
                if (site.seats(size, pod -> isTold(site, pod)) + toCome / size < pods) {
                    throw broken("the " + pods + " pods of " + change.after().key() + " do not fit in " + site.name);
                }
            }
        }
    }

    private boolean isTold(Site site, RealObject pod) {
        PodFact fact = told.get(site.name)
                .get(new Fact.Key(
                        PodFact.KIND, pod.namespace() + "/" + pod.metadata().name()));
        return fact != null && fact.node().equals(pod.node());
    }
}
