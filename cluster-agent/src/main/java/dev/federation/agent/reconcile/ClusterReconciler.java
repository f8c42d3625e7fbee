package dev.federation.agent.reconcile;

import dev.federation.agent.cache.ClusterCache;
import dev.federation.agent.cache.CompanionWatches;
import dev.federation.agent.cache.ObservedObject;
import dev.federation.agent.cache.WarningEvent;
import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.link.Outbox;
import dev.federation.agent.loop.AgentLoop;
import dev.federation.agent.reconcile.remove.MarkedObjectLister;
import dev.federation.agent.reconcile.remove.StrayRemover;
import dev.federation.agent.reconcile.reserve.StandInReservation;
import dev.federation.agent.reconcile.reserve.StandInReservations;
import dev.federation.agent.reconcile.shared.AttemptMemory;
import dev.federation.agent.reconcile.shared.AttemptOrder;
import dev.federation.agent.reconcile.shared.CompanionRegistry;
import dev.federation.agent.reconcile.shared.MemberCluster;
import dev.federation.agent.reconcile.shared.ReconcileContext;
import dev.federation.agent.reconcile.shared.ResourceCatalog;
import dev.federation.agent.reconcile.shared.WorkerPool;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Fact;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.ServerMessage;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds a reconciler for each attempt that one federation has ordered in this cluster, and the cache that they read.
 */
public final class ClusterReconciler implements AutoCloseable {
    private final ReconcileContext context;
    private final StandInReservations reservations;
    private final FinalizerRemover finalizers;
    private final Runnable problemChanged;
    private final Map<AttemptId, AttemptReconciler> attempts = new LinkedHashMap<>();
    private final Set<AttemptId> notRestated = new HashSet<>();
    private boolean ordersComplete;

    /**
     * The time by which any write of the agent's previous process has taken effect. Null once the server's first list
     * of orders is complete.
     */
    private @Nullable Instant previousWritesEnd;

    /**
     * {@code problemChanged} runs when {@link ClusterCache#problem()} changes, and {@code countRepair} after each
     * repair.
     */
    public ClusterReconciler(
            AgentLoop loop,
            KubeApi kubeApi,
            String federationId,
            Supplier<ResourceCatalog> catalog,
            Outbox outbox,
            Runnable problemChanged,
            Runnable countRepair) {
        MemberCluster cluster = new MemberCluster(
                kubeApi,
                federationId,
                catalog,
                new CompanionRegistry(),
                ConcurrentHashMap.newKeySet(),
                ConcurrentHashMap.newKeySet(),
                loop::now);
        WorkerPool workers = new WorkerPool(loop);
        ClusterCache cache = new ClusterCache(loop, federationId, new Changes());
        this.reservations = new StandInReservations(
                id -> new StandInReservation(id, loop, workers, cluster, cache, () -> reviewSoon(id)));
        this.context = new ReconcileContext(
                loop,
                workers,
                cluster,
                cache,
                outbox,
                new AtomicBoolean(),
                new CompanionWatches(loop, kubeApi, federationId),
                countRepair);
        this.finalizers = new FinalizerRemover(loop, workers, cluster);
        this.problemChanged = problemChanged;
        this.previousWritesEnd = loop.now().plus(KubeApi.CALL_TIMEOUT);
    }

    public String federationId() {
        return context.cluster().federationId();
    }

    public ClusterCache cache() {
        return context.cache();
    }

    public int count() {
        return attempts.size();
    }

    public void receive(ServerMessage message) {
        AttemptOrder.of(message).ifPresent(order -> {
            AttemptId id = order.delegation().attempt();
            notRestated.remove(id);
            reservations.orderReceived(order);
            attempts.computeIfAbsent(id, unused -> newReconciler(id, order)).receive(order);
            noteIfWithoutOrder(id);
            releaseFinalizers(id);
        });
        if (message instanceof ServerMessage.Stored stored) {
            find(stored.attempt()).ifPresent(attempt -> attempt.stored(stored.created()));
            releaseFinalizers(stored.attempt());
        } else if (message instanceof ServerMessage.Forget forget) {
            forget(forget.attempt());
        } else if (message instanceof ServerMessage.OrdersComplete) {
            notRestated.forEach(this::forget);
            notRestated.clear();
            ordersComplete = true;
            previousWritesEnd = null;
            streamChanged();
        }
    }

    public void survey(AgentRequest.Survey request, Consumer<AgentReply> asker) {
        answer(() -> MarkedObjectLister.of(context.cluster(), request), asker);
    }

    public void removeStrays(AgentRequest.RemoveStrays request, Consumer<AgentReply> asker) {
        if (!context.inSync().get()) {
            asker.accept(new AgentReply.Unavailable("its agent is not in sync yet"));
            return;
        }
        Map<AttemptId, AttemptReconciler> ordered = Map.copyOf(attempts);
        StrayRemover removal = new StrayRemover(
                context.cluster(),
                stray -> ordered.containsKey(stray.attempt())
                        && ordered.get(stray.attempt()).lists(stray.ref()));
        answer(() -> removal.run(request), asker);
    }

    private void answer(Supplier<AgentReply> work, Consumer<AgentReply> asker) {
        context.workers()
                .run(
                        () -> {
                            AgentReply reply = work.get();
                            return () -> asker.accept(reply);
                        },
                        e -> asker.accept(new AgentReply.Unavailable(String.valueOf(e.getMessage()))));
    }

    /** Pauses all work until the server has sent its orders again. Nothing in the cluster is changed. */
    public void disconnected() {
        ordersComplete = false;
        notRestated.addAll(attempts.keySet());
        streamChanged();
    }

    /** To be called when the outbox has opened or closed. */
    public void streamChanged() {
        boolean inSync = ordersComplete && context.outbox().isOpen();
        if (!context.inSync().getAndSet(inSync) && inSync) {
            attempts.values().forEach(AttemptReconciler::resume);
        }
    }

    @Override
    public void close() {
        context.inSync().set(false);
        cache().close();
        context.companionWatches().close();
    }

    /**
     * An attempt in the first list of orders may have creates in flight from the agent's previous process. An attempt
     * that is ordered later cannot.
     */
    private AttemptReconciler newReconciler(AttemptId id, AttemptOrder order) {
        AttemptMemory memory = new AttemptMemory();
        Instant deadline = previousWritesEnd;
        if (deadline != null && order.verb() != AttemptOrder.Verb.RESERVE) {
            AttemptOrder.allObjects(order.delegation()).forEach(ref -> memory.preRestartCreates.put(ref, deadline));
        }
        return new AttemptReconciler(id, context, reservations, memory);
    }

    private Optional<AttemptReconciler> find(AttemptId id) {
        return Optional.ofNullable(attempts.get(id));
    }

    private void forget(AttemptId id) {
        Optional.ofNullable(attempts.remove(id)).ifPresent(AttemptReconciler::forget);
        noteIfWithoutOrder(id);
        reservations.find(id).ifPresent(StandInReservation::reviewSoon);
        reservations.dropIfEmpty(id);
    }

    private void noteIfWithoutOrder(AttemptId id) {
        context.cluster()
                .companions()
                .withoutOrder()
                .set(id, !attempts.containsKey(id) && !cache().objectsOf(id).isEmpty());
    }

    private void reviewSoon(AttemptId id) {
        find(id).ifPresent(AttemptReconciler::reviewSoon);
    }

    private void changed(AttemptId id, ObservedObject object) {
        noteIfWithoutOrder(id);
        reservations.changed(id, object);
        if (!attempts.containsKey(id)) {
            reservations.dropIfEmpty(id);
        }
    }

    private Set<String> stored(AttemptId id) {
        return find(id).map(AttemptReconciler::stored).orElse(Set.of());
    }

    private void releaseFinalizers(AttemptId id) {
        cache().objectsOf(id).forEach(object -> finalizers.objectChanged(object, stored(id)));
    }

    private final class Changes implements ClusterCache.Listener {
        @Override
        public void factChanged(Fact.Key key, @Nullable Fact fact) {
            context.outbox().put(key, fact);
        }

        @Override
        public void objectChanged(AttemptId id, ObservedObject object) {
            changed(id, object);
            find(id).ifPresent(attempt -> attempt.objectChanged(object));
            finalizers.objectChanged(object, stored(id));
        }

        @Override
        public void objectDeleted(AttemptId id, ObservedObject object) {
            changed(id, object);
            find(id).ifPresent(attempt -> attempt.objectDeleted(object));
            finalizers.objectDeleted(object);
        }

        @Override
        public void warningReceived(WarningEvent warning) {
            Stream.concat(
                            cache().attemptOf(warning.objectUid()).stream(),
                            context.cluster().companions().users(warning.namespace(), warning.object()).stream())
                    .forEach(ClusterReconciler.this::reviewSoon);
        }

        @Override
        public void problemChanged() {
            reservations.reviewAll();
            problemChanged.run();
        }
    }
}
