package dev.federation.api.model.projection;

import dev.federation.api.facts.ObjectRef;
import java.util.LinkedHashSet;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Finds the objects that a pod needs in order to start. References marked {@code optional} are left out. */
public final class PodReferences {
    private final Set<ObjectRef> found = new LinkedHashSet<>();

    private PodReferences() {}

    /** The ConfigMaps, Secrets and PVCs that a pod's spec needs. Nothing here throws. */
    public static Set<ObjectRef> of(JsonNode podSpec) {
        PodReferences references = new PodReferences();
        podSpec.path("volumes").forEach(references::volume);
        podSpec.path("initContainers").forEach(references::container);
        podSpec.path("containers").forEach(references::container);
        return references.found;
    }

    private void volume(JsonNode volume) {
        add("ConfigMap", volume.path("configMap"), "name");
        add("Secret", volume.path("secret"), "secretName");
        add("PersistentVolumeClaim", volume.path("persistentVolumeClaim"), "claimName");
        for (JsonNode source : volume.path("projected").path("sources")) {
            add("ConfigMap", source.path("configMap"), "name");
            add("Secret", source.path("secret"), "name");
        }
    }

    private void container(JsonNode container) {
        for (JsonNode variable : container.path("env")) {
            add("ConfigMap", variable.path("valueFrom").path("configMapKeyRef"), "name");
            add("Secret", variable.path("valueFrom").path("secretKeyRef"), "name");
        }
        for (JsonNode source : container.path("envFrom")) {
            add("ConfigMap", source.path("configMapRef"), "name");
            add("Secret", source.path("secretRef"), "name");
        }
    }

    private void add(String kind, JsonNode reference, String nameField) {
        String name = LenientFields.text(reference.path(nameField));
        if (!name.isEmpty() && !reference.path("optional").booleanValue(false)) {
            found.add(new ObjectRef("v1", kind, name));
        }
    }
}
