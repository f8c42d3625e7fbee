package dev.federation.api.model.projection;

import dev.federation.api.facts.ClaimSpec;
import dev.federation.api.facts.ClaimUse;
import dev.federation.api.json.Field;
import dev.federation.api.label.Selectors;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads and validates PVCs: what a PVC asks for, and which PVCs a pod mounts. */
public final class PvcFields {
    private static final String CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class";

    private PvcFields() {}

    /** Reads a PersistentVolumeClaim, or the template of one. */
    public static ClaimSpec spec(Field claim) {
        return spec(claim, claim.get("spec").get("resources").get("requests").get("storage"));
    }

    /** Also reads a PersistentVolume, which has the same fields except for its size. */
    static ClaimSpec spec(Field object, Field size) {
        Field spec = object.get("spec");
        Field annotated = object.get("metadata").get("annotations").get(CLASS_ANNOTATION);
        Field storageClass = annotated.present() ? annotated : spec.get("storageClassName");
        return new ClaimSpec(
                storageClass.present() ? storageClass.text("") : null,
                ResourceFields.quantity("storage", size),
                spec.get("accessModes").items().stream().map(Field::text).collect(Collectors.toSet()),
                spec.get("volumeMode").text("Filesystem"),
                Selectors.read(spec.get("selector")),
                spec.get("volumeName").text(""));
    }

    /** The PVCs that a runnable's pods mount. A StatefulSet's claim template replaces a volume of the same name. */
    static List<ClaimUse> mounted(Field podSpec, String runnable, List<Field> claimTemplates) {
        Map<String, ClaimUse> byVolume = new LinkedHashMap<>();
        for (Field volume : podSpec.get("volumes").items()) {
            String name = volume.get("name").text("");
            if (volume.get("persistentVolumeClaim").present()) {
                byVolume.put(
                        name,
                        new ClaimUse(
                                volume.get("persistentVolumeClaim")
                                        .get("claimName")
                                        .text(),
                                null,
                                false));
            } else if (volume.get("ephemeral").present()) {
                // The PVC is named after the pod, whose name is not known yet. With "#" this name matches no real PVC.
                byVolume.put(
                        name,
                        new ClaimUse(
                                runnable + "-" + name + "#",
                                spec(volume.get("ephemeral").get("volumeClaimTemplate")),
                                true));
            }
        }
        for (Field template : claimTemplates) {
            String name = template.get("metadata").get("name").text();
            byVolume.put(name, new ClaimUse(name + "-" + runnable + "-", spec(template), true));
        }
        return List.copyOf(byVolume.values());
    }
}
