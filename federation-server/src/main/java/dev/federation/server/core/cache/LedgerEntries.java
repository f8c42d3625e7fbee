package dev.federation.server.core.cache;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.PodTemplate;
import dev.federation.server.core.scheduling.fit.Wanted;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Workload;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** What the ledger is to hold for an attempt: room for its pods, and the names of its objects. */
public final class LedgerEntries {
    private LedgerEntries() {}

    /** The pods that an attempt should have now, by pod set. */
    public static Map<PodFact.Owner, Wanted> pods(UUID workload, Attempt attempt) {
        Map<PodFact.Owner, Wanted> wanted = new LinkedHashMap<>();
        Order order = attempt.order();
        for (PodSet pods : attempt.spec().podSets()) {
            int count = attempt.takesRoom() && pods.kind().holdsRoom() ? attempt.wantedPods(pods) : 0;
            if (count > 0) {
                PodTemplate template = pods.template().pinnedTo(order.pinnedOf(pods.id()));
                wanted.put(
                        owner(workload, attempt.number(), pods),
                        new Wanted(template, count, order.update().revisedAt()));
            }
        }
        return wanted;
    }

    public static PodFact.Owner owner(UUID workload, int attempt, PodSet pods) {
        return new PodFact.Owner(new AttemptId(workload, attempt), pods.id());
    }

    /** The objects of the update, or of the return to an earlier revision, that has yet to reach the attempt. */
    static Set<NamedObject> namesFor(Workload workload, Attempt attempt, Map<String, String> clusterLabels) {
        Revision next = workload.isReverting() ? requireNonNull(workload.previous()) : workload.revision();
        if (!(workload.isLive() || workload.isReverting()) || attempt.isAt(next)) {
            return Set.of();
        }
        List<Integer> overrides = next.spec().variants().selectedBy(clusterLabels);
        return Set.copyOf(next.spec()
                .withOverrides(new ClusterOverrides(overrides, Map.of(), Set.of()))
                .objects());
    }
}
