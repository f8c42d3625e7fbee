package dev.federation.lab.member;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Gives a StatefulSet its numbered pods and their PVCs. Under {@code whenDeleted: Delete} the set owns the PVCs. */
final class SimulatedStatefulSets {
    private final SimulatedStore store;

    SimulatedStatefulSets(SimulatedStore store) {
        this.store = store;
    }

    /** As in Kubernetes, a change of the policy does not reach the PVCs of replicas that have been scaled away. */
    void scale(ObjectNode set) {
        List<String> names = IntStream.range(0, set.at("/spec/replicas").asInt(1))
                .mapToObj(ordinal -> ObjectTrees.name(set) + "-" + ordinal)
                .toList();
        store.podsOf(set).stream()
                .filter(pod -> !names.contains(ObjectTrees.name(pod)))
                .forEach(store::delete);
        for (String name : names) {
            ObjectNode pod = SimulatedControllers.podOf(set);
            pod.withObjectProperty("metadata").put("name", name);
            for (JsonNode template : set.at("/spec/volumeClaimTemplates")) {
                String claim = ObjectTrees.name(template) + "-" + name;
                keepClaim(set, template, claim, pod.at("/metadata/ownerReferences"));
                ArrayNode volumes = pod.withArray("/spec/volumes");
                volumes.add(ObjectTrees.of(Map.of(
                        "name", ObjectTrees.name(template), "persistentVolumeClaim", Map.of("claimName", claim))));
            }
            if (store.get("Pod", ObjectTrees.namespace(set), name).isEmpty()) {
                store.create(pod);
            }
        }
    }

    private void keepClaim(ObjectNode set, JsonNode template, String name, JsonNode setAsOwner) {
        ObjectNode claim = store.get(SimulatedVolumes.CLAIM, ObjectTrees.namespace(set), name)
                .orElseGet(() -> store.create(claimOf(set, template, name)));
        boolean owned = set.at("/spec/persistentVolumeClaimRetentionPolicy/whenDeleted")
                .asString("")
                .equals("Delete");
        if (owned) {
            store.patch(claim, ObjectTrees.of(Map.of("metadata", Map.of("ownerReferences", setAsOwner))));
        } else {
            store.disown(claim);
        }
    }

    private static ObjectNode claimOf(ObjectNode set, JsonNode template, String name) {
        ObjectNode claim = template.asObject().deepCopy();
        claim.put("apiVersion", "v1").put("kind", SimulatedVolumes.CLAIM);
        ObjectNode metadata =
                claim.withObjectProperty("metadata").put("name", name).put("namespace", ObjectTrees.namespace(set));
        set.at("/spec/selector/matchLabels").forEachEntry(metadata.withObjectProperty("labels")::set);
        return claim;
    }
}
