package dev.federation.agent.reconcile.apply;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.cache.StatusCause;
import dev.federation.agent.cache.WarningEvent;
import dev.federation.agent.document.DocumentRenderer;
import dev.federation.agent.document.UpdatePatch;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.api.wire.Delegation;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** Updates a live object that was written from another document to this revision's document. */
public final class ObjectUpdater {
    private static final int INVALID = 422;
    private static final int MAX_KEYS = 10;

    private final ReconcilePass pass;
    private final Delegation delegation;
    private final DocumentRenderer renderer;

    public ObjectUpdater(ReconcilePass pass, Delegation delegation) {
        this.pass = pass;
        this.delegation = delegation;
        this.renderer = new DocumentRenderer(pass.cluster().federationId(), delegation);
    }

    /** Fails with {@link KubeApiException}. */
    public void run(Delegation.Item item, ResourceType type, ObjectNode live) {
        Delegation.Item known = pass.memory().written.get(item.ref().id());
        UpdatePatch update = new UpdatePatch(
                renderer,
                item,
                live,
                known != null && known.digest().equals(ObservedMetadata.of(live).digest()) ? known : null,
                new AutoscalerDetector(pass, delegation).isAutoscaled(item.ref(), live));
        ObjectNode patch = update.patch();
        ObjectNode result;
        try {
            result = send(item, type, patch);
        } catch (KubeApiException e) {
            if (e.code() != INVALID || update.patchReplacingLists().equals(patch)) {
                throw e;
            }
            result = send(item, type, update.patchReplacingLists());
        }
        pass.memory().recordGeneration(result);
        pass.memory().written.put(item.ref().id(), item);
        reportOverwrittenKeys(item, result);
    }

    /**
     * Reports the keys of a Secret that someone else has overwritten. The same keys of the same document give one
     * event, however often their values change.
     */
    public void reportOverwrittenKeys(Delegation.Item item, ObjectNode live) {
        List<String> keys = renderer.overwrittenKeys(item, live);
        if (keys.isEmpty()) {
            return;
        }
        String more = keys.size() > MAX_KEYS ? " and " + (keys.size() - MAX_KEYS) + " more" : "";
        String message = "someone else has written other values than the bundle's, which stay: "
                + String.join(", ", keys.stream().limit(MAX_KEYS).toList()) + more;
        pass.memory()
                .pendingEvents
                .add(new WarningEvent(
                        ReconcilePass.eventUid(pass.attempt() + "/" + item.ref() + "/" + item.digest() + "/" + keys),
                        pass.cluster().clock().instant(),
                        pass.namespace(),
                        item.ref(),
                        "",
                        new StatusCause("SecretDiffers", message)));
    }

    private ObjectNode send(Delegation.Item item, ResourceType type, ObjectNode patch) {
        pass.requireCurrentOrder();
        return pass.kubeApi().patch(type, pass.namespace(), item.ref().name(), patch);
    }
}
