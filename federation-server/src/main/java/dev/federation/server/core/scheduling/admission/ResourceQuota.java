package dev.federation.server.core.scheduling.admission;

import dev.federation.api.facts.PodResources;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.QuotaFact;
import dev.federation.api.facts.Resources;
import dev.federation.api.rest.Reason;
import dev.federation.api.text.Quantities;
import dev.federation.server.core.scheduling.model.ClusterObjects;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** All the pods of a bundle must fit each of the namespace's quotas, by their requests and by their limits. */
public final class ResourceQuota {
    static final String NAME = "ResourceQuota";

    private static final Set<String> POD_COUNTS = Set.of(Resources.PODS, "count/pods");
    /** If a quota limits one of these resources, each container must set it. */
    private static final Set<String> MUST_BE_STATED = Set.of(Resources.CPU, Resources.MEMORY);

    private ResourceQuota() {}

    /** A number of pods of one template, with admission's defaults already applied. */
    public record Pods(PodTemplate template, int count) {}

    /**
     * Why the wanted pods would exceed a quota. A held pod that exists but is not bound yet is also in the quota's own
     * usage. For that moment it is counted twice, which can only make work wait.
     *
     * @param held the pods that have been placed in the namespace and are not bound yet
     */
    public static Optional<Reason> objection(List<QuotaFact> quotas, List<Pods> wanted, List<Pods> held) {
        return quotas.stream()
                .flatMap(quota -> quota.hard().amounts().keySet().stream()
                        .sorted()
                        .flatMap(name -> problem(quota, name, inScope(quota, wanted), inScope(quota, held)).stream())
                        .map(problem ->
                                new Reason(NAME, "ResourceQuota " + quota.key().name() + " " + problem, 0)))
                .findFirst();
    }

    /** Whether the quotas have room for one such pod. Admission's defaults must already be applied. */
    public static boolean admitsAlone(PodTemplate pod, ClusterObjects cluster) {
        return objection(cluster.quotas(pod.namespace()), List.of(new Pods(pod, 1)), List.of())
                .isEmpty();
    }

    /** Whether a quota's entry is about pods, rather than about other objects or storage. */
    public static boolean appliesToPods(String name) {
        String resource = QuotaFact.resourceOf(name);
        return POD_COUNTS.contains(name)
                || MUST_BE_STATED.contains(resource)
                || resource.equals("ephemeral-storage")
                || resource.startsWith(Resources.HUGE_PAGES_PREFIX)
                || (name.startsWith("requests.") && resource.contains("/"));
    }

    private static Optional<String> problem(QuotaFact quota, String name, List<Pods> wanted, List<Pods> held) {
        if (!appliesToPods(name)) {
            return Optional.empty();
        }
        if (wanted.stream().anyMatch(pods -> leavesUnstated(pods.template().resources(), name))) {
            return Optional.of("needs every container to set " + name);
        }
        long needed = usage(wanted, name);
        long left =
                Math.max(0, Math.max(0, quota.hard().get(name) - quota.used().get(name)) - usage(held, name));
        String unit = QuotaFact.resourceOf(name);
        return needed <= left
                ? Optional.empty()
                : Optional.of("has " + Quantities.format(unit, left) + " of " + name + " left, and "
                        + Quantities.format(unit, needed) + " is needed");
    }

    private static boolean leavesUnstated(PodResources pod, String name) {
        String resource = QuotaFact.resourceOf(name);
        boolean podLevel = !pod.podRequests().amounts().isEmpty()
                || !pod.podLimits().amounts().isEmpty();
        return MUST_BE_STATED.contains(resource)
                && !podLevel
                && pod.containers().stream()
                        .anyMatch(container -> !(isLimit(name) ? container.limits() : container.requests())
                                .amounts()
                                .containsKey(resource));
    }

    /** The sum stops at the largest long instead of wrapping round. */
    private static long usage(List<Pods> all, String name) {
        String resource = POD_COUNTS.contains(name) ? Resources.PODS : QuotaFact.resourceOf(name);
        Resources total = Resources.NONE;
        for (Pods pods : all) {
            PodResources resources = pods.template().resources();
            total = total.plus((isLimit(name) ? resources.limits() : resources.demand()).times(pods.count()));
        }
        return total.get(resource);
    }

    private static boolean isLimit(String name) {
        return name.startsWith("limits.");
    }

    private static List<Pods> inScope(QuotaFact quota, List<Pods> all) {
        return all.stream()
                .filter(pods -> quota.scopes().matches(scopes(pods.template())))
                .toList();
    }

    /** The scopes that a pod is in, as labels. */
    private static Map<String, String> scopes(PodTemplate pod) {
        Map<String, String> scopes = new HashMap<>();
        scopes.put(pod.traits().hasDeadline() ? "Terminating" : "NotTerminating", "");
        PodResources resources = pod.resources();
        // With pod-level resources, the QoS class depends on those alone.
        Resources asked = pod.traits().hasOwnResources()
                ? resources.podRequests().max(resources.podLimits())
                : resources.containerRequests().max(resources.limits());
        scopes.put(
                asked.get(Resources.CPU) == 0 && asked.get(Resources.MEMORY) == 0 ? "BestEffort" : "NotBestEffort", "");
        if (!pod.traits().priorityClass().isEmpty()) {
            scopes.put("PriorityClass", pod.traits().priorityClass());
        }
        if (pod.traits().namesNamespaces()) {
            scopes.put("CrossNamespacePodAffinity", "");
        }
        return scopes;
    }
}
