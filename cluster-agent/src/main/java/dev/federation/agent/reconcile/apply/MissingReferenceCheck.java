package dev.federation.agent.reconcile.apply;

import dev.federation.agent.document.DocumentRenderer;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.agent.reconcile.shared.RefusedException;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.model.projection.PodReferences;
import dev.federation.api.wire.Delegation;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Looks for the ConfigMaps and Secrets that a runnable's pods need from outside their bundle. No dry run notices that
 * one is missing: the pod would be bound, never start, and be too late to move.
 */
final class MissingReferenceCheck {
    /** Kubernetes puts it into every namespace, but into a new one only after a moment. */
    private static final ObjectRef ROOT_CERTIFICATE = new ObjectRef("v1", "ConfigMap", "kube-root-ca.crt");

    private MissingReferenceCheck() {}

    static void require(ReconcilePass pass, Delegation delegation, Delegation.Item item, RunnableKind kind) {
        Set<ObjectRef> own =
                delegation.objects().stream().map(Delegation.Item::ref).collect(Collectors.toSet());
        // An operator may be about to make it from a custom resource in the bundle, as from a Certificate.
        if (own.stream().anyMatch(MissingReferenceCheck::isCustom)) {
            return;
        }
        for (ObjectRef ref :
                PodReferences.of(item.document().at(kind.templatePointer()).path("spec"))) {
            if (!own.contains(ref)
                    && !ref.equals(ROOT_CERTIFICATE)
                    && !DocumentRenderer.isClaim(ref)
                    && isMissing(pass, ref)) {
                throw RefusedException.inThisCluster(
                        "MissingReference",
                        item.ref() + " needs " + ref + ", which is neither in the bundle nor in the cluster");
            }
        }
    }

    private static boolean isCustom(ObjectRef ref) {
        return ref.apiVersion().contains(".") && !ref.apiVersion().contains(".k8s.io/");
    }

    /** What the agent may not read is taken to be there. */
    private static boolean isMissing(ReconcilePass pass, ObjectRef ref) {
        try {
            return pass.cluster()
                    .catalog()
                    .get()
                    .find(ref)
                    .filter(type -> pass.read(type, ref).isEmpty())
                    .isPresent();
        } catch (RefusedException unreadable) {
            return false;
        }
    }
}
