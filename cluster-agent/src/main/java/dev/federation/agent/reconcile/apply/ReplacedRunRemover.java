package dev.federation.agent.reconcile.apply;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.reconcile.shared.AttemptOrder;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;

/**
 * Removes a Pod or Job whose name the order gives back to an earlier run, as when an update is cancelled. That earlier
 * run is not created again, so {@link BundleApplier} replaces nothing with it.
 */
public final class ReplacedRunRemover {
    private ReplacedRunRemover() {}

    public static void run(ReconcilePass pass, Delegation delegation) {
        for (Delegation.Item item : delegation.objects()) {
            if (AttemptOrder.isChanged(item) && delegation.created().contains(item.digest())) {
                ResourceType type = ResourceType.of(RunnableKind.of(item.ref()).orElseThrow());
                pass.read(type, item.ref())
                        .map(ObservedMetadata::of)
                        .filter(found -> pass.owns(found) && !found.terminating())
                        .filter(found ->
                                !found.digest().isEmpty() && !found.digest().equals(item.digest()))
                        .ifPresent(found -> {
                            pass.requireNoDuplicateCreate(item.ref());
                            pass.requireCurrentOrder();
                            pass.cluster().delete(type, found);
                        });
            }
        }
    }
}
