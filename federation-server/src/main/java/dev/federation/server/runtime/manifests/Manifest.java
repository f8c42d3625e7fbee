package dev.federation.server.runtime.manifests;

import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.overrides.Patch;
import dev.federation.api.manifest.validate.BundleObject;
import dev.federation.server.core.workload.Order;
import dev.federation.server.feature.workload.spec.WorkloadSpecBuilder;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/**
 * A revision's decrypted documents. This record is stored as encrypted JSON, so its components must keep their names.
 *
 * @param objects as they were written, in the order of the spec's objects
 */
public record Manifest(List<BundleObject> objects, List<Patch> patches) {
    public static Manifest of(Bundle bundle) {
        return new Manifest(
                WorkloadSpecBuilder.inCreationOrder(bundle), bundle.overrides().patches());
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
        return under(order.fitting().cut().overrides()).stream()
                .filter(object -> !order.fitting().cut().omits(object.ref()))
                .map(BundleObject::document)
                .toList();
    }
}
