package dev.federation.lab.simulation;

import dev.federation.api.json.Json;
import java.util.Random;
import tools.jackson.databind.node.ObjectNode;

/** Where the pods of one workload name keep their data. */
enum Storage {
    NONE,
    /** The bundle has a PVC of its own. */
    OWN_CLAIM,
    /** The bundle has a PVC that other workloads have too. */
    SHARED_CLAIM,
    /** Its pods mount that PVC, and leave it to the others to bring it. */
    NAMED_CLAIM,
    /** Its service is a StatefulSet with a claim template. */
    TEMPLATE,
    /** The same, with {@code whenDeleted: Delete}. */
    DELETED_TEMPLATE;

    private static final String VOLUME = "data";

    static Storage any(Random random, boolean service) {
        if (service && random.nextBoolean()) {
            return random.nextInt(3) == 0 ? TEMPLATE : DELETED_TEMPLATE;
        }
        Storage[] others = {NONE, OWN_CLAIM, SHARED_CLAIM, SHARED_CLAIM, NAMED_CLAIM};
        return others[random.nextInt(others.length)];
    }

    /** Every member's default StorageClass. */
    static ObjectNode storageClass() {
        ObjectNode storage = Bundles.object("storage.k8s.io/v1", "StorageClass", "standard")
                .put("provisioner", "federation.dev/simulated")
                .put("volumeBindingMode", "WaitForFirstConsumer");
        storage.withObject("/metadata/annotations").put("storageclass.kubernetes.io/is-default-class", "true");
        return storage;
    }

    boolean isTemplate() {
        return this == TEMPLATE || this == DELETED_TEMPLATE;
    }

    boolean isInBundle() {
        return this == OWN_CLAIM || this == SHARED_CLAIM;
    }

    /** Whether the workload's pods would mount a PVC of this name. */
    boolean mounts(String workload, String claim) {
        return isTemplate()
                ? claim.startsWith(VOLUME + "-" + workload + "-")
                : this != NONE && claim.equals(claimName(workload));
    }

    ObjectNode claim(String workload) {
        return Bundles.object("v1", "PersistentVolumeClaim", claimName(workload))
                .set("spec", claimSpec());
    }

    void mountIn(ObjectNode podSpec, String workload) {
        if (this != NONE && !isTemplate()) {
            podSpec.withArrayProperty("volumes")
                    .addObject()
                    .put("name", VOLUME)
                    .putObject("persistentVolumeClaim")
                    .put("claimName", claimName(workload));
        }
    }

    void addTemplateTo(ObjectNode statefulSetSpec) {
        ObjectNode template = statefulSetSpec.putArray("volumeClaimTemplates").addObject();
        template.set("spec", claimSpec()).putObject("metadata").put("name", VOLUME);
        if (this == DELETED_TEMPLATE) {
            statefulSetSpec.putObject("persistentVolumeClaimRetentionPolicy").put("whenDeleted", "Delete");
        }
    }

    private String claimName(String workload) {
        return this == OWN_CLAIM ? VOLUME + "-" + workload : VOLUME;
    }

    private static ObjectNode claimSpec() {
        ObjectNode spec = Json.MAPPER.createObjectNode();
        spec.putArray("accessModes").add("ReadWriteMany");
        spec.withObject("/resources/requests").put("storage", "1Gi");
        return spec;
    }
}
