package dev.federation.agent.delegation;

import dev.federation.agent.delegation.Order.Verb;
import dev.federation.agent.inventory.Cause;
import dev.federation.agent.inventory.CompanionWatches;
import dev.federation.agent.inventory.Inventory;
import dev.federation.agent.inventory.Seen;
import dev.federation.agent.inventory.SeenController;
import dev.federation.agent.inventory.SeenStandIn;
import dev.federation.agent.link.Outbox;
import dev.federation.agent.loop.Loop;
import dev.federation.agent.loop.Wakeup;
import dev.federation.agent.member.MemberException;
import dev.federation.agent.status.Standing;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.Report.Ending;
import dev.federation.api.wire.Report.Start;
import dev.federation.api.wire.RunnableStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One attempt under an order: decides, on the loop, which pass is due and what to report. */
final class Attempt {
    private static final Logger LOG = LoggerFactory.getLogger(Attempt.class);

    /** How long the watch gets to show what was just written, before a live read is spent on it. */
    private static final Duration WATCH_LAG = Duration.ofSeconds(2);

    /**
     * What every attempt works with.
     *
     * @param acting whether the orders are complete and the cluster is in sight
     * @param putBack counts a repair
     */
    record Shared(
            Loop loop,
            Workers workers,
            Site site,
            Inventory inventory,
            Reservations reservations,
            Outbox outbox,
            AtomicBoolean acting,
            CompanionWatches companions,
            Runnable putBack) {}

    private final AttemptId id;
    private final Shared shared;
    private final History history = new History();
    private final Observations observations = new Observations();
    private final Stalls stalls;
    private final Upkeep upkeep;
    private final Follower follower;
    private final Wakeup reviews;
    private final Retry obeying;
    private final Retry reading;
    private final AtomicReference<@Nullable Order> standing = new AtomicReference<>();
    private Set<String> stored = Set.of();
    private boolean busy;

    private boolean tried;
    private boolean applied;
    private Report.@Nullable Refusal refusal;
    private @Nullable Cause hindrance;
    private @Nullable Ending ending;
    private @Nullable Report lastSent;

    Attempt(AttemptId id, Shared shared) {
        this.id = id;
        this.shared = shared;

        this.reviews = new Wakeup(
                shared.loop(), () -> Optional.ofNullable(standing.get()).ifPresent(this::review));
        this.stalls = new Stalls(shared.loop(), reviews);
        this.follower = new Follower(id, shared.inventory(), history, stalls);
        this.upkeep = new Upkeep(id, shared, history, reviews);
        this.obeying = new Retry(shared.loop(), this::reviewSoon);
        this.reading = new Retry(shared.loop(), this::reviewSoon);
    }

    void receive(Order order) {
        Order previous = standing.get();
        Delegation delegation = order.delegation();
        if (previous == null
                || !previous.hasContentOf(order)
                || (previous.verb() == Verb.RESERVE && order.verb() != Verb.RESERVE)
                || history.withdrawing.get()) {
            tried = false;
            applied = false;
            refusal = null;
            hindrance = null;
            stalls.revising(previous != null || delegation.objects().stream().anyMatch(Order::changes));
        }
        standing.set(order);
        follower.follow(order.digests());
        history.keepOnlyObjects(
                delegation.objects().stream().map(Delegation.Item::ref).toList());
        upkeep.keep(order.verb() == Verb.RUN ? Upkeep.items(delegation) : List.of());
        if (!order.verb().ends()) {
            history.withdrawing.set(false);
            shared.site().leaving().remove(id);
        } else {
            shared.site().leaving().add(id);
        }
        List<ObjectRef> listed = applied
                ? delegation.objects().stream().map(Delegation.Item::ref).toList()
                : Order.allObjects(delegation);
        boolean usesCompanions = order.verb() != Verb.REMOVE && order.verb() != Verb.RESERVE;
        shared.site().companions().enter(id, delegation.namespace(), usesCompanions ? listed : List.of());
        stored(delegation.created());
        shared.inventory().objectsOf(id).forEach(follower::seen);
        ending = null;
        lastSent = null;
        shared.outbox().retract(id);
        obeying.now();
        reviewSoon();
    }

    void stored(Set<String> digests) {
        stored = digests;
        history.created.addAll(digests);
    }

    Set<String> stored() {
        return stored;
    }

    void forget() {
        standing.set(null);
        upkeep.keep(List.of());
        shared.site().companions().leave(id);
        shared.site().leaving().remove(id);
        shared.outbox().retract(id);
    }

    void seen(Seen object) {
        follower.seen(object);
        upkeep.watched(object, false);
        reviewSoon();
    }

    void departed(Seen object) {
        follower.departed(object);
        upkeep.watched(object, true);
        reading.now();
        // A removal waits for a controller to go, or for the last pod.
        if (shared.site().leaving().contains(id)
                && (object instanceof SeenController
                        || shared.inventory().objectsOf(id).isEmpty())) {
            obeying.now();
        }
        Order order = standing.get();
        if (object instanceof SeenStandIn && order != null && order.verb() == Verb.RESERVE) {
            obeying.after(WATCH_LAG); // It is made again, but not as fast as someone can delete it.
        }
        reviewSoon();
    }

    /** After a snapshot the server knows nothing, and work that was paused goes on. */
    void resume() {
        lastSent = null;
        observations.all().forEach(shared.outbox()::put);
        upkeep.resume();
        obeying.now();
        reviewSoon();
    }

    /** Behind the tasks that are ready, so that a burst of changes costs one review. */
    void reviewSoon() {
        reviews.soon();
    }

    private void review(Order order) {
        if (order.verb() == Verb.RESERVE) {
            seek(order, shared.reservations().find(id).orElseThrow());
        } else if (!order.verb().ends()) {
            follow(order);
        } else if (ending != null) {
            send(new Report.Ended(id, ending));
        } else if (mayStart(obeying)) {
            Delegation delegation = order.delegation();
            boolean started = order.verb() == Verb.WITHDRAW && hasStarted(delegation);
            boolean raced = shared.reservations().find(id).isPresent();
            start(order, obeying, pass -> {
                Ending result = Ending.REMOVED;
                if (order.verb() == Verb.WITHDRAW) {
                    result = new Withdrawal(pass, delegation).run(started);
                } else {
                    new Removal(pass, delegation.dropped()).removeAll();
                }
                // Last, so that the room that they free binds no pod that was to be withdrawn.
                if (raced) {
                    Removal.removeStandIns(pass);
                }
                Ending reached = result;
                return () -> ending = reached;
            });
        }
    }

    private void seek(Order order, Reservation reservation) {
        if (!reservation.isReleased() && mayStart(obeying)) {
            Instant releaseBy = reservation.aboutToCreate();
            start(order, obeying, pass -> {
                new Reserving(pass, order.delegation()).run(releaseBy);
                return this::markApplied;
            });
        }
        if (tried || reservation.isReleased()) {
            send(reservation.report(applied, refusal, hindrance));
        }
    }

    private void apply(Order order) {
        Optional<Boolean> released = shared.reservations().find(id).map(Reservation::isReleased);
        start(order, obeying, pass -> {
            if (released.isPresent()) {
                new Allowance(pass, order.delegation()).run(order.verb() == Verb.ALLOW, released.get());
            } else {
                new Application(pass, order.delegation(), Set.of()).run();
            }
            return this::markApplied;
        });
    }

    private void follow(Order order) {
        Delegation delegation = order.delegation();
        Map<Delegation.Item, Standing> standings = follower.standings(delegation, hindrance);
        List<Delegation.Item> unclear = new ArrayList<>();
        standings.forEach((item, state) -> {
            if (state.needsLiveRead()) {
                unclear.add(item);
            }
        });
        if (unclear.isEmpty() && !busy) {
            reading.now();
        }
        if (!applied && mayStart(obeying)) {
            apply(order);
        }
        if (tried && !busy && shared.acting().get()) {
            repair(order, upkeep.takeDue(delegation.namespace()));
        }
        if (!unclear.isEmpty() && mayStart(reading)) {
            start(order, reading, pass -> {
                boolean amiss = LiveRead.run(pass, unclear);
                return () -> afterLiveRead(amiss);
            });
        }
        upkeep.report();
        // Before the first pass there is nothing to tell, and an unanswered create must not be told as absent.
        if (tried && !history.unsettled.get()) {
            observations
                    .warnings(id, shared.inventory(), history, shared.loop().now())
                    .forEach(shared.outbox()::put);
            List<RunnableStatus> runnables =
                    standings.values().stream().map(Standing::status).toList();
            send(new Report.Progress(
                    id,
                    delegation.revision(),
                    applied,
                    applied ? Standing.startOf(standings.values()) : Start.WAITING,
                    refusal,
                    runnables));
        }
    }

    private void repair(Order order, List<Delegation.Item> due) {
        if (due.isEmpty()) {
            return;
        }
        boolean wasApplied = applied;
        Function<Pass, Runnable> work = pass -> {
            Repair repair = new Repair(pass, order.delegation(), wasApplied);
            List<Repair.Result> results = due.stream().map(repair::run).toList();
            return () -> {
                upkeep.done(due, results);
                if (results.contains(Repair.Result.LOST)) {
                    applied = false;
                    obeying.now();
                }
            };
        };
        start(order, work, e -> upkeep.failed(due, e));
    }

    private void markApplied() {
        applied = true;
        refusal = null;
        hindrance = null;
        history.unsettled.set(false);
        stalls.revising(false);
        upkeep.suspectAll();
        reading.after(WATCH_LAG);
    }

    private void afterLiveRead(boolean amiss) {
        reading.later(Duration.ZERO);
        if (amiss) {
            upkeep.suspectAll();
        }
    }

    /** Runnables come last, so after a restart their presence shows that all was applied. */
    private boolean hasStarted(Delegation delegation) {
        Collection<Standing> standings = follower.standings(delegation, null).values();
        return (applied || (!tried && !standings.isEmpty())) && Standing.startOf(standings) != Start.WAITING;
    }

    private boolean mayStart(Retry retry) {
        return !busy && retry.isDue() && shared.acting().get();
    }

    private void start(Order order, Retry retry, Function<Pass, Runnable> work) {
        retry.take();
        start(order, work, e -> failed(retry, e));
    }

    /** The work returns its effect on this attempt, which counts only if the order still stands by then. */
    private void start(Order order, Function<Pass, Runnable> work, Consumer<RuntimeException> failed) {
        busy = true;
        Pass pass = new Pass(
                shared.site(),
                id,
                order.delegation().namespace(),
                history,
                () -> shared.acting().get() && order.equals(standing.get()));
        shared.workers()
                .run(
                        () -> {
                            Runnable effect = work.apply(pass);
                            return () -> finish(order, effect);
                        },
                        e -> finish(order, () -> failed.accept(e)));
    }

    private void finish(Order order, Runnable effect) {
        busy = false;
        if (order.equals(standing.get())) {
            tried = true;
            effect.run();
        } else {
            reading.now();
        }
        reviewSoon();
    }

    private void failed(Retry retry, RuntimeException e) {
        // A removal that waits for pods is woken by the watch, and need not keep asking.
        boolean watched = e instanceof NotYet
                && shared.site().leaving().contains(id)
                && !shared.inventory().objectsOf(id).isEmpty();
        retry.later(watched ? WATCH_LAG : Duration.ZERO);
        Report.Refusal refused = e instanceof Refused known ? known.refusal() : null;
        Cause cause = new Cause(refused == null ? "Retrying" : refused.reason(), String.valueOf(e.getMessage()));
        if (!cause.equals(hindrance)) {
            if (e instanceof NotYet) {
                LOG.atDebug().addKeyValue("workloadId", id.workload()).log("Attempt {} waits: {}", id, cause.message());
            } else if (e instanceof Refused || e instanceof MemberException) {
                LOG.atInfo()
                        .addKeyValue("workloadId", id.workload())
                        .log("Attempt {} cannot go on, and will try again: {}", id, cause.message());
            } else {
                LOG.atError()
                        .addKeyValue("workloadId", id.workload())
                        .setCause(e)
                        .log("Attempt {} failed unexpectedly, and will try again", id);
            }
        }
        if (retry == obeying) {
            refusal = refused;
            hindrance = cause;
        }
    }

    private void send(Report report) {
        if (shared.acting().get() && !report.equals(lastSent)) {
            lastSent = report;
            shared.outbox().put(report);
        }
    }
}
