package dev.federation.lab.simulation;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/** Provisions a volume for a PVC once a pod that mounts it is bound. Every node can reach every volume. */
final class SimulatedVolumes {
    static final String CLAIM = "PersistentVolumeClaim";

    private final Store store;

    SimulatedVolumes(Store store) {
        this.store = store;
    }

    /** The names of the PVCs that the pod mounts. */
    static List<String> claimsOf(ObjectNode pod) {
        return pod.at("/spec/volumes").findValuesAsString("claimName");
    }

    void changed(Store.Change change) {
        ObjectNode pod = change.object();
        if (change.is("Pod") && !change.gone() && !Trees.node(pod).isEmpty()) {
            for (String name : claimsOf(pod)) {
                store.after(
                        Duration.ZERO,
                        () -> store.get(CLAIM, Trees.namespace(pod), name)
                                .filter(claim -> !claim.path("spec").has("volumeName"))
                                .ifPresent(this::provision));
            }
        }
    }

    private void provision(ObjectNode claim) {
        String name = "pvc-" + Trees.uid(claim);
        Map<String, ?> bound = Map.of("phase", "Bound");
        Map<String, ?> spec = Map.of(
                "capacity", claim.at("/spec/resources/requests"),
                "accessModes", claim.at("/spec/accessModes"),
                "claimRef", Map.of("namespace", Trees.namespace(claim), "name", Trees.name(claim)));
        ObjectNode volume = Trees.of(Map.of("metadata", Map.of("name", name), "spec", spec, "status", bound));
        store.create(volume.put("apiVersion", "v1").put("kind", "PersistentVolume"));
        Map<String, ?> metadata = Map.of("annotations", Map.of("pv.kubernetes.io/bind-completed", "yes"));
        store.patch(claim, Trees.of(Map.of("metadata", metadata, "spec", Map.of("volumeName", name), "status", bound)));
    }
}
