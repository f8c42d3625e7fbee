package dev.federation.agent.reconcile.remove;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.reconcile.shared.MemberCluster;
import dev.federation.agent.reconcile.shared.ResourceCatalog;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.MarkedObject;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import tools.jackson.databind.node.ObjectNode;

/**
 * Deletes the strays that a request names. Each is checked again first, since a workload may have claimed it meanwhile.
 */
public final class StrayRemover {
    /** An attempt that lists no companion. In its name, a companion is removed only if no attempt at all lists it. */
    private static final AttemptId NOBODY = new AttemptId(new UUID(0, 0), 0);

    private final MemberCluster cluster;
    private final Predicate<MarkedObject> isOrdered;

    /**
     * @param isOrdered whether the order of the object's attempt lists it. After a restore, an attempt that goes on
     *     may have objects of a revision that the database has lost, and those are strays
     */
    public StrayRemover(MemberCluster cluster, Predicate<MarkedObject> isOrdered) {
        this.cluster = cluster;
        this.isOrdered = isOrdered;
    }

    /** Blocks, and stops at the first object that has to stay. */
    public AgentReply run(AgentRequest.RemoveStrays request) {
        for (MarkedObject stray : request.objects()) {
            Optional<String> objection = remove(stray);
            if (objection.isPresent()) {
                return new AgentReply.StraysRemoved(stray.ref() + " in " + stray.namespace() + " " + objection.get());
            }
        }
        return new AgentReply.StraysRemoved(null);
    }

    private Optional<String> remove(MarkedObject stray) {
        ResourceCatalog catalog = cluster.catalog().get();
        ObjectRef ref = stray.ref();
        Optional<ResourceType> type = catalog.find(ref);
        if (stray.isClaim() || type.isEmpty() || !catalog.allows(stray.namespace(), ref)) {
            return Optional.of("is not for this cluster's agent to delete");
        }
        Optional<ObjectNode> live = cluster.kubeApi()
                .get(type.get(), stray.namespace(), ref.name())
                .filter(object ->
                        MarkedObjectLister.marked(cluster, type.get(), object).equals(Optional.of(stray)));
        if (live.isEmpty()) {
            return Optional.empty();
        }
        ObservedMetadata found = ObservedMetadata.of(live.get());
        Runnable delete = type.get().equals(ResourceType.of(RunnableKind.STATEFUL_SET))
                ? () -> StatefulSetRemover.deleteKeepingClaimsNow(cluster, live.get())
                : () -> cluster.delete(type.get(), found);
        if (!stray.isRunnable()) {
            return !cluster.companions().isUsedByItsWriter(ref, found)
                            && cluster.companions().changeIfUnshared(NOBODY, stray.namespace(), ref, delete)
                    ? Optional.empty()
                    : Optional.of("is used by a workload");
        }
        if (isOrdered.test(stray) && !stray.digest().isEmpty()) {
            return Optional.of("belongs to a workload");
        }
        delete.run();
        return Optional.empty();
    }
}
