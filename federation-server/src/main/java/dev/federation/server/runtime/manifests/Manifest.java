package dev.federation.server.runtime.manifests;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.overrides.Patch;
import dev.federation.api.manifest.validate.BundleObject;
import dev.federation.server.core.scheduling.fit.BundleFit;
import dev.federation.server.core.workload.Order;
import java.util.Comparator;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/**
 * A revision's decrypted documents. This record is stored as encrypted JSON, so its components must keep their names.
 *
 * @param objects as they were written, in the order of the spec's objects
 */
public record Manifest(List<BundleObject> objects, List<Patch> patches) {
    public static Manifest of(Bundle bundle) {
        return new Manifest(inCreationOrder(bundle), bundle.overrides().patches());
    }

    /** The Namespace, the companions as they were written, then the runnables with the largest pods first. */
    public static List<BundleObject> inCreationOrder(Bundle bundle) {
        List<ObjectRef> runnables = bundle.podSets().stream()
                .sorted(BundleFit.LARGEST_FIRST)
                .map(PodSet::ref)
                .toList();
        return bundle.objects().stream()
                .sorted(Comparator.comparing(
                                (BundleObject object) -> !object.ref().isNamespace())
                        .thenComparingInt(object -> runnables.indexOf(object.ref())))
                .toList();
    }

    /** The objects after the patches with these indexes have been applied. */
    public List<BundleObject> under(List<Integer> overrides) {
        return objects.stream()
                .map(object -> {
                    ObjectNode document = object.document();
                    for (int index : overrides) {
                        Patch patch = patches.get(index);
                        document = patch.target().equals(object.ref()) ? patch.applyTo(document) : document;
                    }
                    return new BundleObject(object.ref(), document);
                })
                .toList();
    }

    /** The documents to send to the order's cluster: patched, and without those that the cluster does not get. */
    public List<ObjectNode> documents(Order order) {
        return under(order.fitting().overrides().overrides()).stream()
                .filter(object -> !order.fitting().overrides().omits(object.ref()))
                .map(BundleObject::document)
                .toList();
    }
}
