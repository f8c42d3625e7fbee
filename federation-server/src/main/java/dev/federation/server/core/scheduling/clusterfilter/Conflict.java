package dev.federation.server.core.scheduling.clusterfilter;

import dev.federation.api.facts.Feature;
import dev.federation.api.facts.RunnableKind;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.cluster.NamesInUse.User;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Map;
import java.util.Optional;

/**
 * Two workloads may not use the same object name in a cluster, except to share an identical companion, such as a
 * ConfigMap. A shared object changes only when every workload that uses it has a revision with the same new content, so
 * that no workload is changed without passing its own checks.
 */
final class Conflict implements ClusterFilter {
    @Override
    public Optional<String> objection(PlacementRequest request, Cluster cluster) {
        User self = new User(request.namespace(), request.name());
        for (NamedObject object : request.objects()) {
            Map<User, String> users = cluster.names().usersOf(request.namespace(), object.ref());
            if (users.isEmpty() || object.isNamespace() || object.digest().equals(users.get(self))) {
                continue;
            }
            boolean runnable = RunnableKind.of(object.ref()).isPresent();
            for (Map.Entry<User, String> user : users.entrySet()) {
                if (user.getKey().equals(self)) {
                    continue;
                }
                String other = user.getKey().nameFrom(request.namespace());
                if (runnable) {
                    return Optional.of("Conflict: " + object.ref() + " is there already, as part of workload " + other);
                }
                // The agent applies the change once every workload that shares the object has ordered it.
                boolean agrees = users.containsKey(self)
                        && cluster.has(Feature.SAFE_REMOVAL)
                        && cluster.names().isAwaited(request.namespace(), object, user.getKey());
                if (!user.getValue().equals(object.digest()) && !agrees) {
                    return Optional.of("Conflict: workload " + other + " has a different " + object.ref() + " there");
                }
            }
        }
        return Optional.empty();
    }
}
