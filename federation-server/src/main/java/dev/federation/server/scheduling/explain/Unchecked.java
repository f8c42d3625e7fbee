package dev.federation.server.scheduling.explain;

import dev.federation.api.facts.NamespaceFact;
import dev.federation.api.facts.QuotaFact;
import dev.federation.server.scheduling.admission.ResourceQuota;
import dev.federation.server.scheduling.fleet.Request;
import dev.federation.server.scheduling.model.Catalog;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What bears on a bundle in one cluster and is not judged, so that the member has the last word. */
final class Unchecked {
    private static final String ENFORCE = "pod-security.kubernetes.io/enforce";

    private Unchecked() {}

    static List<String> in(Request request, Catalog cluster) {
        List<String> unchecked = new ArrayList<>();
        podSecurity(request, cluster).ifPresent(unchecked::add);
        if (request.podSets().stream()
                .anyMatch(pods -> !pods.template().claims().isEmpty())) {
            unchecked.add("Volumes: a node's limit on attached volumes, and whether and where provisioning succeeds");
        }
        for (QuotaFact quota : cluster.quotas(request.namespace())) {
            List<String> others = quota.hard().amounts().keySet().stream()
                    .filter(name -> !ResourceQuota.judges(name))
                    .sorted()
                    .toList();
            if (!others.isEmpty()) {
                unchecked.add("ResourceQuota " + quota.key().name() + ": its limits on " + String.join(", ", others));
            }
        }
        return unchecked;
    }

    /** A pod that asks for nothing special passes {@code baseline}, which is what an agent gives a new namespace. */
    private static Optional<String> podSecurity(Request request, Catalog cluster) {
        boolean touchesHost = request.podSets().stream()
                .anyMatch(pods -> pods.template().traits().touchesHost());
        Optional<NamespaceFact> namespace = cluster.namespace(request.namespace());
        if (namespace.isEmpty()) {
            return touchesHost
                    ? Optional.of("Pod Security: the level that the agent gives the new namespace")
                    : Optional.empty();
        }
        String level = namespace.get().labels().getOrDefault(ENFORCE, "privileged");
        boolean matters = level.equals("baseline")
                ? touchesHost
                : !level.equals("privileged") && !request.podSets().isEmpty();
        return matters ? Optional.of("Pod Security: the namespace enforces " + level) : Optional.empty();
    }
}
