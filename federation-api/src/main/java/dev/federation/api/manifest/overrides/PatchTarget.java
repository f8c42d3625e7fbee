package dev.federation.api.manifest.overrides;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import dev.federation.api.json.InvalidField;
import dev.federation.api.manifest.parse.ManifestDocument;
import dev.federation.api.manifest.parse.ManifestException;
import dev.federation.api.manifest.validate.BundleValidator;
import dev.federation.api.model.placement.Spread;
import dev.federation.api.model.projection.Autoscalers;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * An object that overrides may patch.
 *
 * @param written the reference with the name that the author wrote
 * @param ref the reference with the name that members will see, which may have a suffix
 */
record PatchTarget(
        ObjectRef written,
        ObjectRef ref,
        ManifestDocument document,
        @Nullable PodSet pods) {
    private static final List<String> IDENTITY =
            List.of("/apiVersion", "/kind", "/metadata/name", "/metadata/namespace");

    ManifestDocument documentWith(ObjectNode patched) {
        return new ManifestDocument(document.position(), document.line(), patched, document.lines());
    }

    /** Validates the patched object by itself, without the rest of the bundle. */
    Optional<String> problemIn(ObjectNode patched, String namespace, Spread spread) {
        for (String pointer : IDENTITY) {
            if (changes(patched, pointer)) {
                return forbidden("its " + pointer.substring(1).replace('/', '.'));
            }
        }
        if (ref.groupKind().equals(Autoscalers.KIND) && changes(patched, "/spec/scaleTargetRef")) {
            return forbidden("what an autoscaler scales");
        }
        BundleValidator alone = new BundleValidator(namespace);
        try {
            alone.add(documentWith(patched));
        } catch (InvalidField invalid) {
            return Optional.of(
                    "the result is invalid: " + ManifestDocument.cause(invalid).getMessage());
        } catch (ManifestException tooManyPods) {
            return Optional.ofNullable(tooManyPods.getMessage());
        }
        if (alone.objects().isEmpty() || changes(patched, "/metadata/annotations/helm.sh~1hook")) {
            return forbidden("whether it is a hook, or for which events");
        }
        if (pods != null && alone.podSets().get(0).finishes() != pods.finishes()) {
            return forbidden("whether a Pod finishes");
        }
        if (pods != null && spread == Spread.DIVIDED && alone.podSets().get(0).replicas() != pods.replicas()) {
            return forbidden("replicas that are Divided, since they are the total of all clusters");
        }
        return Optional.empty();
    }

    private boolean changes(ObjectNode patched, String pointer) {
        return !patched.at(pointer).equals(document.tree().at(pointer));
    }

    private static Optional<String> forbidden(String what) {
        return Optional.of("an override may not change " + what);
    }
}
