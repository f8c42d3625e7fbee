package dev.federation.server.runtime.manifests;

import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.overrides.Patch;
import dev.federation.api.manifest.validate.BundleObject;
import dev.federation.server.core.workload.Order;
import dev.federation.server.feature.workload.spec.WorkloadSpecBuilder;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/**
 * A revision's documents, in the clear. This is what is stored, encrypted.
 *
 * @param objects as they were written, in the order of the content's objects
 */
public record Manifest(List<BundleObject> objects, List<Patch> patches) {
    public static Manifest of(Bundle bundle) {
        return new Manifest(
                WorkloadSpecBuilder.inCreationOrder(bundle), bundle.overrides().patches());
    }

    /** The objects under the overrides with these indexes. */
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

    /** What the order's cluster is to get. */
    public List<ObjectNode> documents(Order order) {
        return under(order.fitting().cut().overrides()).stream()
                .filter(object -> !order.fitting().cut().omits(object.ref()))
                .map(BundleObject::document)
                .toList();
    }
}
