package dev.federation.lab.kube;

import io.fabric8.kubernetes.api.model.PersistentVolumeBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;

/** Plays a cloud's storage driver until it is closed: a default StorageClass, and a new volume for each PVC. */
public final class Provisioner implements AutoCloseable {
    private static final String DRIVER = "disks.lab.federation.dev";
    private static final String STORAGE_CLASS = """
            apiVersion: storage.k8s.io/v1
            kind: StorageClass
            metadata: {name: disks, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
            provisioner: %s
            volumeBindingMode: WaitForFirstConsumer
            """.formatted(DRIVER);

    private final KubernetesClient client;
    private final SharedIndexInformer<PersistentVolumeClaim> claims;

    public Provisioner(KubeControlPlane plane) {
        client = plane.client();
        client.resource(STORAGE_CLASS).serverSideApply();
        claims = client.persistentVolumeClaims().inAnyNamespace().inform(new ResourceEventHandler<>() {
            @Override
            public void onAdd(PersistentVolumeClaim claim) {
                provision(claim);
            }

            @Override
            public void onUpdate(PersistentVolumeClaim before, PersistentVolumeClaim claim) {
                provision(claim);
            }

            @Override
            public void onDelete(PersistentVolumeClaim claim, boolean finalStateUnknown) {}
        });
    }

    /** A volume that is still bound goes when its PVC does. */
    @Override
    public void close() {
        claims.close();
        client.resource(STORAGE_CLASS).delete();
        client.persistentVolumes().withLabel(DRIVER).delete();
    }

    private void provision(PersistentVolumeClaim claim) {
        // The controller manager asks for a volume with this annotation, once the scheduler has picked a node.
        String asked = claim.getMetadata().getAnnotations().get("volume.kubernetes.io/storage-provisioner");
        if (!DRIVER.equals(asked) || claim.getSpec().getVolumeName() != null) {
            return;
        }
        String name = "pvc-" + claim.getMetadata().getUid();
        client.resource(new PersistentVolumeBuilder()
                        .withNewMetadata()
                        .withName(name)
                        .addToLabels(DRIVER, "")
                        .endMetadata()
                        .withNewSpec()
                        .withStorageClassName(claim.getSpec().getStorageClassName())
                        .withAccessModes(claim.getSpec().getAccessModes())
                        .withCapacity(claim.getSpec().getResources().getRequests())
                        .withNewCsi()
                        .withDriver(DRIVER)
                        .withVolumeHandle(name)
                        .endCsi()
                        .withNewClaimRef()
                        .withNamespace(claim.getMetadata().getNamespace())
                        .withName(claim.getMetadata().getName())
                        .withUid(claim.getMetadata().getUid())
                        .endClaimRef()
                        .endSpec()
                        .build())
                .serverSideApply();
    }
}
