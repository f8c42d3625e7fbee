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
 * Checks that the ConfigMaps and Secrets which a runnable's pods need from outside their bundle exist. A dry run does
 * not notice a missing one: the pod would be bound and never start, and a bound pod can no longer move to another
 * cluster.
 */
final class MissingReferenceCheck {
    /** Never counts as missing. Kubernetes puts it into every namespace, but into a new one only after a moment. */
    private static final ObjectRef ROOT_CERTIFICATE = new ObjectRef("v1", "ConfigMap", "kube-root-ca.crt");

    private MissingReferenceCheck() {}

    static void require(ReconcilePass pass, Delegation delegation, Delegation.Item item, RunnableKind kind) {
        Set<ObjectRef> own =
                delegation.objects().stream().map(Delegation.Item::ref).collect(Collectors.toSet());
        // An operator may create the missing object from a custom resource in the bundle, such as a Certificate.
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

    /** An object that the agent may not read is assumed to exist. */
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
