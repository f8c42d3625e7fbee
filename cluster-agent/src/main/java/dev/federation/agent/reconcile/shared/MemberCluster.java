package dev.federation.agent.reconcile.shared;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.cache.ObservedStandIn;
import dev.federation.agent.cache.PodOrigin;
import dev.federation.agent.document.DocumentRenderer;
import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Json;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The cluster, with the state and the calls that all attempts in it share. Any thread may use it.
 *
 * @param namespaces the namespaces known to exist, so that most attempts need not read theirs
 * @param endingAttempts the attempts that are ordered withdrawn or removed
 */
public record MemberCluster(
        KubeApi kubeApi,
        String federationId,
        Supplier<ResourceCatalog> catalog,
        CompanionRegistry companions,
        Set<String> namespaces,
        Set<AttemptId> endingAttempts,
        InstantSource clock) {
    /** The attempt's real pods, read live. */
    List<ObservedPod> pods(String namespace, AttemptId attempt) {
        return podObjects(namespace, attempt).stream().map(ObservedPod::of).toList();
    }

    /** As {@link #pods}, but as whole objects. */
    public List<ObjectNode> podObjects(String namespace, AttemptId attempt) {
        return markedPods(namespace, attempt)
                .filter(pod -> !ObservedStandIn.isStandIn(pod) && !PodOrigin.isCopy(pod))
                .toList();
    }

    /** The attempt's stand-ins, read live. */
    List<ObservedStandIn> standIns(String namespace, AttemptId attempt) {
        return markedPods(namespace, attempt)
                .filter(ObservedStandIn::isStandIn)
                .map(ObservedStandIn::of)
                .toList();
    }

    /** The runnable, read live, if it is the attempt's. */
    public Optional<ObjectNode> runnable(RunnableKind kind, String namespace, String name, AttemptId attempt) {
        return kubeApi.get(ResourceType.of(kind), namespace, name)
                .filter(object -> ObservedMetadata.of(object).belongsTo(federationId, attempt));
    }

    /** Deletes the object with this UID, and its pods, whatever state it is in. */
    public void delete(ResourceType type, ObservedMetadata object) {
        try {
            if (!object.terminating()) {
                kubeApi.delete(
                        type,
                        object.namespace(),
                        object.name(),
                        new KubeApi.Deletion(object.uid(), null, KubeApi.Propagation.BACKGROUND));
            }
        } catch (KubeApiException e) {
            if (!e.notFound()) {
                throw e;
            }
        }
        if (type.equals(ResourceType.POD)) {
            removeFinalizer(object);
        }
    }

    /** Removes our finalizer from a pod, and leaves any others. */
    public void removeFinalizer(ObservedMetadata pod) {
        ObservedMetadata latest = pod;
        while (latest != null
                && latest.uid().equals(pod.uid())
                && latest.finalizers().contains(DocumentRenderer.FINALIZER)) {
            ObjectNode patch = Json.MAPPER.createObjectNode();
            ArrayNode others = patch.putObject("metadata")
                    .put("resourceVersion", latest.resourceVersion())
                    .putArray("finalizers");
            latest.finalizers().stream()
                    .filter(name -> !name.equals(DocumentRenderer.FINALIZER))
                    .forEach(others::add);
            try {
                kubeApi.patch(ResourceType.POD, pod.namespace(), pod.name(), patch);
                return;
            } catch (KubeApiException e) {
                if (!e.conflict() && !e.notFound()) {
                    throw e;
                }
            }
            latest = kubeApi.get(ResourceType.POD, pod.namespace(), pod.name())
                    .map(ObservedMetadata::of)
                    .orElse(null);
        }
    }

    /**
     * Makes the scheduler keep the room that is freed on the node for this pod. Does nothing if the pod has changed or
     * gone.
     */
    public void nominate(ObservedMetadata pod, String node) {
        ObjectNode patch = conditionalPatch(pod);
        patch.putObject("status").put("nominatedNodeName", node);
        ignoringConflict(() -> kubeApi.patchStatus(ResourceType.POD, pod.namespace(), pod.name(), patch));
    }

    /** Removes our scheduling gate from the pod, and leaves any others. Does nothing if the pod has changed or gone. */
    public void liftGate(ObservedPod pod) {
        ObservedMetadata metadata = pod.metadata();
        ObjectNode patch = conditionalPatch(metadata);
        ArrayNode others = patch.putObject("spec").putArray("schedulingGates");
        pod.gates().stream()
                .filter(gate -> !gate.equals(Marks.HANDOVER))
                .forEach(gate -> others.addObject().put("name", gate));
        ignoringConflict(() -> kubeApi.patch(ResourceType.POD, metadata.namespace(), metadata.name(), patch));
    }

    /** A patch that removes the matching owner references. It fails if the object has changed since it was read. */
    public static ObjectNode withoutOwners(JsonNode object, Predicate<JsonNode> which) {
        ObjectNode patch = conditionalPatch(ObservedMetadata.of(object));
        ArrayNode others = patch.withArray("/metadata/ownerReferences");
        object.at("/metadata/ownerReferences")
                .valueStream()
                .filter(which.negate())
                .forEach(others::add);
        return patch;
    }

    private Stream<ObjectNode> markedPods(String namespace, AttemptId attempt) {
        return kubeApi
                .list(new ListQuery(
                        ResourceType.POD, namespace, DocumentRenderer.labels(federationId, attempt), Map.of()))
                .stream();
    }

    private static ObjectNode conditionalPatch(ObservedMetadata object) {
        ObjectNode patch = Json.MAPPER.createObjectNode();
        patch.putObject("metadata").put("resourceVersion", object.resourceVersion());
        return patch;
    }

    private static void ignoringConflict(Runnable write) {
        try {
            write.run();
        } catch (KubeApiException e) {
            if (!e.conflict() && !e.notFound()) {
                throw e;
            }
        }
    }
}
