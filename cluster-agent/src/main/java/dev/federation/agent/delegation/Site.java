package dev.federation.agent.delegation;

import dev.federation.agent.document.Documents;
import dev.federation.agent.inventory.Metadata;
import dev.federation.agent.inventory.PodOrigin;
import dev.federation.agent.inventory.SeenPod;
import dev.federation.agent.inventory.SeenStandIn;
import dev.federation.agent.member.Member;
import dev.federation.agent.member.MemberException;
import dev.federation.agent.member.Query;
import dev.federation.agent.member.ResourceType;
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
 * The cluster, and what all attempts in it share. Any thread may use it.
 *
 * @param namespaces those known to exist, so that most attempts need not ask
 * @param leaving the attempts that are ordered withdrawn or removed
 */
record Site(
        Member member,
        String federationId,
        Supplier<Catalog> catalog,
        Companions companions,
        Set<String> namespaces,
        Set<AttemptId> leaving,
        InstantSource clock) {
    /** The attempt's real pods, read live. */
    List<SeenPod> pods(String namespace, AttemptId attempt) {
        return podObjects(namespace, attempt).stream().map(SeenPod::of).toList();
    }

    /** Likewise, and whole. */
    List<ObjectNode> podObjects(String namespace, AttemptId attempt) {
        return markedPods(namespace, attempt)
                .filter(pod -> !SeenStandIn.isOne(pod) && !PodOrigin.isCopy(pod))
                .toList();
    }

    /** Read live. */
    List<SeenStandIn> standIns(String namespace, AttemptId attempt) {
        return markedPods(namespace, attempt)
                .filter(SeenStandIn::isOne)
                .map(SeenStandIn::of)
                .toList();
    }

    /** The runnable, read live, if it is the attempt's. */
    Optional<ObjectNode> runnable(RunnableKind kind, String namespace, String name, AttemptId attempt) {
        return member.get(ResourceType.of(kind), namespace, name)
                .filter(object -> Metadata.of(object).belongsTo(federationId, attempt));
    }

    /** Deletes exactly this object, with its pods, whatever it is doing. */
    void delete(ResourceType type, Metadata object) {
        try {
            if (!object.terminating()) {
                member.delete(
                        type,
                        object.namespace(),
                        object.name(),
                        new Member.Deletion(object.uid(), null, Member.Propagation.BACKGROUND));
            }
        } catch (MemberException e) {
            if (!e.notFound()) {
                throw e;
            }
        }
        if (type.equals(ResourceType.POD)) {
            release(object);
        }
    }

    /** Takes our finalizer off a pod, and leaves the others. */
    void release(Metadata pod) {
        Metadata latest = pod;
        while (latest != null
                && latest.uid().equals(pod.uid())
                && latest.finalizers().contains(Documents.FINALIZER)) {
            ObjectNode patch = Json.MAPPER.createObjectNode();
            ArrayNode others = patch.putObject("metadata")
                    .put("resourceVersion", latest.resourceVersion())
                    .putArray("finalizers");
            latest.finalizers().stream()
                    .filter(name -> !name.equals(Documents.FINALIZER))
                    .forEach(others::add);
            try {
                member.patch(ResourceType.POD, pod.namespace(), pod.name(), patch);
                return;
            } catch (MemberException e) {
                if (!e.conflict() && !e.notFound()) {
                    throw e;
                }
            }
            latest = member.get(ResourceType.POD, pod.namespace(), pod.name())
                    .map(Metadata::of)
                    .orElse(null);
        }
    }

    /** Keeps room that frees on the node for this pod. Does nothing if the pod has changed or gone. */
    void nominate(Metadata pod, String node) {
        ObjectNode patch = unlessChanged(pod);
        patch.putObject("status").put("nominatedNodeName", node);
        unlessOvertaken(() -> member.patchStatus(ResourceType.POD, pod.namespace(), pod.name(), patch));
    }

    /** Takes our gate off the pod, and leaves the others. Does nothing if the pod has changed or gone. */
    void liftGate(SeenPod pod) {
        Metadata metadata = pod.metadata();
        ObjectNode patch = unlessChanged(metadata);
        ArrayNode others = patch.putObject("spec").putArray("schedulingGates");
        pod.gates().stream()
                .filter(gate -> !gate.equals(Marks.HANDOVER))
                .forEach(gate -> others.addObject().put("name", gate));
        unlessOvertaken(() -> member.patch(ResourceType.POD, metadata.namespace(), metadata.name(), patch));
    }

    /** The patch that takes these owner references off the object, unless it has changed. */
    static ObjectNode withoutOwners(JsonNode object, Predicate<JsonNode> which) {
        ObjectNode patch = unlessChanged(Metadata.of(object));
        ArrayNode others = patch.withArray("/metadata/ownerReferences");
        object.at("/metadata/ownerReferences")
                .valueStream()
                .filter(which.negate())
                .forEach(others::add);
        return patch;
    }

    private Stream<ObjectNode> markedPods(String namespace, AttemptId attempt) {
        return member
                .list(new Query(ResourceType.POD, namespace, Documents.labels(federationId, attempt), Map.of()))
                .stream();
    }

    private static ObjectNode unlessChanged(Metadata object) {
        ObjectNode patch = Json.MAPPER.createObjectNode();
        patch.putObject("metadata").put("resourceVersion", object.resourceVersion());
        return patch;
    }

    private static void unlessOvertaken(Runnable write) {
        try {
            write.run();
        } catch (MemberException e) {
            if (!e.conflict() && !e.notFound()) {
                throw e;
            }
        }
    }
}
