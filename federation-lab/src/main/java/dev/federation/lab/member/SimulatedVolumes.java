package dev.federation.lab.member;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/** Provisions a volume for a PVC once a pod that mounts it is bound. Every node can reach every volume. */
final class SimulatedVolumes {
    static final String CLAIM = "PersistentVolumeClaim";

    private final SimulatedStore store;

    SimulatedVolumes(SimulatedStore store) {
        this.store = store;
    }

    /** The names of the PVCs that the pod mounts. */
    static List<String> claimsOf(ObjectNode pod) {
        return pod.at("/spec/volumes").findValuesAsString("claimName");
    }

    void changed(SimulatedStore.Change change) {
        ObjectNode pod = change.object();
        if (change.is("Pod") && !change.gone() && !ObjectTrees.node(pod).isEmpty()) {
            for (String name : claimsOf(pod)) {
                store.after(
                        Duration.ZERO,
                        () -> store.get(CLAIM, ObjectTrees.namespace(pod), name)
                                .filter(claim -> !claim.path("spec").has("volumeName"))
                                .ifPresent(this::provision));
            }
        }
    }

    private void provision(ObjectNode claim) {
        String name = "pvc-" + ObjectTrees.uid(claim);
        Map<String, ?> bound = Map.of("phase", "Bound");
        Map<String, ?> spec = Map.of(
                "capacity", claim.at("/spec/resources/requests"),
                "accessModes", claim.at("/spec/accessModes"),
                "claimRef", Map.of("namespace", ObjectTrees.namespace(claim), "name", ObjectTrees.name(claim)));
        ObjectNode volume = ObjectTrees.of(Map.of("metadata", Map.of("name", name), "spec", spec, "status", bound));
        store.create(volume.put("apiVersion", "v1").put("kind", "PersistentVolume"));
        Map<String, ?> metadata = Map.of("annotations", Map.of("pv.kubernetes.io/bind-completed", "yes"));
        store.patch(
                claim,
                ObjectTrees.of(Map.of("metadata", metadata, "spec", Map.of("volumeName", name), "status", bound)));
    }
}
