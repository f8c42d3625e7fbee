package dev.federation.agent.delegation;

import dev.federation.agent.document.Documents;
import dev.federation.agent.document.Update;
import dev.federation.agent.inventory.Cause;
import dev.federation.agent.inventory.Metadata;
import dev.federation.agent.inventory.Warning;
import dev.federation.agent.member.MemberException;
import dev.federation.agent.member.ResourceType;
import dev.federation.api.wire.Delegation;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** Brings a live object that was written from another document to the revision's. */
final class ObjectUpdate {
    private static final int INVALID = 422;
    private static final int MOST_KEYS = 10;

    private final Pass pass;
    private final Delegation delegation;
    private final Documents documents;

    ObjectUpdate(Pass pass, Delegation delegation) {
        this.pass = pass;
        this.delegation = delegation;
        this.documents = new Documents(pass.site().federationId(), delegation);
    }

    /** Fails with {@link MemberException}. */
    void run(Delegation.Item item, ResourceType type, ObjectNode live) {
        Delegation.Item known = pass.history().written.get(item.ref().id());
        Update update = new Update(
                documents,
                item,
                live,
                known != null && known.digest().equals(Metadata.of(live).digest()) ? known : null,
                new Autoscaling(pass, delegation).decides(item.ref(), live));
        ObjectNode patch = update.patch();
        ObjectNode result;
        try {
            result = send(item, type, patch);
        } catch (MemberException e) {
            if (e.code() != INVALID || update.patchReplacingLists().equals(patch)) {
                throw e;
            }
            result = send(item, type, update.patchReplacingLists());
        }
        pass.history().wrote(result);
        pass.history().written.put(item.ref().id(), item);
        reportOverwrittenKeys(item, result);
    }

    /** The same keys of the same document are one event, however often their values change. */
    void reportOverwrittenKeys(Delegation.Item item, ObjectNode live) {
        List<String> keys = documents.overwrittenKeys(item, live);
        if (keys.isEmpty()) {
            return;
        }
        String more = keys.size() > MOST_KEYS ? " and " + (keys.size() - MOST_KEYS) + " more" : "";
        String message = "someone else has written other values than the bundle's, which stay: "
                + String.join(", ", keys.stream().limit(MOST_KEYS).toList()) + more;
        pass.history()
                .notes
                .add(new Warning(
                        Pass.eventUid(pass.attempt() + "/" + item.ref() + "/" + item.digest() + "/" + keys),
                        pass.site().clock().instant(),
                        pass.namespace(),
                        item.ref(),
                        "",
                        new Cause("SecretDiffers", message)));
    }

    private ObjectNode send(Delegation.Item item, ResourceType type, ObjectNode patch) {
        pass.proceed();
        return pass.member().patch(type, pass.namespace(), item.ref().name(), patch);
    }
}
