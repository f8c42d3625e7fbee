package dev.federation.agent.reconcile.remove;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.document.RetentionAnnotations;
import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.reconcile.shared.MemberCluster;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.agent.reconcile.shared.RefusedException;
import dev.federation.agent.reconcile.shared.RetryLaterException;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Deletes a StatefulSet and none of its PVCs. Under a retention policy of {@code Delete}, its controller makes the
 * StatefulSet or a pod the owner of each PVC, and the garbage collector deletes the PVC with its owner. Changing the
 * policy is not enough, because the controller then updates only the PVCs of the pods that it still reconciles.
 */
final class StatefulSetRemover {
    private static final ResourceType STATEFUL_SET = ResourceType.of(RunnableKind.STATEFUL_SET);
    private static final ResourceType CLAIM = new ResourceType("v1", "PersistentVolumeClaim", "persistentvolumeclaims");
    private static final String POLICY = "persistentVolumeClaimRetentionPolicy";

    private StatefulSetRemover() {}

    /** Throws {@link RetryLaterException} until the PVCs are safe. */
    static void deleteKeepingClaims(ReconcilePass pass, ObjectNode set) {
        if (!set.at("/spec/volumeClaimTemplates").isEmpty()) {
            setRetainPolicy(pass, set);
        }
        try {
            for (ObjectNode claim : ownedClaims(pass.cluster(), set)) {
                ObjectRef ref = new ObjectRef(
                        CLAIM.apiVersion(),
                        CLAIM.kind(),
                        ObservedMetadata.of(claim).name());
                pass.patch(CLAIM, ref, MemberCluster.withoutOwners(claim, owner -> isSetOrItsPod(owner, set)));
            }
        } catch (RefusedException e) {
            // The agent may not patch PVCs, so the garbage collector must remove their owner references.
            pass.requireCurrentOrder();
            orphan(pass.cluster(), set);
            return;
        }
        pass.requireCurrentOrder();
        pass.cluster().delete(STATEFUL_SET, ObservedMetadata.of(set));
    }

    /** For a caller that cannot wait. */
    static void deleteKeepingClaimsNow(MemberCluster cluster, ObjectNode set) {
        if (ownedClaims(cluster, set).isEmpty()) {
            cluster.delete(STATEFUL_SET, ObservedMetadata.of(set));
        } else {
            orphan(cluster, set);
        }
    }

    /**
     * Sets the policy to Retain, and waits for the controller to see it. Until then it would add the owner to a PVC
     * again.
     */
    private static void setRetainPolicy(ReconcilePass pass, ObjectNode set) {
        ObjectRef ref = RunnableKind.STATEFUL_SET.named(ObservedMetadata.of(set).name());
        boolean deletes = set.path("spec")
                .path(POLICY)
                .valueStream()
                .anyMatch(value -> value.stringValue("").equals("Delete"));
        if (deletes) {
            ObjectNode patch = RetentionAnnotations.beginRemoval(set);
            patch.putObject("spec")
                    .putObject(POLICY)
                    .put("whenDeleted", "Retain")
                    .put("whenScaled", "Retain");
            pass.patch(STATEFUL_SET, ref, patch);
        }
        boolean observed = set.at("/status/observedGeneration").longValue(0)
                >= set.at("/metadata/generation").longValue(0);
        if (deletes || (RetentionAnnotations.isBeingRemoved(set) && !observed)) {
            throw new RetryLaterException("the controller of " + ref + " is yet to see that its PVCs are to stay");
        }
    }

    /**
     * Deletes the StatefulSet without its dependents. That keeps the pods as well as the PVCs, so we delete the pods.
     */
    private static void orphan(MemberCluster cluster, ObjectNode set) {
        ObservedMetadata found = ObservedMetadata.of(set);
        List<ObservedMetadata> pods = list(cluster, ResourceType.POD, found.namespace()).stream()
                .map(ObservedMetadata::of)
                .filter(pod -> pod.controllerUid().equals(found.uid()))
                .toList();
        cluster.kubeApi()
                .delete(
                        STATEFUL_SET,
                        found.namespace(),
                        found.name(),
                        new KubeApi.Deletion(found.uid(), null, KubeApi.Propagation.ORPHAN));
        pods.forEach(pod -> cluster.delete(ResourceType.POD, pod));
    }

    private static List<ObjectNode> ownedClaims(MemberCluster cluster, ObjectNode set) {
        if (set.at("/spec/volumeClaimTemplates").isEmpty()) {
            return List.of();
        }
        return list(cluster, CLAIM, ObservedMetadata.of(set).namespace()).stream()
                .filter(claim -> isFromATemplate(claim, set))
                .filter(claim -> claim.at("/metadata/ownerReferences")
                        .valueStream()
                        .anyMatch(owner -> isSetOrItsPod(owner, set)))
                .toList();
    }

    /**
     * Whether the PVC comes from a {@code volumeClaimTemplate}. The PVC of an ephemeral volume must go with its pod.
     */
    private static boolean isFromATemplate(JsonNode claim, JsonNode set) {
        return set.at("/spec/volumeClaimTemplates")
                .valueStream()
                .anyMatch(template -> hasOrdinalAfter(
                        template.at("/metadata/name").stringValue("") + "-"
                                + ObservedMetadata.of(set).name(),
                        ObservedMetadata.of(claim).name()));
    }

    private static boolean isSetOrItsPod(JsonNode owner, JsonNode set) {
        ObservedMetadata found = ObservedMetadata.of(set);
        return owner.path("uid").stringValue("").equals(found.uid())
                || (owner.path("kind").stringValue("").equals("Pod")
                        && hasOrdinalAfter(found.name(), owner.path("name").stringValue("")));
    }

    private static boolean hasOrdinalAfter(String prefix, String name) {
        return name.matches(Pattern.quote(prefix) + "-[0-9]+");
    }

    private static List<ObjectNode> list(MemberCluster cluster, ResourceType type, String namespace) {
        return cluster.kubeApi().list(new ListQuery(type, namespace, Map.of(), Map.of(), true));
    }
}
