package dev.federation.agent.delegation;

import dev.federation.agent.document.Retention;
import dev.federation.agent.inventory.Metadata;
import dev.federation.agent.member.Member;
import dev.federation.agent.member.Query;
import dev.federation.agent.member.ResourceType;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Deletes a StatefulSet and none of its PVCs. Under a retention policy of {@code Delete}, its controller makes the
 * StatefulSet or a pod the owner of each PVC, and the garbage collector does the rest. Changing the policy is not
 * enough: the controller then mends only the PVCs of pods that it gets to.
 */
final class StatefulSetClaims {
    private static final ResourceType STATEFUL_SET = ResourceType.of(RunnableKind.STATEFUL_SET);
    private static final ResourceType CLAIM = new ResourceType("v1", "PersistentVolumeClaim", "persistentvolumeclaims");
    private static final String POLICY = "persistentVolumeClaimRetentionPolicy";

    private StatefulSetClaims() {}

    /** Throws {@link NotYet} until the PVCs are safe. */
    static void deleteKeepingClaims(Pass pass, ObjectNode set) {
        if (!set.at("/spec/volumeClaimTemplates").isEmpty()) {
            retain(pass, set);
        }
        try {
            for (ObjectNode claim : ownedClaims(pass.site(), set)) {
                ObjectRef ref = new ObjectRef(
                        CLAIM.apiVersion(), CLAIM.kind(), Metadata.of(claim).name());
                pass.patch(CLAIM, ref, Site.withoutOwners(claim, owner -> isSetOrItsPod(owner, set)));
            }
        } catch (Refused e) {
            // The cluster's owner has not allowed the kind.
            pass.proceed();
            orphan(pass.site(), set);
            return;
        }
        pass.proceed();
        pass.site().delete(STATEFUL_SET, Metadata.of(set));
    }

    /** For a caller that cannot wait. */
    static void deleteKeepingClaimsNow(Site site, ObjectNode set) {
        if (ownedClaims(site, set).isEmpty()) {
            site.delete(STATEFUL_SET, Metadata.of(set));
        } else {
            orphan(site, set);
        }
    }

    /** Until the controller has seen the new policy, it would put an owner back on a PVC. */
    private static void retain(Pass pass, ObjectNode set) {
        ObjectRef ref = RunnableKind.STATEFUL_SET.named(Metadata.of(set).name());
        boolean deletes = set.path("spec")
                .path(POLICY)
                .valueStream()
                .anyMatch(value -> value.stringValue("").equals("Delete"));
        if (deletes) {
            ObjectNode patch = Retention.beginRemoval(set);
            patch.putObject("spec")
                    .putObject(POLICY)
                    .put("whenDeleted", "Retain")
                    .put("whenScaled", "Retain");
            pass.patch(STATEFUL_SET, ref, patch);
        }
        boolean observed = set.at("/status/observedGeneration").longValue(0)
                >= set.at("/metadata/generation").longValue(0);
        if (deletes || (Retention.isBeingRemoved(set) && !observed)) {
            throw new NotYet("the controller of " + ref + " is yet to see that its PVCs are to stay");
        }
    }

    /** The garbage collector takes the owner off everything, and so the pods are for us to delete. */
    private static void orphan(Site site, ObjectNode set) {
        Metadata found = Metadata.of(set);
        List<Metadata> pods = list(site, ResourceType.POD, found.namespace()).stream()
                .map(Metadata::of)
                .filter(pod -> pod.controllerUid().equals(found.uid()))
                .toList();
        site.member()
                .delete(
                        STATEFUL_SET,
                        found.namespace(),
                        found.name(),
                        new Member.Deletion(found.uid(), null, Member.Propagation.ORPHAN));
        pods.forEach(pod -> site.delete(ResourceType.POD, pod));
    }

    private static List<ObjectNode> ownedClaims(Site site, ObjectNode set) {
        if (set.at("/spec/volumeClaimTemplates").isEmpty()) {
            return List.of();
        }
        return list(site, CLAIM, Metadata.of(set).namespace()).stream()
                .filter(claim -> isFromATemplate(claim, set))
                .filter(claim -> claim.at("/metadata/ownerReferences")
                        .valueStream()
                        .anyMatch(owner -> isSetOrItsPod(owner, set)))
                .toList();
    }

    /** Unlike the PVC of a pod's ephemeral volume, which has to go with that pod. */
    private static boolean isFromATemplate(JsonNode claim, JsonNode set) {
        return set.at("/spec/volumeClaimTemplates")
                .valueStream()
                .anyMatch(template -> hasOrdinalAfter(
                        template.at("/metadata/name").stringValue("") + "-"
                                + Metadata.of(set).name(),
                        Metadata.of(claim).name()));
    }

    private static boolean isSetOrItsPod(JsonNode owner, JsonNode set) {
        Metadata found = Metadata.of(set);
        return owner.path("uid").stringValue("").equals(found.uid())
                || (owner.path("kind").stringValue("").equals("Pod")
                        && hasOrdinalAfter(found.name(), owner.path("name").stringValue("")));
    }

    private static boolean hasOrdinalAfter(String prefix, String name) {
        return name.matches(Pattern.quote(prefix) + "-[0-9]+");
    }

    private static List<ObjectNode> list(Site site, ResourceType type, String namespace) {
        return site.member().list(new Query(type, namespace, Map.of(), Map.of(), true));
    }
}
