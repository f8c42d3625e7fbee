package dev.federation.lab.e2e.differential;

import static dev.federation.lab.e2e.differential.Documents.labelled;
import static dev.federation.lab.e2e.differential.Documents.named;
import static dev.federation.lab.e2e.differential.Documents.object;
import static dev.federation.lab.e2e.differential.Vocabulary.CLAIMS;
import static dev.federation.lab.e2e.differential.Vocabulary.NAMESPACES;
import static dev.federation.lab.e2e.differential.Vocabulary.NODES;
import static dev.federation.lab.e2e.differential.Vocabulary.NODE_LABELS;
import static dev.federation.lab.e2e.differential.Vocabulary.OLD_ZONE;
import static dev.federation.lab.e2e.differential.Vocabulary.REGION;
import static dev.federation.lab.e2e.differential.Vocabulary.ZONE;
import static dev.federation.lab.e2e.differential.Vocabulary.numbered;

import dev.federation.lab.e2e.differential.Vocabulary.Label;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import tools.jackson.databind.node.ObjectNode;

/** Storage classes, volumes and claims, in the states that the volume controller leaves them in. */
record ChangingStorage(Dice dice, KubeApi kube, RandomLabels labels) {
    static final String CLASSES = "/apis/storage.k8s.io/v1/storageclasses";
    static final String VOLUMES = "/api/v1/persistentvolumes";

    private static final List<String> CLASS_NAMES = numbered("class", 3);
    private static final List<String> MODES = List.of("ReadWriteOnce", "ReadWriteMany", "ReadOnlyMany");
    private static final List<Label> VOLUME_LABELS = List.of(new Label("speed", List.of("fast", "slow")));

    static String claimsIn(String namespace) {
        return "/api/v1/namespaces/" + namespace + "/persistentvolumeclaims";
    }

    void change(boolean everything) {
        int percent = everything ? 100 : 35;
        for (String name : CLASS_NAMES) {
            if (dice.chance(percent)) {
                kube.replace(CLASSES, name, dice.maybe(92, storageClass(name)));
            }
        }
        for (String name : numbered("spare", 10)) {
            if (dice.chance(percent)) {
                kube.replace(VOLUMES, name, dice.maybe(90, spareVolume(name)));
            }
        }
        for (String namespace : NAMESPACES) {
            for (String name : CLAIMS) {
                if (dice.chance(percent)) {
                    changeClaim(namespace, name);
                }
            }
        }
    }

    private ObjectNode storageClass(String name) {
        Supplier<ObjectNode> topology = () -> object(
                "matchLabelExpressions",
                dice.someOf(2, NODE_LABELS).stream()
                        .map(label -> object("key", label.key(), "values", dice.someOf(3, label.values())))
                        .toList());
        List<ObjectNode> topologies = dice.several(2, topology);
        // The API server refuses two terms that say the same.
        boolean alike = topologies.stream()
                        .map(term -> Set.copyOf(term.findValues("key")))
                        .distinct()
                        .count()
                < topologies.size();
        return named(
                name,
                "provisioner",
                dice.oneOf("kubernetes.io/no-provisioner", "disks.example.com"),
                "volumeBindingMode",
                dice.chance(85) ? "WaitForFirstConsumer" : "Immediate",
                "allowedTopologies",
                dice.maybe(50, alike ? topologies.subList(0, 1) : topologies));
    }

    private ObjectNode spareVolume(String name) {
        ObjectNode volume = volume(name, dice.chance(88) ? "Available" : dice.oneOf("Released", "Pending"));
        ObjectNode keptFor = object("namespace", dice.oneOf(NAMESPACES), "name", dice.oneOf(CLAIMS));
        volume.withObjectProperty("spec").setAll(object("claimRef", name.endsWith("0") ? keptFor : null));
        return volume;
    }

    private ObjectNode volume(String name, String phase) {
        ObjectNode own = labels.labels(VOLUME_LABELS, 70);
        own.setAll(object(
                ZONE, dice.maybe(30, dice.oneOf("a", "b", "a__c")),
                OLD_ZONE, dice.maybe(12, dice.oneOf("a", "b__c")),
                REGION, dice.maybe(12, dice.oneOf("north", "south"))));
        ObjectNode spec = offer().setAll(object(
                "accessModes", dice.chance(12) ? List.of("ReadWriteOncePod") : dice.chance(60) ? MODES : modes(),
                "capacity", object("storage", dice.oneOf("1Gi", "2Gi", "5Gi", "5Gi")),
                "csi", object("driver", "disks.example.com", "volumeHandle", name),
                "nodeAffinity", dice.maybe(60, object("required", labels.nodeSelector()))));
        return labelled(named(name, "spec", spec, "status", object("phase", phase)), own);
    }

    private void changeClaim(String namespace, String name) {
        String volumeName = namespace + "-" + name;
        boolean bound = dice.chance(45);
        boolean namesVolume = bound || dice.chance(6);
        ObjectNode volume = volume(volumeName, "Bound");
        volume.withObjectProperty("spec").set("claimRef", object("namespace", namespace, "name", name));
        kube.replace(VOLUMES, volumeName, dice.maybe(namesVolume ? 95 : 0, volume));

        ObjectNode spec = offer().setAll(object(
                "accessModes",
                dice.chance(20) ? List.of("ReadWriteOncePod") : modes(),
                "resources",
                object("requests", object("storage", dice.oneOf("1Gi", "1Gi", "2Gi", "2049Mi"))),
                "selector",
                dice.maybe(20, labels.selector(VOLUME_LABELS)),
                "volumeName",
                namesVolume ? volumeName : null));
        String phase = bound ? dice.chance(95) ? "Bound" : "Lost" : "Pending";
        ObjectNode claim = named(name, "spec", spec, "status", object("phase", phase));
        claim.withObjectProperty("metadata")
                .set(
                        "annotations",
                        object(
                                "pv.kubernetes.io/bind-completed",
                                bound ? "yes" : null,
                                "volume.kubernetes.io/selected-node",
                                dice.maybe(12, dice.oneOf(NODES))));
        boolean exists = dice.chance(94);
        kube.replace(claimsIn(namespace), name, exists ? claim : null);
        if (exists && dice.chance(4)) {
            kube.terminate(claimsIn(namespace) + "/" + name);
        }
    }

    private List<String> modes() {
        return dice.someOf(2, MODES);
    }

    private ObjectNode offer() {
        return object(
                "storageClassName",
                dice.chance(94) ? dice.oneOf(CLASS_NAMES) : dice.oneOf(null, ""),
                "volumeMode",
                dice.maybe(8, "Block"));
    }
}
