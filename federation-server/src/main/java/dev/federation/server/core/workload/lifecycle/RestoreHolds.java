package dev.federation.server.core.workload.lifecycle;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.wire.MarkedObject;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.AttemptPhase;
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
            Attempt resumed = attempt.finishes()
                    ? attempt
                    : attempt.with(attempt.observed().outdated());
            update.set(attempt.isProvisional() ? StartTimeout.restart(update, resumed) : resumed);
        }
        update.note("Resumed", "It goes on from the backup, on the word of " + request.by());
    }

    static void compareWithSurvey(WorkloadUpdate update, Event.Surveyed survey) {
        Workload workload = update.workload();
        List<MarkedObject> runnables = survey.objects().stream()
                .filter(object ->
                        object.isRunnable() && object.attempt().workload().equals(workload.id()))
                .toList();
        Set<Integer> numbers =
                runnables.stream().map(object -> object.attempt().number()).collect(Collectors.toSet());
        if (workload.mode() instanceof Mode.RestoreHold hold) {
            Attempt known = workload.attemptIn(survey.cluster()).orElse(null);
            int number = numbers.stream().findFirst().orElse(known == null ? 0 : known.number());
            if (workload.placed().size() > 1 || !workload.policy().usesOneCluster()) {
                compareOneOfSeveral(update, hold, survey, runnables);
            } else if (numbers.isEmpty()
                    && known != null
                    && !workload.isLive()
                    && (known.goal() == Order.Goal.REMOVE || known.hasFinished())) {
                Removals.left(update, known);
                confirm(update, "Cluster " + survey.cluster() + " has removed it since the backup");
            } else if (numbers.size() <= 1 && number > 0 && adopt(update, number, survey, runnables)) {
                confirm(update, "Cluster " + survey.cluster() + " has its objects as expected");
            } else if (!numbers.isEmpty()) {
                update.set(workload.with(new Mode.RestoreHold(hold.deleting(), survey.cluster(), Set.of())));
            }
        }
    }

    /** Each attempt must be found just as it was ordered, and have only services, which are safe to start twice. */
    private static void compareOneOfSeveral(
            WorkloadUpdate update, Mode.RestoreHold hold, Event.Surveyed survey, List<MarkedObject> runnables) {
        Workload workload = update.workload();
        String cluster = survey.cluster();
        boolean asOrdered = workload.attemptIn(cluster)
                .filter(known -> known.isActive() && matches(known.order(), survey, runnables))
                .filter(known ->
                        runnables.stream().allMatch(found -> found.attempt().number() == known.number()))
                .isPresent();
        Set<String> confirmed = new TreeSet<>(hold.confirmedIn());
        String differsIn = hold.differsIn();
        if (asOrdered) {
            confirmed.add(cluster);
            differsIn = cluster.equals(differsIn) ? null : differsIn;
        } else {
            confirmed.remove(cluster);
            differsIn = runnables.isEmpty() ? differsIn : cluster;
        }
        update.set(workload.with(new Mode.RestoreHold(hold.deleting(), differsIn, confirmed)));
        if (asOrdered
                && differsIn == null
                && workload.revision().runs().isEmpty()
                && workload.attempts(Attempt::isPresent).stream()
                        .allMatch(one -> confirmed.contains(one.cluster())
                                && one.order().allRuns().isEmpty())) {
            workload.attempts(Attempt::isActive).forEach(one -> update.move(one, new AttemptPhase.Running()));
            confirm(update, "Each of its clusters has its objects as expected");
        }
    }

    /** Adopts the attempt that was found, if an order to run it would create, change and remove nothing. */
    private static boolean adopt(
            WorkloadUpdate update, int number, Event.Surveyed survey, List<MarkedObject> runnables) {
        Workload workload = update.workload();
        Revision latest = workload.revision();
        boolean superseded = workload.hasAttempt(one -> one.isPlaced() && one.number() > number);
        if (workload.deleting()
                || superseded
                || workload.hasAttempt(one -> one.isAbandoned() && one.number() == number)) {
            return false;
        }
        Attempt known = workload.placed().stream()
                .filter(one -> one.number() == number && one.cluster().equals(survey.cluster()))
                .findFirst()
                .orElse(null);
        // A revision that was waiting in the backup may have run its Jobs elsewhere since.
        if (known != null
                && known.isActive()
                && matches(known.order(), survey, runnables)
                && (known.isAt(latest) || !workload.isLive() || latest.runs().isEmpty())) {
            update.move(found(known.with(known.order().applied(true)), runnables), new AttemptPhase.Running());
            return true;
        }
        Map<String, LabelSelector> pinned =
                known == null ? Map.of() : known.order().fitting().pinned();
        Order order = Order.of(
                latest,
                new Fitting(ClusterOverrides.WHOLE, pinned, Duration.ZERO, Map.of()),
                workload.skippedRuns(latest));
        // A rerun has the same objects as the run before it, so only a higher number tells it apart.
        if (!workload.isLive()
                || (latest.origin().fromScratch() && number <= workload.lastAttempt())
                || !matches(order, survey, runnables)) {
            return false;
        }
        workload.attempts().forEach(update::drop);
        Attempt adopted = Attempt.of(number, survey.cluster(), new AttemptPhase.Running(), order);
        update.set(Rollouts.withDeadline(found(adopted, runnables), update.now));
        // The revision is in a cluster, so the checks that are open in the backup must have passed since.
        update.set(latest.permit()
                .with(latest.permit().checks().stream()
                        .filter(check -> check.isJob() || check.hasPassed())
                        .toList()));
        update.set(workload.queue().because(null));
        if (!latest.wasSent()) {
            update.move(new RevisionPhase.RollingOut());
        }
        return true;
    }

    /** Whether the cluster has every object of the order, unchanged, and no other runnable of the workload. */
    private static boolean matches(Order order, Event.Surveyed survey, List<MarkedObject> runnables) {
        for (NamedObject object : order.spec().objects()) {
            List<MarkedObject> among = RunnableKind.of(object.ref()).isPresent() ? runnables : survey.objects();
            if (!object.isNamespace()
                    && !order.skips(object.ref())
                    && among.stream()
                            .noneMatch(found ->
                                    found.ref().id().equals(object.ref().id())
                                            && found.digest().equals(object.digest()))) {
                return false;
            }
        }
        // A revision since the backup may have brought back what this order drops.
        List<ObjectRef> dropped =
                order.toRemove().stream().map(NamedObject::ref).toList();
        return survey.objects().stream().noneMatch(found -> dropped.contains(found.ref()))
                && runnables.stream()
                        .allMatch(found -> order.spec().find(found.ref()).isPresent()
                                || order.fitting().overrides().omits(found.ref()));
    }

    /** Notes that the Pods and Jobs exist, so that none is created again even if it goes before the next report. */
    private static Attempt found(Attempt attempt, List<MarkedObject> runnables) {
        ObservedStatus observed = attempt.observed().foundApplied();
        for (RunKey run : attempt.order().runs()) {
            observed = runnables.stream().anyMatch(found -> found.digest().equals(run.digest()))
                    ? observed.assumingCreated(run)
                    : observed;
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
