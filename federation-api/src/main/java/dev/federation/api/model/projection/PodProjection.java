package dev.federation.api.model.projection;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Fact;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodResources;
import dev.federation.api.facts.PodResources.Container;
import dev.federation.api.facts.PodResources.Role;
import dev.federation.api.facts.PodShape;
import dev.federation.api.facts.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Turns a Pod from an API server into its fact, counting requests as kube-scheduler does. */
final class PodProjection {
    private static final Set<String> FINISHED = Set.of("Succeeded", "Failed");
    /** These labels are left out of a {@link PodShape}, so that pods of different workloads can share one shape. */
    private static final Set<String> MARK_LABELS = Set.of(Marks.FEDERATION, Marks.WORKLOAD, Marks.ATTEMPT);

    private PodProjection() {}

    static Optional<Fact> project(JsonNode pod, String federationId) {
        String node = LenientFields.text(pod.path("spec").path("nodeName"));
        if (node.isEmpty()
                || FINISHED.contains(LenientFields.text(pod.path("status").path("phase")))) {
            return Optional.empty();
        }
        Map<String, String> labels = LenientFields.labels(pod);
        PodFact.Owner owner = federationId.equals(labels.get(Marks.FEDERATION)) ? owner(pod, labels) : null;
        labels.keySet().removeAll(MARK_LABELS);
        String namespace = LenientFields.namespace(pod);
        JsonNode spec = pod.path("spec");
        List<String> claims = spec.path("volumes")
                .valueStream()
                .map(volume ->
                        LenientFields.text(volume.path("persistentVolumeClaim").path("claimName")))
                .filter(name -> !name.isEmpty())
                .toList();
        PodShape shape = new PodShape(
                namespace,
                labels,
                demand(pod),
                LenientFields.tryRead(spec, HostPorts::read).orElse(List.of()),
                LenientFields.tryRead(spec, new PeerFields(namespace, Map.of())::antiAffinity)
                        .orElse(List.of()),
                claims);
        return Optional.of(new PodFact(
                LenientFields.id(pod),
                node,
                shape,
                LenientFields.createdAt(pod),
                owner,
                LenientFields.isTerminating(pod)));
    }

    /** Null if someone has edited the agent's labels or annotation. The pod then counts as a foreign pod. */
    private static PodFact.@Nullable Owner owner(JsonNode pod, Map<String, String> labels) {
        String runnable =
                LenientFields.text(pod.path("metadata").path("annotations").path(Marks.RUNNABLE));
        try {
            UUID workload = UUID.fromString(labels.getOrDefault(Marks.WORKLOAD, ""));
            int attempt = Integer.parseInt(labels.getOrDefault(Marks.ATTEMPT, ""));
            return runnable.isEmpty() ? null : new PodFact.Owner(new AttemptId(workload, attempt), runnable);
        } catch (IllegalArgumentException edited) {
            return null;
        }
    }

    /** Limits play no part: the API server has already copied them to the requests that were missing. */
    private static Resources demand(JsonNode pod) {
        JsonNode spec = pod.path("spec");
        List<Container> containers = new ArrayList<>();
        for (JsonNode container : spec.path("initContainers")) {
            containers.add(
                    LenientFields.text(container.path("restartPolicy")).equals("Always")
                            ? new Container(
                                    Role.SIDECAR,
                                    allocatedRequests(pod, container, "initContainerStatuses"),
                                    Resources.NONE)
                            : new Container(Role.INIT, requests(container), Resources.NONE));
        }
        for (JsonNode container : spec.path("containers")) {
            containers.add(
                    new Container(Role.APP, allocatedRequests(pod, container, "containerStatuses"), Resources.NONE));
        }
        return new PodResources(
                        containers, requests(spec), Resources.NONE, LenientFields.resources(spec.path("overhead")))
                .demand();
    }

    /**
     * During a resize, a container uses the larger of its old and new requests, unless its node has found the resize
     * infeasible.
     */
    private static Resources allocatedRequests(JsonNode pod, JsonNode container, String statusList) {
        for (JsonNode status : pod.path("status").path(statusList)) {
            if (status.path("name").equals(container.path("name")) && status.hasNonNull("resources")) {
                Resources actual = requests(status).max(LenientFields.resources(status.path("allocatedResources")));
                return resizeIsInfeasible(pod) ? actual : actual.max(requests(container));
            }
        }
        return requests(container);
    }

    private static boolean resizeIsInfeasible(JsonNode pod) {
        for (JsonNode condition : pod.path("status").path("conditions")) {
            if (LenientFields.text(condition.path("type")).equals("PodResizePending")) {
                return LenientFields.text(condition.path("reason")).equals("Infeasible");
            }
        }
        return false;
    }

    private static Resources requests(JsonNode holder) {
        return LenientFields.resources(holder.path("resources").path("requests"));
    }
}
