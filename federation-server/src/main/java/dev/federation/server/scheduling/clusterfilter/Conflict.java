package dev.federation.server.scheduling.clusterfilter;

import dev.federation.api.facts.RunnableKind;
import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.NamedObject;
import dev.federation.server.scheduling.fleet.Request;
import java.util.Map;
import java.util.Optional;

/** Workloads may share an identical companion, and update one that they have. No other name may be used twice. */
final class Conflict implements ClusterFilter {
    @Override
    public Optional<String> objection(Request request, Cluster cluster) {
        for (NamedObject object : request.objects()) {
            Map<String, String> users = cluster.names().usersOf(request.namespace(), object.ref());
            if (users.isEmpty() || object.isNamespace() || users.containsKey(request.name())) {
                continue;
            }
            boolean runnable = RunnableKind.of(object.ref()).isPresent();
            for (Map.Entry<String, String> user : users.entrySet()) {
                if (runnable) {
                    return Optional.of(
                            "Conflict: " + object.ref() + " is there already, as part of workload " + user.getKey());
                }
                if (!user.getValue().equals(object.digest())) {
                    return Optional.of(
                            "Conflict: workload " + user.getKey() + " has a different " + object.ref() + " there");
                }
            }
        }
        return Optional.empty();
    }
}
