package dev.federation.server.scheduling.clusterfilter;

import dev.federation.api.facts.MemberFact;
import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import java.util.Optional;

/** The cluster's owner must allow the namespace. */
final class AllowedNamespace implements ClusterFilter {
    @Override
    public Optional<String> objection(Request request, Cluster cluster) {
        MemberFact member = cluster.ledger().model().member();
        return member == null || member.allowsNamespace(request.namespace())
                ? Optional.empty()
                : Optional.of("The agent does not allow namespace " + request.namespace());
    }
}
