package dev.federation.agent.reconcile.observe;

import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.api.json.Json;
import dev.federation.api.wire.Delegation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Finds the pods of a complete Job that were stopped and deleted while the agent was down. The only trace of such a pod
 * is its kubelet's {@code Killing} event, which a cluster keeps for an hour by default.
 */
final class KilledPodFinder {
    private KilledPodFinder() {}

    /** Returns each pod as if it had exited with 0. The Job's counts then show whether it was counted as a success. */
    static List<ObservedPod> of(ReconcilePass pass, Delegation.Item item, ObservedController job) {
        Set<String> creations = events(
                        pass, Map.of("involvedObject.uid", job.metadata().uid()))
                .stream()
                .map(event -> event.path("message").stringValue(""))
                .collect(Collectors.toSet());
        if (creations.isEmpty()) {
            return List.of();
        }
        // Sidecars are stopped at every pod's end, so only the other containers count.
        Set<String> stops = item.document()
                .at("/spec/template/spec/containers")
                .valueStream()
                .map(container -> "Stopping container " + container.path("name").stringValue(""))
                .collect(Collectors.toSet());
        return events(pass, Map.of("reason", "Killing")).stream()
                .filter(event -> stops.contains(event.path("message").stringValue("")))
                .filter(event -> creations.contains(
                        "Created pod: " + event.at("/involvedObject/name").stringValue("")))
                .map(event -> stopped(event, job))
                .toList();
    }

    private static List<ObjectNode> events(ReconcilePass pass, Map<String, String> fields) {
        try {
            return pass.kubeApi().list(new ListQuery(ResourceType.EVENT, pass.namespace(), Map.of(), fields));
        } catch (KubeApiException e) {
            if (e.isTransient()) {
                throw e;
            }
            return List.of(); // The right to list events is optional.
        }
    }

    private static ObservedPod stopped(JsonNode event, ObservedController job) {
        ObjectNode pod = Json.MAPPER.createObjectNode();
        pod.putObject("metadata")
                .put("name", event.at("/involvedObject/name").stringValue(""))
                .put("uid", event.at("/involvedObject/uid").stringValue(""))
                .put(
                        "deletionTimestamp",
                        event.at("/metadata/creationTimestamp").stringValue(""))
                .putArray("ownerReferences")
                .addObject()
                .put("uid", job.metadata().uid())
                .put("controller", true);
        pod.putObject("spec").put("nodeName", event.at("/source/host").stringValue(""));
        pod.putObject("status").put("phase", "Succeeded");
        return ObservedPod.of(pod);
    }
}
