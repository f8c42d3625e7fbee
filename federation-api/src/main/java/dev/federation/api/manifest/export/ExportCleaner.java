package dev.federation.api.manifest.export;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Cleans objects that were exported from a cluster, as by {@code kubectl get -o yaml}. Others are not changed. */
final class ExportCleaner {
    /** Only an API server sets these fields, so any of them marks the object as an export. */
    private static final List<String> SERVER_SET_METADATA =
            List.of("uid", "resourceVersion", "creationTimestamp", "managedFields", "selfLink");

    private static final List<String> LIFECYCLE_METADATA =
            List.of("generation", "deletionTimestamp", "deletionGracePeriodSeconds", "ownerReferences", "finalizers");

    /** Annotations that controllers and network plugins add, which are true only in the original cluster. */
    private static final List<String> CONTROLLER_ANNOTATIONS = List.of(
            UserSetFields.LAST_APPLIED,
            "deployment.kubernetes.io/revision",
            "deployment.kubernetes.io/revision-history",
            "deployment.kubernetes.io/desired-replicas",
            "deployment.kubernetes.io/max-replicas",
            "deprecated.daemonset.template.generation",
            "batch.kubernetes.io/cronjob-scheduled-timestamp",
            "autoscaling.alpha.kubernetes.io/conditions",
            "autoscaling.alpha.kubernetes.io/current-metrics",
            "pv.kubernetes.io/bind-completed",
            ExportedCompanions.BOUND_BY_CONTROLLER,
            "pv.kubernetes.io/migrated-to",
            "volume.kubernetes.io/selected-node",
            "volume.kubernetes.io/storage-provisioner",
            "volume.beta.kubernetes.io/storage-provisioner",
            "volume.kubernetes.io/storage-resizer",
            "kubernetes.io/service-account.uid",
            "cni.projectcalico.org/containerID",
            "cni.projectcalico.org/podIP",
            "cni.projectcalico.org/podIPs",
            "k8s.v1.cni.cncf.io/network-status",
            "k8s.ovn.org/pod-networks",
            "cloud.google.com/neg-status");

    private final GeneratedObjects generated;

    /** Takes all of the bundle's objects, before any is cleaned. */
    ExportCleaner(List<ObjectNode> objects) {
        generated = new GeneratedObjects(objects);
    }

    /** The reason to drop the object, if it is an export that the member cluster will create by itself. */
    Optional<String> reasonToSkip(ObjectNode object) {
        return isExport(object) ? generated.reasonToSkip(object) : Optional.empty();
    }

    /** Removes what belongs to the cluster that the object came from, and returns the names of what it removed. */
    static List<String> clean(ObjectNode object) {
        if (!isExport(object)) {
            return List.of();
        }
        ExportedObject export = new ExportedObject(object);
        export.remove("status");
        ExportedRunnables.clean(export);
        ExportedCompanions.clean(export);
        Stream.concat(SERVER_SET_METADATA.stream(), LIFECYCLE_METADATA.stream())
                .forEach(field -> export.remove("metadata", field));
        if (!export.text("/metadata/name").isEmpty()) {
            export.remove("metadata", "generateName");
        }
        CONTROLLER_ANNOTATIONS.forEach(
                key -> export.removeKeys("/metadata", "annotations", key::equals, "the annotation " + key));
        export.removeMarks("/metadata");
        return export.removed();
    }

    private static boolean isExport(ObjectNode object) {
        return SERVER_SET_METADATA.stream()
                        .map(object.path("metadata")::path)
                        .anyMatch(value ->
                                !value.isEmpty() || !ExportedObject.text(value).isEmpty())
                || ExportedRunnables.hasGeneratedSelector(object);
    }
}
