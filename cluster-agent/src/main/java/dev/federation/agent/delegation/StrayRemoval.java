package dev.federation.agent.delegation;

import dev.federation.agent.inventory.Metadata;
import dev.federation.agent.member.ResourceType;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.MarkedObject;
import dev.federation.api.wire.Reply;
import dev.federation.api.wire.Request;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import tools.jackson.databind.node.ObjectNode;

/** Deletes the strays that an order names. Each is judged afresh, since work may have come for it meanwhile. */
final class StrayRemoval {
    /** It lists no companion, so one is removed only while no attempt at all does. */
    private static final AttemptId NOBODY = new AttemptId(new UUID(0, 0), 0);

    private final Site site;
    private final Set<AttemptId> ordered;

    /** The attempts are those under an order, whose runnables are not strays. */
    StrayRemoval(Site site, Set<AttemptId> ordered) {
        this.site = site;
        this.ordered = ordered;
    }

    /** It blocks, and stops at the first that has to stay. */
    Reply run(Request.RemoveStrays request) {
        for (MarkedObject stray : request.objects()) {
            Optional<String> objection = remove(stray);
            if (objection.isPresent()) {
                return new Reply.StraysRemoved(stray.ref() + " in " + stray.namespace() + " " + objection.get());
            }
        }
        return new Reply.StraysRemoved(null);
    }

    private Optional<String> remove(MarkedObject stray) {
        Catalog catalog = site.catalog().get();
        ObjectRef ref = stray.ref();
        Optional<ResourceType> type = catalog.find(ref);
        if (stray.isClaim() || type.isEmpty() || !catalog.allows(stray.namespace(), ref)) {
            return Optional.of("is not for this cluster's agent to delete");
        }
        Optional<ObjectNode> live = site.member()
                .get(type.get(), stray.namespace(), ref.name())
                .filter(object -> Survey.marked(site, type.get(), object).equals(Optional.of(stray)));
        if (live.isEmpty()) {
            return Optional.empty();
        }
        Metadata found = Metadata.of(live.get());
        Runnable delete = type.get().equals(ResourceType.of(RunnableKind.STATEFUL_SET))
                ? () -> StatefulSetClaims.deleteKeepingClaimsNow(site, live.get())
                : () -> site.delete(type.get(), found);
        if (!stray.isRunnable()) {
            return !site.companions().isUsedByItsWriter(ref, found)
                            && site.companions().changeIfAlone(NOBODY, stray.namespace(), ref, delete)
                    ? Optional.empty()
                    : Optional.of("is used by a workload");
        }
        if (ordered.contains(stray.attempt()) && !stray.digest().isEmpty()) {
            return Optional.of("belongs to a workload");
        }
        delete.run();
        return Optional.empty();
    }
}
