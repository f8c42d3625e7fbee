package dev.federation.server.core.scheduling.explain;

import dev.federation.api.facts.MemberFact;
import dev.federation.api.facts.NamespaceFact;
import dev.federation.api.facts.PodSecurityLevel;
import dev.federation.api.facts.QuotaFact;
import dev.federation.server.core.scheduling.admission.ResourceQuota;
import dev.federation.server.core.scheduling.model.ClusterObjects;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Lists the rules of one cluster that affect a bundle but that the server cannot check. The member may still refuse the
 * bundle for them.
 */
final class UncheckedRules {
    private UncheckedRules() {}

    static List<String> in(PlacementRequest request, ClusterObjects cluster) {
        List<String> unchecked = new ArrayList<>();
        podSecurity(request, cluster).ifPresent(unchecked::add);
        if (request.podSets().stream()
                .anyMatch(pods -> !pods.template().claims().isEmpty())) {
            unchecked.add("Volumes: a node's limit on attached volumes, and whether and where provisioning succeeds");
        }
        for (QuotaFact quota : cluster.quotas(request.namespace())) {
            List<String> others = quota.hard().amounts().keySet().stream()
                    .filter(name -> !ResourceQuota.appliesToPods(name))
                    .sorted()
                    .toList();
            if (!others.isEmpty()) {
                unchecked.add("ResourceQuota " + quota.key().name() + ": its limits on " + String.join(", ", others));
            }
        }
        return unchecked;
    }

    /** A note if the snapshot does not show the Pod Security level. It is given only for pods that touch the host. */
    private static Optional<String> podSecurity(PlacementRequest request, ClusterObjects cluster) {
        boolean touchesHost = request.podSets().stream()
                .anyMatch(pods -> pods.template().traits().touchesHost());
        if (!touchesHost) {
            return Optional.empty();
        }
        Optional<NamespaceFact> namespace = cluster.namespace(request.namespace());
        if (namespace.isEmpty() && cluster.member().map(MemberFact::policy).isEmpty()) {
            return Optional.of("Pod Security: the level that the agent gives the new namespace");
        }
        return namespace
                        .filter(found -> found.labels().containsKey(PodSecurityLevel.ENFORCE_LABEL))
                        .isPresent()
                ? Optional.empty()
                : Optional.of("Pod Security: the cluster's default level, which holds in a namespace without a label");
    }
}
