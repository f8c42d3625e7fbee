package dev.federation.agent.reconcile;

import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.cache.ObservedObject;
import dev.federation.agent.cache.ObservedStandIn;
import dev.federation.agent.cache.StatusCause;
import dev.federation.agent.loop.CoalescedTask;
import dev.federation.agent.reconcile.apply.BundleApplier;
import dev.federation.agent.reconcile.apply.ReplacedRunRemover;
import dev.federation.agent.reconcile.observe.LiveStatusReader;
import dev.federation.agent.reconcile.observe.ProgressDeadlines;
import dev.federation.agent.reconcile.observe.StatusTracker;
import dev.federation.agent.reconcile.remove.DroppedObjectPruner;
import dev.federation.agent.reconcile.remove.ObjectRemover;
import dev.federation.agent.reconcile.remove.PruneTracker;
import dev.federation.agent.reconcile.repair.ObjectRepairer;
import dev.federation.agent.reconcile.repair.RepairQueue;
import dev.federation.agent.reconcile.reserve.ReservedBundleApplier;
import dev.federation.agent.reconcile.reserve.StandInCreator;
import dev.federation.agent.reconcile.reserve.StandInReservation;
import dev.federation.agent.reconcile.reserve.StandInReservations;
import dev.federation.agent.reconcile.shared.AttemptMemory;
import dev.federation.agent.reconcile.shared.AttemptOrder;
import dev.federation.agent.reconcile.shared.AttemptOrder.Verb;
import dev.federation.agent.reconcile.shared.ReconcileContext;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.agent.reconcile.shared.RefusedException;
import dev.federation.agent.reconcile.shared.RepairRules;
import dev.federation.agent.reconcile.shared.RetryLaterException;
import dev.federation.agent.reconcile.shared.RetryTimer;
import dev.federation.agent.status.RunnableProgress;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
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

/** Carries out the order for one attempt. On the loop, it decides which pass is due and what to report. */
final class AttemptReconciler {

    /** How long the watch gets to show what was just written, before a live read checks for it. */
    private static final Duration WATCH_LAG = Duration.ofSeconds(2);

    private final AttemptId id;
    private final ReconcileContext context;
    private final StandInReservations reservations;
    private final AttemptMemory memory;
    private final PassRunner passes;
    private final AttemptReporter reporter;
    private final ProgressDeadlines progressDeadlines;
    private final RepairQueue repairs;
    private final StatusTracker statusTracker;
    private final CoalescedTask reviews;
    private final RetryTimer orderRetry;
    private final RetryTimer liveReadRetry;
    private final RetryTimer pruneRetry;
    private final PruneTracker pruneTracker;
    private final PassFailureLog failures;
    private final AtomicReference<@Nullable AttemptOrder> currentOrder = new AtomicReference<>();
    private Set<String> stored = Set.of();
    private boolean passHasRun;
    private boolean applied;
    private Report.@Nullable Refusal refusal;
    private @Nullable StatusCause blocker;
    private @Nullable Ending ending;

    AttemptReconciler(AttemptId id, ReconcileContext context, StandInReservations reservations, AttemptMemory memory) {
        this.id = id;
        this.context = context;
        this.reservations = reservations;
        this.memory = memory;
        this.reviews = new CoalescedTask(
                context.loop(), () -> Optional.ofNullable(currentOrder.get()).ifPresent(this::review));
        this.progressDeadlines = new ProgressDeadlines(context.loop(), reviews);
        this.statusTracker = new StatusTracker(id, context.cache(), memory, progressDeadlines);
        this.repairs = new RepairQueue(id, context, memory, reviews);
        this.orderRetry = new RetryTimer(context.loop(), this::reviewSoon);
        this.liveReadRetry = new RetryTimer(context.loop(), this::reviewSoon);
        this.pruneRetry = new RetryTimer(context.loop(), this::reviewSoon);
        this.passes = new PassRunner(id, context, memory, currentOrder::get, this::passEnded);
        this.reporter = new AttemptReporter(id, context, memory);
        this.pruneTracker = new PruneTracker(id);
        this.failures = new PassFailureLog(id);
    }

    /** Whether the present order names the object. Any thread may ask. */
    boolean lists(ObjectRef object) {
        AttemptOrder order = currentOrder.get();
        return order != null
                && AttemptOrder.allObjects(order.delegation()).stream()
                        .anyMatch(ref -> ref.id().equals(object.id()));
    }

    void receive(AttemptOrder order) {
        AttemptOrder previous = currentOrder.get();
        Delegation delegation = order.delegation();
        if (previous == null
                || !previous.hasSameDocuments(order)
                || (previous.verb() == Verb.RESERVE && order.verb() != Verb.RESERVE)
                || memory.withdrawing.get()) {
            passHasRun = false;
            applied = false;
            refusal = null;
            blocker = null;
            progressDeadlines.updatePending(
                    previous != null || delegation.objects().stream().anyMatch(AttemptOrder::isChanged));
        }
        if (order.verb().ends()) {
            blocker = null;
        }
        pruneTracker.orderReceived(delegation, applied);
        currentOrder.set(order);
        statusTracker.track(order.digests());
        memory.orderReceived(delegation);
        repairs.track(order.verb() == Verb.RUN ? RepairRules.repairableItems(delegation) : List.of());
        if (!order.verb().ends()) {
            memory.withdrawing.set(false);
            context.cluster().endingAttempts().remove(id);
        } else {
            context.cluster().endingAttempts().add(id);
        }
        if (order.usesCompanions()) {
            context.cluster()
                    .companions()
                    .register(id, delegation.namespace(), delegation.objects(), pruneTracker.remaining());
        } else {
            context.cluster().companions().unregister(id);
        }
        stored(delegation.created());
        context.cache().objectsOf(id).forEach(statusTracker::objectChanged);
        ending = null;
        reporter.retract();
        orderRetry.dueNow();
        pruneRetry.dueNow();
        reviewSoon();
    }

    void stored(Set<String> digests) {
        stored = digests;
        memory.created.addAll(digests);
    }

    Set<String> stored() {
        return stored;
    }

    void forget() {
        currentOrder.set(null);
        repairs.track(List.of());
        context.cluster().companions().unregister(id);
        context.cluster().endingAttempts().remove(id);
        reporter.retract();
    }

    void objectChanged(ObservedObject object) {
        statusTracker.objectChanged(object);
        repairs.objectChanged(object, false);
        if (object instanceof ObservedController) {
            retryRemoval();
        }
        reviewSoon();
    }

    void objectDeleted(ObservedObject object) {
        statusTracker.objectDeleted(object);
        repairs.objectChanged(object, true);
        liveReadRetry.dueNow();
        // Do not wait for every pod: those that were kept on purpose, or are someone's copies, may stay.
        if (object instanceof ObservedController
                || context.cache().objectsOf(id).stream()
                        .noneMatch(left -> left.metadata().terminating())) {
            retryRemoval();
        }
        AttemptOrder order = currentOrder.get();
        if (object instanceof ObservedStandIn && order != null && order.verb() == Verb.RESERVE) {
            // Recreate the stand-in after a delay, so that a client which keeps deleting it causes no busy loop.
            orderRetry.dueAfter(WATCH_LAG);
        }
        reviewSoon();
    }

    /** Called when a controller has changed or gone, or the last pod has gone, which is what a removal waits for. */
    private void retryRemoval() {
        pruneRetry.dueNow();
        if (context.cluster().endingAttempts().contains(id)) {
            orderRetry.dueNow();
        }
    }

    /** Called after a new snapshot: sends all reports again, and continues the work that was paused. */
    void resume() {
        reporter.resume();
        repairs.resume();
        orderRetry.dueNow();
        pruneRetry.dueNow();
        reviewSoon();
    }

    /** Reviews after the tasks that are already queued on the loop, so that a burst of changes costs one review. */
    void reviewSoon() {
        reviews.soon();
    }

    private void review(AttemptOrder order) {
        if (order.verb() == Verb.RESERVE) {
            reserve(order, reservations.find(id).orElseThrow());
        } else if (!order.verb().ends()) {
            applyAndReport(order);
        } else if (ending != null) {
            reporter.send(new Report.Ended(id, ending));
        } else {
            remove(order);
        }
    }

    private void remove(AttemptOrder order) {
        if (blocker != null) {
            reporter.send(new Report.Removing(id, blocker.message()));
        }
        if (passes.mayStart(orderRetry)) {
            boolean started = order.verb() == Verb.WITHDRAW && hasStarted(order.delegation());
            boolean raced = reservations.find(id).isPresent();
            start(order, orderRetry, pass -> {
                Ending reached = ObjectRemover.carryOut(pass, order, started, raced);
                return () -> ending = reached;
            });
        }
    }

    private void reserve(AttemptOrder order, StandInReservation reservation) {
        if (!reservation.isReleased() && passes.mayStart(orderRetry)) {
            Instant releaseBy = reservation.aboutToCreate();
            start(order, orderRetry, pass -> {
                new StandInCreator(pass, order.delegation()).run(releaseBy);
                return this::markApplied;
            });
        }
        if (passHasRun || reservation.isReleased()) {
            reporter.send(reservation.report(applied, refusal, blocker));
        }
    }

    private void apply(AttemptOrder order) {
        Optional<Boolean> released = reservations.find(id).map(StandInReservation::isReleased);
        start(order, orderRetry, pass -> {
            if (released.isPresent()) {
                new ReservedBundleApplier(pass, order.delegation()).run(order.verb() == Verb.ALLOW, released.get());
            } else {
                new BundleApplier(pass, order.delegation(), Set.of()).run();
            }
            ReplacedRunRemover.run(pass, order.delegation());
            return this::markApplied;
        });
    }

    private void applyAndReport(AttemptOrder order) {
        Delegation delegation = order.delegation();
        Map<Delegation.Item, RunnableProgress> progress = statusTracker.progress(delegation, blocker);
        List<Delegation.Item> unclear = progress.entrySet().stream()
                .filter(entry -> entry.getValue().needsLiveRead())
                .map(Map.Entry::getKey)
                .toList();
        if (unclear.isEmpty() && !passes.isRunning()) {
            liveReadRetry.dueNow();
        }
        if (!applied && passes.mayStart(orderRetry)) {
            apply(order);
        }
        if (passHasRun && !passes.isRunning() && context.inSync().get()) {
            repair(order, repairs.takeDue(delegation.namespace()));
        }
        if (!unclear.isEmpty() && passes.mayStart(liveReadRetry)) {
            start(order, liveReadRetry, pass -> {
                boolean needsRepair = LiveStatusReader.run(pass, unclear);
                return () -> afterLiveRead(needsRepair);
            });
        }
        if (applied && pruneTracker.isDue(progress) && passes.mayStart(pruneRetry)) {
            prune(order);
        }
        repairs.report();
        // Report nothing before the first pass, or while an unanswered create could be misreported as an absent object.
        if (passHasRun && !memory.awaitsReadAfterCreate.get()) {
            reporter.sendProgress(
                    delegation,
                    progress.values(),
                    applied,
                    refusal,
                    !pruneTracker.remaining().isEmpty());
        }
    }

    private void prune(AttemptOrder order) {
        start(order, pruneRetry, pass -> {
            new DroppedObjectPruner(pass, order.delegation()).remove();
            return () -> {
                pruneTracker.done();
                memory.intact.clear(); // Pruning may have removed an autoscaler, so replicas must be checked again.
                repairs.recheckAll();
            };
        });
    }

    private void repair(AttemptOrder order, List<Delegation.Item> due) {
        if (due.isEmpty()) {
            return;
        }
        boolean wasApplied = applied;
        Function<ReconcilePass, Runnable> work = pass -> {
            ObjectRepairer repairer = new ObjectRepairer(pass, order.delegation(), wasApplied);
            List<ObjectRepairer.Result> results =
                    due.stream().map(repairer::run).toList();
            return () -> {
                repairs.done(due, results);
                if (results.contains(ObjectRepairer.Result.LOST)) {
                    applied = false;
                    orderRetry.dueNow();
                }
            };
        };
        passes.start(order, work, e -> repairs.failed(due, e));
    }

    private void markApplied() {
        applied = true;
        refusal = null;
        blocker = null;
        memory.awaitsReadAfterCreate.set(false);
        progressDeadlines.updatePending(false);
        repairs.recheckAll();
        liveReadRetry.dueAfter(WATCH_LAG);
    }

    private void afterLiveRead(boolean needsRepair) {
        liveReadRetry.backOff(Duration.ZERO);
        if (needsRepair) {
            repairs.recheckAll();
        }
    }

    /**
     * Whether all is applied and no pod waits to be bound. Runnables are created last, so after a restart their
     * presence shows that all was applied.
     */
    private boolean hasStarted(Delegation delegation) {
        Collection<RunnableProgress> progress =
                statusTracker.progress(delegation, null).values();
        return (applied || (!passHasRun && !progress.isEmpty())) && RunnableProgress.startOf(progress) != Start.WAITING;
    }

    private void start(AttemptOrder order, RetryTimer retry, Function<ReconcilePass, Runnable> work) {
        retry.markStarted();
        passes.start(order, work, e -> failed(order, retry, e));
    }

    /** The effect of a pass counts only if its order is still the current one. */
    private void passEnded(AttemptOrder order, Runnable effect) {
        if (order.equals(currentOrder.get())) {
            passHasRun = true;
            effect.run();
        } else {
            liveReadRetry.dueNow();
        }
        reviewSoon();
    }

    private void failed(AttemptOrder order, RetryTimer retry, RuntimeException e) {
        // A removal that waits for pods is woken by the watch, so it can retry slowly.
        boolean watched = e instanceof RetryLaterException
                && context.cluster().endingAttempts().contains(id)
                && !context.cache().objectsOf(id).isEmpty();
        retry.backOff(watched ? WATCH_LAG : Duration.ZERO);
        StatusCause cause = failures.log(e);
        if (retry == orderRetry) {
            refusal = e instanceof RefusedException refused ? refused.refusal() : null;
            blocker = cause;
        } else if (retry == pruneRetry) {
            Instant now = context.loop().now();
            pruneTracker
                    .waitEvent(order.delegation(), cause, now)
                    .ifPresent(warning -> reporter.sendEvent(warning, now));
        }
    }
}
