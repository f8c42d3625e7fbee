package dev.federation.agent.delegation;

import dev.federation.agent.delegation.Order.Verb;
import dev.federation.agent.inventory.Cause;
import dev.federation.agent.inventory.Seen;
import dev.federation.agent.inventory.SeenController;
import dev.federation.agent.inventory.SeenStandIn;
import dev.federation.agent.loop.Wakeup;
import dev.federation.agent.status.Standing;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.Report.Ending;
import dev.federation.api.wire.Report.Start;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One attempt under an order: decides, on the loop, which pass is due and what to report. */
final class Attempt {

    /** How long the watch gets to show what was just written, before a live read is spent on it. */
    private static final Duration WATCH_LAG = Duration.ofSeconds(2);

    private final AttemptId id;
    private final AttemptContext shared;
    private final Reservations reservations;
    private final History history;
    private final PassRunner passes;
    private final AttemptReporter reporter;
    private final Stalls stalls;
    private final Upkeep upkeep;
    private final Follower follower;
    private final Wakeup reviews;
    private final Retry obeying;
    private final Retry reading;
    private final Retry dropping;
    private final Pruning pruning;
    private final PassFailures failures;
    private final AtomicReference<@Nullable Order> standing = new AtomicReference<>();
    private Set<String> stored = Set.of();
    private boolean tried;
    private boolean applied;
    private Report.@Nullable Refusal refusal;
    private @Nullable Cause hindrance;
    private @Nullable Ending ending;

    Attempt(AttemptId id, AttemptContext shared, Reservations reservations, History history) {
        this.id = id;
        this.shared = shared;
        this.reservations = reservations;
        this.history = history;
        this.reviews = new Wakeup(
                shared.loop(), () -> Optional.ofNullable(standing.get()).ifPresent(this::review));
        this.stalls = new Stalls(shared.loop(), reviews);
        this.follower = new Follower(id, shared.inventory(), history, stalls);
        this.upkeep = new Upkeep(id, shared, history, reviews);
        this.obeying = new Retry(shared.loop(), this::reviewSoon);
        this.reading = new Retry(shared.loop(), this::reviewSoon);
        this.dropping = new Retry(shared.loop(), this::reviewSoon);
        this.passes = new PassRunner(id, shared, history, standing::get, this::passEnded);
        this.reporter = new AttemptReporter(id, shared, history);
        this.pruning = new Pruning(id);
        this.failures = new PassFailures(id);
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
        if (order.verb().ends()) {
            hindrance = null;
        }
        pruning.ordered(delegation, applied);
        standing.set(order);
        follower.follow(order.digests());
        history.ordered(delegation);
        upkeep.keep(order.verb() == Verb.RUN ? RepairRules.repairableItems(delegation) : List.of());
        if (!order.verb().ends()) {
            history.withdrawing.set(false);
            shared.site().leaving().remove(id);
        } else {
            shared.site().leaving().add(id);
        }
        if (order.usesCompanions()) {
            shared.site().companions().enter(id, delegation.namespace(), delegation.objects(), pruning.remaining());
        } else {
            shared.site().companions().leave(id);
        }
        stored(delegation.created());
        shared.inventory().objectsOf(id).forEach(follower::seen);
        ending = null;
        reporter.retract();
        obeying.now();
        dropping.now();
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
        reporter.retract();
    }

    void seen(Seen object) {
        follower.seen(object);
        upkeep.watched(object, false);
        if (object instanceof SeenController) {
            retryRemoval();
        }
        reviewSoon();
    }

    void departed(Seen object) {
        follower.departed(object);
        upkeep.watched(object, true);
        reading.now();
        // Pods that are kept, or are someone's copies, may stay.
        if (object instanceof SeenController
                || shared.inventory().objectsOf(id).stream()
                        .noneMatch(left -> left.metadata().terminating())) {
            retryRemoval();
        }
        Order order = standing.get();
        if (object instanceof SeenStandIn && order != null && order.verb() == Verb.RESERVE) {
            obeying.after(WATCH_LAG); // It is made again, but not as fast as someone can delete it.
        }
        reviewSoon();
    }

    /** A removal waits for a controller to change or go, or for the last pod. */
    private void retryRemoval() {
        dropping.now();
        if (shared.site().leaving().contains(id)) {
            obeying.now();
        }
    }

    /** After a snapshot the server knows nothing, and work that was paused goes on. */
    void resume() {
        reporter.resume();
        upkeep.resume();
        obeying.now();
        dropping.now();
        reviewSoon();
    }

    /** Behind the tasks that are ready, so that a burst of changes costs one review. */
    void reviewSoon() {
        reviews.soon();
    }

    private void review(Order order) {
        if (order.verb() == Verb.RESERVE) {
            seek(order, reservations.find(id).orElseThrow());
        } else if (!order.verb().ends()) {
            follow(order);
        } else if (ending != null) {
            reporter.send(new Report.Ended(id, ending));
        } else {
            end(order);
        }
    }

    private void end(Order order) {
        if (hindrance != null) {
            reporter.send(new Report.Removing(id, hindrance.message()));
        }
        if (passes.mayStart(obeying)) {
            boolean started = order.verb() == Verb.WITHDRAW && hasStarted(order.delegation());
            boolean raced = reservations.find(id).isPresent();
            start(order, obeying, pass -> {
                Ending reached = Removal.carryOut(pass, order, started, raced);
                return () -> ending = reached;
            });
        }
    }

    private void seek(Order order, Reservation reservation) {
        if (!reservation.isReleased() && passes.mayStart(obeying)) {
            Instant releaseBy = reservation.aboutToCreate();
            start(order, obeying, pass -> {
                new Reserving(pass, order.delegation()).run(releaseBy);
                return this::markApplied;
            });
        }
        if (tried || reservation.isReleased()) {
            reporter.send(reservation.report(applied, refusal, hindrance));
        }
    }

    private void apply(Order order) {
        Optional<Boolean> released = reservations.find(id).map(Reservation::isReleased);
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
        List<Delegation.Item> unclear = standings.entrySet().stream()
                .filter(entry -> entry.getValue().needsLiveRead())
                .map(Map.Entry::getKey)
                .toList();
        if (unclear.isEmpty() && !passes.isRunning()) {
            reading.now();
        }
        if (!applied && passes.mayStart(obeying)) {
            apply(order);
        }
        if (tried && !passes.isRunning() && shared.acting().get()) {
            repair(order, upkeep.takeDue(delegation.namespace()));
        }
        if (!unclear.isEmpty() && passes.mayStart(reading)) {
            start(order, reading, pass -> {
                boolean amiss = LiveRead.run(pass, unclear);
                return () -> afterLiveRead(amiss);
            });
        }
        if (applied && pruning.isDue(standings) && passes.mayStart(dropping)) {
            prune(order);
        }
        upkeep.report();
        // Before the first pass there is nothing to tell, and an unanswered create must not be told as absent.
        if (tried && !history.unsettled.get()) {
            reporter.sendProgress(
                    delegation,
                    standings.values(),
                    applied,
                    refusal,
                    !pruning.remaining().isEmpty());
        }
    }

    private void prune(Order order) {
        start(order, dropping, pass -> {
            new DroppedObjects(pass, order.delegation()).remove();
            return () -> {
                pruning.done();
                history.intact.clear(); // An autoscaler may have gone.
                upkeep.suspectAll();
            };
        });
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
        passes.start(order, work, e -> upkeep.failed(due, e));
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

    private void start(Order order, Retry retry, Function<Pass, Runnable> work) {
        retry.take();
        passes.start(order, work, e -> failed(order, retry, e));
    }

    /** The effect of a pass counts only if its order is still the current one. */
    private void passEnded(Order order, Runnable effect) {
        if (order.equals(standing.get())) {
            tried = true;
            effect.run();
        } else {
            reading.now();
        }
        reviewSoon();
    }

    private void failed(Order order, Retry retry, RuntimeException e) {
        // A removal that waits for pods is woken by the watch, and need not keep asking.
        boolean watched = e instanceof NotYet
                && shared.site().leaving().contains(id)
                && !shared.inventory().objectsOf(id).isEmpty();
        retry.later(watched ? WATCH_LAG : Duration.ZERO);
        Cause cause = failures.log(e);
        if (retry == obeying) {
            refusal = e instanceof Refused refused ? refused.refusal() : null;
            hindrance = cause;
        } else if (retry == dropping) {
            Instant now = shared.loop().now();
            pruning.waits(order.delegation(), cause, now).ifPresent(warning -> reporter.sendEvent(warning, now));
        }
    }
}
