package dev.federation.agent.delegation;

import dev.federation.agent.inventory.CompanionWatches;
import dev.federation.agent.inventory.Inventory;
import dev.federation.agent.inventory.Seen;
import dev.federation.agent.inventory.Warning;
import dev.federation.agent.link.Outbox;
import dev.federation.agent.loop.Loop;
import dev.federation.agent.member.Member;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Fact;
import dev.federation.api.wire.Reply;
import dev.federation.api.wire.Request;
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

/** The attempts that one federation has ordered in this cluster, and the inventory that they are judged by. */
public final class Attempts implements AutoCloseable {
    private final AttemptContext shared;
    private final Reservations reservations;
    private final Finalizers finalizers;
    private final Runnable problemChanged;
    private final Map<AttemptId, Attempt> attempts = new LinkedHashMap<>();
    private final Set<AttemptId> notRestated = new HashSet<>();
    private boolean ordersComplete;

    /** Until the first orders are complete: by when the writes of the agent's previous process have landed. */
    private @Nullable Instant previousWritesEnd;

    /** The callbacks are for changes of the inventory's {@link Inventory#problem()}, and for each repair. */
    public Attempts(
            Loop loop,
            Member member,
            String federationId,
            Supplier<Catalog> catalog,
            Outbox outbox,
            Runnable problemChanged,
            Runnable putBack) {
        Site site = new Site(
                member,
                federationId,
                catalog,
                new Companions(),
                ConcurrentHashMap.newKeySet(),
                ConcurrentHashMap.newKeySet(),
                loop::now);
        Workers workers = new Workers(loop);
        Inventory inventory = new Inventory(loop, federationId, new Changes());
        this.reservations =
                new Reservations(id -> new Reservation(id, loop, workers, site, inventory, () -> reviewSoon(id)));
        this.shared = new AttemptContext(
                loop,
                workers,
                site,
                inventory,
                outbox,
                new AtomicBoolean(),
                new CompanionWatches(loop, member, federationId),
                putBack);
        this.finalizers = new Finalizers(loop, workers, site);
        this.problemChanged = problemChanged;
        this.previousWritesEnd = loop.now().plus(Member.CALL_TIMEOUT);
    }

    public String federationId() {
        return shared.site().federationId();
    }

    public Inventory inventory() {
        return shared.inventory();
    }

    public int count() {
        return attempts.size();
    }

    public void receive(ServerMessage message) {
        Order.of(message).ifPresent(order -> {
            AttemptId id = order.delegation().attempt();
            notRestated.remove(id);
            reservations.ordered(order);
            attempts.computeIfAbsent(id, unused -> begin(id, order)).receive(order);
            noteIfUnordered(id);
            releaseStored(id);
        });
        if (message instanceof ServerMessage.Stored stored) {
            find(stored.attempt()).ifPresent(attempt -> attempt.stored(stored.created()));
            releaseStored(stored.attempt());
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

    public void survey(Request.Survey request, Consumer<Reply> asker) {
        answer(() -> Survey.of(shared.site(), request), asker);
    }

    public void removeStrays(Request.RemoveStrays request, Consumer<Reply> asker) {
        if (!shared.acting().get()) {
            asker.accept(new Reply.Unavailable("its agent is not in sync yet"));
            return;
        }
        StrayRemoval removal = new StrayRemoval(shared.site(), Set.copyOf(attempts.keySet()));
        answer(() -> removal.run(request), asker);
    }

    private void answer(Supplier<Reply> work, Consumer<Reply> asker) {
        shared.workers()
                .run(
                        () -> {
                            Reply reply = work.get();
                            return () -> asker.accept(reply);
                        },
                        e -> asker.accept(new Reply.Unavailable(String.valueOf(e.getMessage()))));
    }

    /** The orders are in doubt until the server has stated them again. Nothing in the cluster is touched for that. */
    public void disconnected() {
        ordersComplete = false;
        notRestated.addAll(attempts.keySet());
        streamChanged();
    }

    /** To be called when the outbox has opened or closed. */
    public void streamChanged() {
        boolean acting = ordersComplete && shared.outbox().isOpen();
        if (!shared.acting().getAndSet(acting) && acting) {
            attempts.values().forEach(Attempt::resume);
        }
    }

    @Override
    public void close() {
        shared.acting().set(false);
        inventory().close();
        shared.companions().close();
    }

    /** The previous process can have acted only on an attempt that the server knew before this one connected. */
    private Attempt begin(AttemptId id, Order order) {
        History history = new History();
        Instant deadline = previousWritesEnd;
        if (deadline != null && order.verb() != Order.Verb.RESERVE) {
            Order.allObjects(order.delegation()).forEach(ref -> history.inherited.put(ref, deadline));
        }
        return new Attempt(id, shared, reservations, history);
    }

    private Optional<Attempt> find(AttemptId id) {
        return Optional.ofNullable(attempts.get(id));
    }

    private void forget(AttemptId id) {
        Optional.ofNullable(attempts.remove(id)).ifPresent(Attempt::forget);
        noteIfUnordered(id);
        reservations.find(id).ifPresent(Reservation::reviewSoon);
        reservations.dropIfEmpty(id);
    }

    private void noteIfUnordered(AttemptId id) {
        shared.site()
                .companions()
                .unordered()
                .set(id, !attempts.containsKey(id) && !inventory().objectsOf(id).isEmpty());
    }

    private void reviewSoon(AttemptId id) {
        find(id).ifPresent(Attempt::reviewSoon);
    }

    private void changed(AttemptId id, Seen object) {
        noteIfUnordered(id);
        reservations.changed(id, object);
        if (!attempts.containsKey(id)) {
            reservations.dropIfEmpty(id);
        }
    }

    private Set<String> stored(AttemptId id) {
        return find(id).map(Attempt::stored).orElse(Set.of());
    }

    private void releaseStored(AttemptId id) {
        inventory().objectsOf(id).forEach(object -> finalizers.consider(object, stored(id)));
    }

    private final class Changes implements Inventory.Listener {
        @Override
        public void factChanged(Fact.Key key, @Nullable Fact fact) {
            shared.outbox().put(key, fact);
        }

        @Override
        public void seen(AttemptId id, Seen object) {
            changed(id, object);
            find(id).ifPresent(attempt -> attempt.seen(object));
            finalizers.consider(object, stored(id));
        }

        @Override
        public void departed(AttemptId id, Seen object) {
            changed(id, object);
            find(id).ifPresent(attempt -> attempt.departed(object));
            finalizers.departed(object);
        }

        @Override
        public void warned(Warning warning) {
            Stream.concat(
                            inventory().attemptOf(warning.objectUid()).stream(),
                            shared.site().companions().users(warning.namespace(), warning.object()).stream())
                    .forEach(Attempts.this::reviewSoon);
        }

        @Override
        public void problemChanged() {
            reservations.reviewAll();
            problemChanged.run();
        }
    }
}
