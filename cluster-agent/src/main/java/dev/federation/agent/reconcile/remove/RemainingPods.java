package dev.federation.agent.reconcile.remove;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.cache.PodOrigin;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.agent.reconcile.shared.RetryLaterException;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Waits for the pods of deleted controllers to go. Our labels alone do not make a pod theirs, since any pod that
 * someone made from one of our templates has them too.
 */
final class RemainingPods {
    private final ReconcilePass pass;
    private final Set<String> controllers;
    private final boolean orphansStatefulSets;
    private final Map<ObjectRef, Optional<ObjectNode>> owners = new HashMap<>();

    /** Bare Pods among the runnables are ignored. */
    RemainingPods(ReconcilePass pass, List<ObjectRef> runnables, boolean orphansStatefulSets) {
        this.pass = pass;
        this.orphansStatefulSets = orphansStatefulSets;
        this.controllers = runnables.stream()
                .filter(ref -> !ref.kind().equals("Pod"))
                .map(ObjectRef::id)
                .collect(Collectors.toSet());
    }

    /** Says why an object that was deleted has not gone yet. */
    static String stillThere(String object, JsonNode live) {
        ObservedMetadata found = ObservedMetadata.of(live);
        String node = live.at("/spec/nodeName").stringValue("");
        if (!found.terminating()) {
            return object + " is yet to be deleted by the garbage collector";
        }
        if (!found.finalizers().isEmpty()) {
            return object + " is held by the finalizer " + String.join(", ", found.finalizers());
        }
        return object + " is still terminating" + (node.isEmpty() ? "" : " on node " + node);
    }

    void requireGone() {
        if (!controllers.isEmpty()) {
            RetryLaterException.tryEach(pass.cluster().podObjects(pass.namespace(), pass.attempt()), this::requireGone);
        }
    }

    private void requireGone(ObjectNode object) {
        ObservedPod pod = ObservedPod.of(object);
        if (!controllers.contains(pod.runnable())) {
            return;
        }
        String name = "Pod " + pod.metadata().name();
        if (!pod.metadata().controllerUid().isEmpty()) {
            if (hasLostItsOwner(object, 2)) {
                throw new RetryLaterException(stillThere(name, object));
            }
        } else if (pod.isOf(RunnableKind.JOB) || (orphansStatefulSets && pod.isOf(RunnableKind.STATEFUL_SET))) {
            // We orphaned these pods ourselves, so we delete them. Any other orphan was detached by someone, and is
            // theirs.
            pass.requireCurrentOrder();
            pass.cluster().delete(ResourceType.POD, pod.metadata());
            throw new RetryLaterException(
                    pod.metadata().terminating() ? stillThere(name, object) : name + " is being deleted");
        }
    }

    /** Whether the garbage collector will delete the object. A Deployment or CronJob is two levels above its pods. */
    private boolean hasLostItsOwner(JsonNode object, int levels) {
        JsonNode reference = PodOrigin.controllerOf(object);
        ObjectRef ref = new ObjectRef(
                reference.path("apiVersion").stringValue(""),
                reference.path("kind").stringValue(""),
                reference.path("name").stringValue(""));
        RunnableKind kind = RunnableKind.of(ref).orElse(null);
        if (kind == null || levels == 0) {
            return false;
        }
        return owners.computeIfAbsent(
                        ref, unused -> pass.kubeApi().get(ResourceType.of(kind), pass.namespace(), ref.name()))
                .filter(owner -> ObservedMetadata.of(owner)
                        .uid()
                        .equals(ObservedMetadata.of(object).controllerUid()))
                .map(owner -> ObservedMetadata.of(owner).terminating() || hasLostItsOwner(owner, levels - 1))
                .orElse(true);
    }
}
