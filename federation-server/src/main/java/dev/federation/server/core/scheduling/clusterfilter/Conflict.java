package dev.federation.server.core.scheduling.clusterfilter;

import dev.federation.api.facts.Feature;
import dev.federation.api.facts.RunnableKind;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Map;
import java.util.Optional;

/**
 * Workloads may share an identical companion. It changes only when each of them has a revision with the same new
 * content, so that none is changed past its own checks. No other name may be used twice.
 */
final class Conflict implements ClusterFilter {
    @Override
    public Optional<String> objection(PlacementRequest request, Cluster cluster) {
        for (NamedObject object : request.objects()) {
            Map<String, String> users = cluster.names().usersOf(request.namespace(), object.ref());
            if (users.isEmpty() || object.isNamespace() || object.digest().equals(users.get(request.name()))) {
                continue;
            }
            boolean runnable = RunnableKind.of(object.ref()).isPresent();
            for (Map.Entry<String, String> user : users.entrySet()) {
                if (user.getKey().equals(request.name())) {
                    continue;
                }
                if (runnable) {
                    return Optional.of(
                            "Conflict: " + object.ref() + " is there already, as part of workload " + user.getKey());
                }
                // The agent makes the change once the last of them has been ordered it.
                boolean agrees = users.containsKey(request.name())
                        && cluster.has(Feature.SAFE_REMOVAL)
                        && cluster.names().isAwaited(request.namespace(), user.getKey(), object);
                if (!user.getValue().equals(object.digest()) && !agrees) {
                    return Optional.of(
                            "Conflict: workload " + user.getKey() + " has a different " + object.ref() + " there");
                }
            }
        }
        return Optional.empty();
    }
}
