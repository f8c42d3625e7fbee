package dev.federation.api.manifest.export;

import dev.federation.api.facts.ClaimFact;
import dev.federation.api.facts.ServiceFact;
import dev.federation.api.model.projection.ObjectRefs;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Removes from exported Services, PVCs and token Secrets what their cluster allocated, bound or issued. */
final class ExportedCompanions {
    static final String BOUND_BY_CONTROLLER = "pv.kubernetes.io/bound-by-controller";

    /**
     * Kubernetes allocates node ports from this band only when the rest of the default range is used up, so a port here
     * was almost certainly chosen by a user.
     */
    private static final int FIRST_STATIC_PORT = 30_000;

    private static final int LAST_STATIC_PORT = 30_085;

    private ExportedCompanions() {}

    static void clean(ExportedObject export) {
        String kind = ObjectRefs.of(export.object()).groupKind();
        if (kind.equals(ServiceFact.KIND)) {
            cleanService(export);
        } else if (kind.equals(ClaimFact.KIND)) {
            cleanClaim(export);
        } else if (kind.equals("Secret") && export.text("/type").equals("kubernetes.io/service-account-token")) {
            export.remove("data");
        }
    }

    private static void cleanService(ExportedObject export) {
        UserSetFields userSet = export.userSet();
        if (!export.text("/spec/clusterIP").equals("None")
                && !userSet.contains("clusterIP")
                && !userSet.contains("clusterIPs")) {
            export.remove("spec", "clusterIP");
            export.remove("spec", "clusterIPs");
        }
        for (String field : List.of("ipFamilies", "healthCheckNodePort")) {
            if (!userSet.contains(field)) {
                export.remove("spec", field);
            }
        }
        for (JsonNode port : export.object().at("/spec/ports")) {
            JsonNode number = port.path("nodePort");
            boolean isStatic =
                    number.isInt() && number.intValue() >= FIRST_STATIC_PORT && number.intValue() <= LAST_STATIC_PORT;
            if (!isStatic && !userSet.containsNodePort(port)) {
                export.removeFrom(port, "nodePort", "spec.ports[].nodePort");
            }
        }
    }

    private static void cleanClaim(ExportedObject export) {
        if (export.object().at("/metadata/annotations").has(BOUND_BY_CONTROLLER)) {
            export.remove("spec", "volumeName");
        }
        if (export.userSet().isRecorded() && !export.userSet().contains("storageClassName")) {
            export.remove("spec", "storageClassName");
        }
    }
}
