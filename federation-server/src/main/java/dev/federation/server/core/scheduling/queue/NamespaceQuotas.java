package dev.federation.server.core.scheduling.queue;

import static java.util.Objects.requireNonNullElseGet;

import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.Resources;
import dev.federation.server.core.scheduling.Decision;
import dev.federation.server.core.scheduling.cluster.NamespaceTerms;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.quota.NamespaceUsage;
import dev.federation.server.core.scheduling.quota.PodCost;
import dev.federation.server.core.scheduling.quota.Quota;
import dev.federation.server.core.scheduling.quota.QuotaCharge;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import dev.federation.server.core.scheduling.request.Variants;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** What each namespace may use of the fleet, and what it uses now. */
public final class NamespaceQuotas {
    private final Map<String, NamespaceTerms> terms = new HashMap<>();
    private final Map<String, NamespaceUsage> usages = new HashMap<>();

    public NamespaceTerms terms(String namespace) {
        return terms.getOrDefault(namespace, NamespaceTerms.plain(namespace));
    }

    public void set(NamespaceTerms changed) {
        terms.put(changed.namespace(), changed);
    }

    /** The namespaces that have terms or use anything, sorted. */
    public List<String> namespaces() {
        return Stream.concat(terms.keySet().stream(), usages.keySet().stream())
                .distinct()
                .sorted()
                .toList();
    }

    /** What counts against the namespace's quota. */
    public Resources used(String namespace) {
        return usage(namespace).most();
    }

    /** By runnable id, the present charge of the copy that a placement updates. */
    public Map<String, PodCost> earlierCosts(Decision.Chosen chosen) {
        return quota(chosen.request().namespace()).earlierCosts(chosen);
    }

    /** Records what each of a workload's runnables costs. Returns whether the usage of any resource may have fallen. */
    public boolean charge(String namespace, UUID workload, Map<PodFact.Owner, QuotaCharge> runnables) {
        boolean less = usages.computeIfAbsent(namespace, unused -> new NamespaceUsage())
                .charge(workload, runnables);
        forgetIfUnused(namespace);
        return less;
    }

    /** Counts a bound pod of the federation's, or with the sign -1 takes it away. */
    public void count(PodFact pod, int sign) {
        String namespace = pod.shape().namespace();
        usages.computeIfAbsent(namespace, unused -> new NamespaceUsage()).count(pod, sign);
        forgetIfUnused(namespace);
    }

    /** Why the namespace cannot afford even the bundle as submitted. This quick check looks at no cluster. */
    public Optional<String> objection(QueuedWorkload workload) {
        PlacementRequest request = workload.request();
        if (isExempt(request)
                || !workload.copies().isEmpty()
                || !workload.variants().equals(Variants.NONE)) {
            return Optional.empty();
        }
        return quota(request.namespace()).objection(leastCost(request));
    }

    /** Why the namespace cannot afford these placements. */
    public Optional<String> objection(QueuedWorkload workload, List<Decision.Chosen> chosen) {
        return isExempt(workload.request())
                ? Optional.empty()
                : quota(workload.request().namespace()).objection(workload, chosen);
    }

    public boolean affordsCandidate(Decision.Chosen candidate) {
        return isExempt(candidate.request())
                || quota(candidate.request().namespace()).affordsCandidate(candidate);
    }

    /**
     * What the bundle requests as submitted. Cluster defaults, DaemonSets' nodes and autoscalers can only add to it.
     */
    static Resources leastCost(PlacementRequest request) {
        return request.podSets().stream()
                .map(pods -> pods.template().resources().demand().times(pods.replicas()))
                .reduce(Resources.NONE, Resources::plus);
    }

    boolean affords(String namespace, Resources more) {
        return quota(namespace).objection(more).isEmpty();
    }

    /** The namespace's dominant share: the largest fraction that it uses of any resource, divided by its weight. */
    double weightedShare(String namespace, Resources fleet) {
        double share = 0;
        for (Map.Entry<String, Long> use : usage(namespace).now().amounts().entrySet()) {
            long all = fleet.get(use.getKey());
            share = all == 0 ? share : Math.max(share, (double) use.getValue() / all);
        }
        return share / terms(namespace).weight();
    }

    /**
     * Whether no quota applies. A replacement is exempt, because the copy that it replaces frees its quota only once
     * the replacement runs.
     */
    private boolean isExempt(PlacementRequest request) {
        return request.replacement() || !terms(request.namespace()).hasQuota();
    }

    private Quota quota(String namespace) {
        return new Quota(terms(namespace), usage(namespace));
    }

    private NamespaceUsage usage(String namespace) {
        return requireNonNullElseGet(usages.get(namespace), NamespaceUsage::new);
    }

    private void forgetIfUnused(String namespace) {
        usages.computeIfPresent(namespace, (unused, usage) -> usage.isEmpty() ? null : usage);
    }
}
