package dev.federation.server.scheduling.queue;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Resources;
import dev.federation.api.text.Quantities;
import dev.federation.server.scheduling.Decision;
import dev.federation.server.scheduling.admission.Admission;
import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import dev.federation.server.scheduling.fleet.Ticket;
import dev.federation.server.scheduling.fleet.Variants;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** What each namespace may use of the fleet, and what it does. */
public final class Accounts {
    private final Map<String, NamespaceTerms> terms = new HashMap<>();
    private final Map<String, Map<String, Long>> used = new HashMap<>();
    private final Map<UUID, Map<PodFact.Owner, Resources>> charges = new HashMap<>();

    /** What this many pods request, as the cluster would store them. */
    public static Resources cost(PodTemplate template, int pods, Cluster cluster) {
        return Admission.admit(template, cluster.ledger().model().catalog())
                .shape()
                .requests()
                .times(pods);
    }

    public NamespaceTerms terms(String namespace) {
        return terms.getOrDefault(namespace, NamespaceTerms.plain(namespace));
    }

    public void set(NamespaceTerms changed) {
        terms.put(changed.namespace(), changed);
    }

    /** Those that have terms or use anything, in order. */
    public List<String> namespaces() {
        return Stream.concat(terms.keySet().stream(), used.keySet().stream())
                .distinct()
                .sorted()
                .toList();
    }

    public Resources used(String namespace) {
        return new Resources(used.getOrDefault(namespace, Map.of()));
    }

    /** States what each of a workload's runnables takes. Returns whether the namespace now uses less of anything. */
    public boolean charge(String namespace, UUID workload, Map<PodFact.Owner, Resources> runnables) {
        Map<PodFact.Owner, Resources> before =
                runnables.isEmpty() ? charges.remove(workload) : charges.put(workload, runnables);
        Map<String, Long> change = new HashMap<>();
        runnables.values().forEach(amounts -> add(change, amounts, 1));
        requireNonNullElse(before, Map.<PodFact.Owner, Resources>of())
                .values()
                .forEach(amounts -> add(change, amounts, -1));
        Map<String, Long> sums = used.computeIfAbsent(namespace, unused -> new HashMap<>());
        change.forEach((resource, amount) -> sums.merge(resource, amount, Long::sum));
        sums.values().removeIf(amount -> amount == 0);
        used.remove(namespace, Map.<String, Long>of());
        return change.values().stream().anyMatch(amount -> amount < 0);
    }

    /** Why the namespace cannot afford even the bundle as it was written. This needs no look at any cluster. */
    public Optional<String> objection(Ticket ticket) {
        Request request = ticket.request();
        if (isFree(request) || !ticket.copies().isEmpty() || !ticket.variants().equals(Variants.NONE)) {
            return Optional.empty();
        }
        return excess(request.namespace(), leastCost(request).amounts());
    }

    /** What the bundle requests as it was written, to which a cluster's defaults only add. */
    static Resources leastCost(Request request) {
        Map<String, Long> sums = new HashMap<>();
        holding(request)
                .forEach(pods -> add(sums, pods.template().resources().demand().times(pods.replicas()), 1));
        return new Resources(sums);
    }

    boolean affords(String namespace, Resources more) {
        return excess(namespace, more.amounts()).isEmpty();
    }

    /** Why the namespace cannot afford these placements. An update is credited what it replaces. */
    public Optional<String> objection(Ticket ticket, List<Decision.Chosen> chosen) {
        if (isFree(ticket.request())) {
            return Optional.empty();
        }
        Map<PodFact.Owner, Resources> own = charges.getOrDefault(ticket.id(), Map.of());
        Map<String, Long> more = new HashMap<>();
        for (Decision.Chosen one : chosen) {
            holding(one.request()).forEach(pods -> add(more, cost(pods.template(), pods.replicas(), one.cluster()), 1));
            Request.Running running = one.request().running();
            if (running != null) {
                running.owners().forEach(owner -> add(more, own.getOrDefault(owner, Resources.NONE), -1));
            }
        }
        return excess(ticket.request().namespace(), more);
    }

    /** The largest part that the namespace uses of any of the fleet's resources, over its weight. */
    double weightedShare(String namespace, Resources fleet) {
        double share = 0;
        for (Map.Entry<String, Long> use :
                used.getOrDefault(namespace, Map.of()).entrySet()) {
            long all = fleet.get(use.getKey());
            share = all == 0 ? share : Math.max(share, (double) use.getValue() / all);
        }
        return share / terms(namespace).weight();
    }

    /** A copy that takes another's place must not wait for that one's share, which it frees only once it runs. */
    private boolean isFree(Request request) {
        return request.replacement()
                || terms(request.namespace()).quota().amounts().isEmpty();
    }

    /** The words leave out what is in use, or every pod that ends would rewrite every workload that waits. */
    private Optional<String> excess(String namespace, Map<String, Long> more) {
        Resources quota = terms(namespace).quota();
        Resources inUse = used(namespace);
        List<String> lacking = new TreeMap<>(more)
                .entrySet().stream()
                        .filter(need -> need.getValue() > 0 && quota.amounts().containsKey(need.getKey()))
                        .filter(need -> need.getValue() > quota.get(need.getKey()) - inUse.get(need.getKey()))
                        .map(need -> describe(need.getKey(), need.getValue(), quota.get(need.getKey())))
                        .toList();
        return lacking.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "Over the quota of namespace " + namespace + ": it needs " + String.join("; and ", lacking));
    }

    private static String describe(String resource, long need, long quota) {
        return Quantities.format(resource, need) + " " + resource + ", more than "
                + (need > quota ? "the whole " : "is left of ") + Quantities.format(resource, quota);
    }

    private static Stream<PodSet> holding(Request request) {
        return request.podSets().stream().filter(pods -> pods.kind().holdsRoom());
    }

    /** Each part is counted only up to a bound, so that no sum wraps round. */
    private static void add(Map<String, Long> sums, Resources amounts, int sign) {
        amounts.amounts()
                .forEach((resource, amount) -> sums.merge(resource, sign * Math.min(amount, 1L << 52), Long::sum));
    }
}
