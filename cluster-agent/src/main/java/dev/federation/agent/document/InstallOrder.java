package dev.federation.agent.document;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import java.util.Comparator;
import java.util.List;

/**
 * The order in which a bundle's objects are created: companions in Helm's order of kinds, then companions of other
 * kinds, then the runnables. Objects of equal rank stay in the order that the server gave.
 */
public final class InstallOrder {
    private static final List<String> KINDS = List.of(
            "Namespace",
            "NetworkPolicy.networking.k8s.io",
            "ResourceQuota",
            "LimitRange",
            "PodDisruptionBudget.policy",
            // Kubernetes deletes a token Secret whose ServiceAccount it cannot find.
            "ServiceAccount",
            "Secret",
            "ConfigMap",
            "PersistentVolumeClaim",
            // Creating a binding before its Role needs the right to bind any role.
            "Role.rbac.authorization.k8s.io",
            "RoleBinding.rbac.authorization.k8s.io",
            "Service",
            "HorizontalPodAutoscaler.autoscaling",
            "Ingress.networking.k8s.io");

    private InstallOrder() {}

    /** The delegation's items in that order, without the Namespace. */
    public static List<Delegation.Item> of(Delegation delegation) {
        return delegation.objects().stream()
                .filter(item -> !item.ref().isNamespace())
                .sorted(Comparator.comparingInt(item -> rank(item.ref())))
                .toList();
    }

    private static int rank(ObjectRef ref) {
        int known = KINDS.indexOf(ref.groupKind());
        return known >= 0 ? known : KINDS.size() + (RunnableKind.of(ref).isPresent() ? 1 : 0);
    }
}
