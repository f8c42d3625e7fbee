package dev.federation.server.core.workload.lifecycle;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.wire.MarkedObject;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.AttemptPhase;
import dev.federation.server.core.workload.CheckState;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Fitting;
import dev.federation.server.core.workload.Mode;
import dev.federation.server.core.workload.ObservedStatus;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.QueueState;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.RevisionPhase;
import dev.federation.server.core.workload.RunKey;
import dev.federation.server.core.workload.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Ends the hold after a restore: when a survey of the clusters proves enough, or else on a person's word. */
final class RestoreHolds {
    private RestoreHolds() {}

    /** The time since the backup counts against no deadline. */
    static void resume(WorkloadUpdate update, Event.Resumed request) {
        if (!update.workload().isOnHold()) {
            return;
        }
        release(update);
        update.set(QueueState.from(update.now, null, null));
        for (Attempt attempt : update.attempts(Attempt::isActive)) {
            // A service that was available in the backup may have been replaced since, so it must be reported again.
            ObservedStatus observed = attempt.observed();
            Attempt resumed = attempt.finishes() ? attempt : attempt.with(observed.outdated());
            update.set(attempt.isProvisional() ? StartTimeout.restart(update, resumed) : resumed);
        }
        update.note("Resumed", "It goes on from the backup, on the word of " + request.by());
    }

    static void compareWithSurvey(WorkloadUpdate update, Event.Surveyed survey) {
        Workload workload = update.workload();
        if (!(workload.mode() instanceof Mode.RestoreHold hold)) {
            return;
        }
        Set<Integer> numbers = survey.attemptNumbers();
        Attempt known = workload.attemptIn(survey.cluster()).orElse(null);
        int number = numbers.stream().findFirst().orElse(known == null ? 0 : known.number());
        boolean ended =
                known != null && !workload.isLive() && (known.goal() == Order.Goal.REMOVE || known.hasFinished());
        if (workload.placed().size() > 1 || !workload.policy().usesOneCluster()) {
            compareOneOfSeveral(update, hold, survey);
        } else if (known != null && ended && numbers.isEmpty()) {
            Removals.left(update, known);
            confirm(update, "Cluster " + survey.cluster() + " has removed it since the backup");
        } else if (numbers.size() <= 1 && number > 0 && adopt(update, number, survey)) {
            confirm(update, "Cluster " + survey.cluster() + " has its objects as expected");
        } else if (!numbers.isEmpty()) {
            update.set(workload.with(new Mode.RestoreHold(hold.deleting(), survey.cluster(), Set.of())));
        }
    }

    /** Each attempt must be found just as it was ordered, and have only services, which are safe to start twice. */
    private static void compareOneOfSeveral(WorkloadUpdate update, Mode.RestoreHold hold, Event.Surveyed survey) {
        Workload workload = update.workload();
        String cluster = survey.cluster();
        Attempt known = update.attemptIn(cluster, Attempt::isActive).orElse(null);
        boolean asOrdered = known != null
                && matches(known.order(), survey)
                && Set.of(known.number()).containsAll(survey.attemptNumbers());
        Set<String> confirmed = new TreeSet<>(hold.confirmedIn());
        String differsIn = hold.differsIn();
        if (asOrdered) {
            confirmed.add(cluster);
            differsIn = cluster.equals(differsIn) ? null : differsIn;
        } else {
            confirmed.remove(cluster);
            differsIn = survey.runnables().isEmpty() ? differsIn : cluster;
        }
        update.set(workload.with(new Mode.RestoreHold(hold.deleting(), differsIn, confirmed)));
        boolean hasJobs = !workload.revision().runs().isEmpty()
                || workload.hasAttempt(
                        one -> one.isPresent() && !one.order().allRuns().isEmpty());
        if (asOrdered
                && differsIn == null
                && !hasJobs
                && confirmed.containsAll(workload.clusters(Attempt::isPresent))) {
            workload.attempts(Attempt::isActive).forEach(one -> update.move(one, new AttemptPhase.Running()));
            confirm(update, "Each of its clusters has its objects as expected");
        }
    }

    /** Adopts the attempt that was found, if an order to run it would create, change and remove nothing. */
    private static boolean adopt(WorkloadUpdate update, int number, Event.Surveyed survey) {
        Workload workload = update.workload();
        Revision latest = workload.revision();
        boolean superseded = workload.hasAttempt(one -> one.isPlaced() && one.number() > number);
        boolean abandoned = workload.hasAttempt(one -> one.isAbandoned() && one.number() == number);
        if (workload.deleting() || superseded || abandoned) {
            return false;
        }
        Attempt known = workload.placed().stream()
                .filter(one -> one.number() == number && one.cluster().equals(survey.cluster()))
                .findFirst()
                .orElse(null);
        // A revision that was waiting in the backup may have run its Jobs elsewhere since.
        boolean mayHaveRun = workload.isLive() && !latest.runs().isEmpty();
        if (known != null
                && known.isActive()
                && matches(known.order(), survey)
                && (known.isAt(latest) || !mayHaveRun)) {
            update.move(found(known.with(known.order().applied(true)), survey), new AttemptPhase.Running());
            return true;
        }
        Map<String, LabelSelector> pinned =
                known == null ? Map.of() : known.order().fitting().pinned();
        Fitting whole = new Fitting(ClusterOverrides.WHOLE, pinned, Duration.ZERO, Map.of());
        Order order = Order.of(latest, whole, workload.skippedRuns(latest));
        // A rerun has the same objects as the run before it, so only a higher number tells it apart.
        boolean earlierRun = latest.origin().fromScratch() && number <= workload.lastAttempt();
        if (!workload.isLive() || earlierRun || !matches(order, survey)) {
            return false;
        }
        workload.attempts().forEach(update::drop);
        Attempt adopted = Attempt.of(number, survey.cluster(), new AttemptPhase.Running(), order);
        update.set(Rollouts.withDeadline(found(adopted, survey), update.now));
        // The revision is in a cluster, so the checks that are open in the backup must have passed since.
        List<CheckState> checks = latest.permit().checks();
        update.set(latest.permit()
                .with(checks.stream()
                        .filter(one -> one.isJob() || one.hasPassed())
                        .toList()));
        update.set(workload.queue().because(null));
        if (!latest.wasSent()) {
            update.move(new RevisionPhase.RollingOut());
        }
        return true;
    }

    /** Whether the cluster has every object of the order, unchanged, and no other runnable of the workload. */
    private static boolean matches(Order order, Event.Surveyed survey) {
        List<MarkedObject> found = new ArrayList<>(survey.runnables());
        found.addAll(survey.companions());
        Set<String> versions =
                found.stream().map(one -> one.ref().id() + " " + one.digest()).collect(Collectors.toSet());
        // A revision since the backup may have brought back what this order drops.
        List<ObjectRef> dropped =
                order.toRemove().stream().map(NamedObject::ref).toList();
        return order.spec().objects().stream()
                        .filter(object -> !object.isNamespace() && !order.skips(object.ref()))
                        .allMatch(object -> versions.contains(object.ref().id() + " " + object.digest()))
                && found.stream().map(MarkedObject::ref).noneMatch(dropped::contains)
                && survey.runnables().stream()
                        .map(MarkedObject::ref)
                        .allMatch(ref -> order.spec().find(ref).isPresent()
                                || order.fitting().overrides().omits(ref));
    }

    /** Notes that the Pods and Jobs exist, so that none is created again even if it goes before the next report. */
    private static Attempt found(Attempt attempt, Event.Surveyed survey) {
        ObservedStatus observed = attempt.observed().foundApplied();
        for (RunKey run : attempt.order().runs()) {
            boolean exists =
                    survey.runnables().stream().anyMatch(found -> found.digest().equals(run.digest()));
            observed = exists ? observed.assumingCreated(run) : observed;
        }
        return attempt.with(observed);
    }

    /** The backup's other attempts are dropped without an order, so whatever is left of them is a stray. */
    private static void confirm(WorkloadUpdate update, String how) {
        update.attempts(attempt -> !attempt.isPlaced()).forEach(update::drop);
        release(update);
        update.note("Confirmed", how);
    }

    private static void release(WorkloadUpdate update) {
        update.set(update.workload().with(update.workload().deleting() ? new Mode.Deleting() : new Mode.Active()));
        update.attempts(attempt -> attempt.availableBy() != null)
                .forEach(attempt -> update.set(Rollouts.withDeadline(attempt, update.now)));
    }
}
