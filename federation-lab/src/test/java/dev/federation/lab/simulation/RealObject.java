package dev.federation.lab.simulation;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.Resources;
import dev.federation.api.json.Field;
import dev.federation.api.model.projection.PodTemplates;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** An object as a member really holds it. */
record RealObject(String kind, ObservedMetadata metadata, ObjectNode tree) {
    static final List<String> SERVICE_KINDS = List.of("Deployment", "StatefulSet");
    private static final int UUID_LENGTH = 36;

    static RealObject of(ObjectNode tree) {
        return new RealObject(tree.path("kind").asString(""), ObservedMetadata.of(tree), tree);
    }

    /** As {@link ObjectRef#id()}. For a controller's pod, its controller's. */
    String runnable() {
        return tree.path("metadata").path("annotations").path(Marks.RUNNABLE).asString(id());
    }

    String id() {
        return new ObjectRef(tree.path("apiVersion").asString(""), kind, metadata.name()).id();
    }

    String namespace() {
        return metadata.namespace();
    }

    boolean isPod() {
        return kind.equals("Pod");
    }

    boolean isClaim() {
        return kind.equals("PersistentVolumeClaim");
    }

    boolean isService() {
        return SERVICE_KINDS.contains(kind);
    }

    /** Whether it is a Deployment or StatefulSet, or a pod of one. */
    boolean isOfService() {
        return SERVICE_KINDS.stream().anyMatch(runnable()::startsWith);
    }

    /** Whether it is a service's pod that is ready, and is not being deleted. */
    boolean isServing() {
        return isPod()
                && isOfService()
                && !metadata.terminating()
                && tree.at("/status/containerStatuses/0/ready").asBoolean(false);
    }

    /** Whether the other is this pod's controller, or a ConfigMap that it mounts. */
    boolean reliesOn(RealObject other) {
        return metadata.controllerUid().equals(other.metadata.uid())
                || (other.kind.equals("ConfigMap")
                        && other.namespace().equals(namespace())
                        && tree.at("/spec/volumes").findValues("configMap").stream()
                                .anyMatch(
                                        source -> source.path("name").asString().equals(other.metadata.name())));
    }

    /** Whether it is a service that has just the pods of its present template, all ready. */
    boolean isAvailable() {
        return isService()
                && tree.at("/status/observedGeneration").asInt(0)
                        == tree.at("/metadata/generation").asInt()
                && Stream.of("replicas", "updatedReplicas", "availableReplicas")
                        .allMatch(count -> tree.path("status").path(count).asInt(0) == replicas());
    }

    int replicas() {
        return tree.at("/spec/replicas").asInt(1);
    }

    /** The digest of the document, without the cluster's share of a divided Deployment or the number of a rerun. */
    static String ofDocument(String digest) {
        return digest.substring(0, Math.min(digest.length(), UUID_LENGTH));
    }

    /** For a Pod or Job. */
    boolean hasSucceeded() {
        return phase().equals("Succeeded") || condition().equals("Complete");
    }

    private String condition() {
        return tree.at("/status/conditions/0/type").asString("");
    }

    boolean isStandIn() {
        return tree.path("metadata").path("labels").has(Marks.STAND_IN);
    }

    /** Whether the agent made it from a user's document. */
    boolean isDelegated() {
        return metadata.attempt() != null && !metadata.digest().isEmpty() && !isStandIn();
    }

    /** Empty unless it is a bound pod. */
    String node() {
        return tree.path("spec").path("nodeName").asString("");
    }

    String phase() {
        return tree.path("status").path("phase").asString("");
    }

    boolean hasEnded() {
        return hasSucceeded() || phase().equals("Failed") || condition().equals("Failed");
    }

    boolean takesRoom() {
        return !node().isEmpty() && !hasEnded();
    }

    long cpuMillis() {
        return PodTemplates.read(Field.of(isService() ? tree.at("/spec/template") : tree), namespace())
                .resources()
                .demand()
                .get(Resources.CPU);
    }

    @Override
    public String toString() {
        return kind + " " + (namespace().isEmpty() ? "" : namespace() + "/") + metadata.name()
                + (metadata.attempt() == null ? "" : " #" + metadata.attempt().number());
    }
}
