package dev.federation.agent.reconcile.apply;

import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.model.projection.Autoscalers;
import dev.federation.api.wire.Delegation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Finds out whether an autoscaler decides a runnable's replicas, and notes the answer for the attempt's reports. */
public final class AutoscalerDetector {
    private static final ObjectRef AUTOSCALER = new ObjectRef("autoscaling/v2", "HorizontalPodAutoscaler", "");
    private static final Set<RunnableKind> SCALABLE =
            Set.of(RunnableKind.DEPLOYMENT, RunnableKind.REPLICA_SET, RunnableKind.STATEFUL_SET);

    /** The field manager under which HorizontalPodAutoscalers write. */
    private static final String HPA_CONTROLLER = "kube-controller-manager";

    private static final int FORBIDDEN = 403;

    private final ReconcilePass pass;
    private final Delegation delegation;

    public AutoscalerDetector(ReconcilePass pass, Delegation delegation) {
        this.pass = pass;
        this.delegation = delegation;
    }

    public boolean isAutoscaled(ObjectRef ref, ObjectNode live) {
        boolean scaled = RunnableKind.of(ref).filter(SCALABLE::contains).isPresent()
                && (isInTheBundle(ref) || isScaledInTheMember(ref, live));
        if (scaled) {
            pass.memory().autoscaled.add(ref);
        } else {
            pass.memory().autoscaled.remove(ref);
        }
        return scaled;
    }

    private boolean isInTheBundle(ObjectRef ref) {
        return delegation.objects().stream().anyMatch(item -> Autoscalers.scales(item.ref(), item.document(), ref));
    }

    private boolean isScaledInTheMember(ObjectRef ref, ObjectNode live) {
        List<JsonNode> writers = live.at("/metadata/managedFields")
                .valueStream()
                .filter(entry -> entry.at("/fieldsV1/f:spec").has("f:replicas"))
                .toList();
        List<String> scalers = writers.stream()
                .filter(entry -> entry.path("subresource").stringValue("").equals("scale"))
                .map(entry -> entry.path("manager").stringValue(""))
                .filter(manager -> !manager.startsWith("kubectl"))
                .toList();
        if (scalers.stream().anyMatch(manager -> !manager.equals(HPA_CONTROLLER))) {
            return true;
        }
        // The Scale subresource omits a zero. After scaling to 0 the field has no manager, even if it is scaled again,
        // so the earlier answer stands.
        if (writers.isEmpty()
                && pass.memory().autoscaled.contains(ref)
                && live.at("/metadata").has("managedFields")) {
            return true;
        }
        // Look for the HorizontalPodAutoscaler itself. Its managedFields entry stays after it is deleted, and it has no
        // entry while it agrees with the document's count.
        boolean written = !scalers.isEmpty();
        return autoscalers()
                .map(all -> all.stream()
                        .filter(autoscaler -> written || !isDropped(autoscaler))
                        .anyMatch(autoscaler -> Autoscalers.scales(AUTOSCALER, autoscaler, ref)))
                .orElse(written);
    }

    private boolean isDropped(JsonNode autoscaler) {
        String id = AUTOSCALER.id() + autoscaler.at("/metadata/name").stringValue("");
        return delegation.dropped().stream().anyMatch(ref -> ref.id().equals(id));
    }

    /** The namespace's HorizontalPodAutoscalers; empty if the agent may not list them. */
    private Optional<List<ObjectNode>> autoscalers() {
        try {
            return pass.cluster()
                    .catalog()
                    .get()
                    .find(AUTOSCALER)
                    .map(type -> pass.kubeApi().list(new ListQuery(type, pass.namespace(), Map.of(), Map.of())));
        } catch (KubeApiException e) {
            if (e.code() != FORBIDDEN) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
