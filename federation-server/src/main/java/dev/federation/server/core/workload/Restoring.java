package dev.federation.server.core.workload;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.RunnableKind;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.model.placement.Spread;
import dev.federation.api.wire.MarkedObject;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.request.NamedObject;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Settles a {@link RestoreHold}: by what a cluster shows, where that proves enough, or else on a person's word. */
final class Restoring {
    private Restoring() {}

    static Transition restored(Workload workload, Instant now) {
        return Transition.to(
                workload.doubted(new RestoreHold(null, Set.of())),
                now,
                RestoreHold.REASON,
                "It came out of a backup. Nothing is done for it until its state is confirmed");
    }

    /** For a request that would act on what the backup says is running. */
    static void requireNotHeld(Workload workload, String action) {
        if (workload.doubt() != null) {
            throw new DeclinedException(
                    DeclinedException.Why.CONFLICT,
                    "Workload " + workload.key() + " cannot be " + action
                            + ": it came out of a backup, and may have changed since; resume it first, or delete it");
        }
    }

    static Transition resume(Workload workload, Event.Resumed request, Instant now) {
        if (workload.doubt() == null) {
            return Transition.to(workload);
        }
        // The time since the backup counts against neither its start nor its patience.
        Workload resumed = trusted(workload, now)
                .with(QueueState.from(now))
                .withEach(attempt -> attempt.goal() == Order.Goal.RUN && attempt.probation() != null
                        ? attempt.on(StartDeadline.of(attempt, now))
                        : attempt)
                .withEach(Restoring::unreported);
        return Transition.to(resumed, now, "Resumed", "It goes on from the backup, on the word of " + request.by());
    }

    /** What was available in the backup may have been replaced since, so it counts only once it is reported again. */
    private static Attempt unreported(Attempt attempt) {
        ObservedStatus old = attempt.sighting();
        return attempt.goal() == Order.Goal.RUN && !attempt.content().finishes()
                ? attempt.with(new ObservedStatus(0, old.applied(), old.refusal(), old.runnables(), old.lastSeen()))
                : attempt;
    }

    static Transition surveyed(Workload before, Event.Surveyed survey, Instant now) {
        List<MarkedObject> runnables = survey.objects().stream()
                .filter(object ->
                        object.isRunnable() && object.attempt().workload().equals(before.id()))
                .toList();
        Set<Integer> numbers =
                runnables.stream().map(object -> object.attempt().number()).collect(Collectors.toSet());
        // A number that is used again would take another attempt's objects for its own.
        Workload workload = before.counting(numbers.stream().reduce(0, Math::max));
        if (workload.doubt() == null) {
            return Transition.to(workload);
        }
        if (workload.attempts().size() > 1 || workload.placement().replicas() != Spread.TOGETHER) {
            return surveyedOneOfSeveral(workload, survey, runnables, now);
        }
        Optional<Attempt> known = workload.attemptIn(survey.cluster());
        if (numbers.isEmpty()
                && known.filter(attempt -> wasToGo(workload, attempt)).isPresent()) {
            return confirmed(
                    requireNonNull(Following.left(workload, known.get()).next()),
                    "Cluster " + survey.cluster() + " has removed it since the backup",
                    now);
        }
        Optional<Workload> found = numbers.size() > 1
                ? Optional.empty()
                : numbers.stream()
                        .findFirst()
                        .or(() -> known.map(Attempt::number))
                        .flatMap(number -> adopted(before, number, survey, runnables));
        if (found.isPresent()) {
            return confirmed(found.get(), "Cluster " + survey.cluster() + " has its objects as expected", now);
        }
        return Transition.to(
                numbers.isEmpty() ? workload : workload.doubted(new RestoreHold(survey.cluster(), Set.of())));
    }

    /** With several attempts, each must be found just as it was ordered. Only services can safely be started twice. */
    private static Transition surveyedOneOfSeveral(
            Workload workload, Event.Surveyed survey, List<MarkedObject> runnables, Instant now) {
        RestoreHold doubt = requireNonNull(workload.doubt());
        boolean asOrdered = workload.attemptIn(survey.cluster())
                .filter(known -> known.goal() == Order.Goal.RUN && matches(known.order(), survey, runnables))
                .filter(known ->
                        runnables.stream().allMatch(found -> found.attempt().number() == known.number()))
                .isPresent();
        Set<String> confirmed = new TreeSet<>(doubt.confirmedIn());
        if (!asOrdered) {
            confirmed.remove(survey.cluster());
            return Transition.to(workload.doubted(
                    new RestoreHold(runnables.isEmpty() ? doubt.differsIn() : survey.cluster(), confirmed)));
        }
        confirmed.add(survey.cluster());
        String differsIn = survey.cluster().equals(doubt.differsIn()) ? null : doubt.differsIn();
        return differsIn == null
                        && workload.revision().content().runOnce().isEmpty()
                        && workload.present()
                                .allMatch(attempt -> confirmed.contains(attempt.cluster())
                                        && attempt.content().runOnce().isEmpty())
                ? confirmed(
                        workload.withEach(attempt -> attempt.goal() == Order.Goal.RUN ? attempt.on(null) : attempt),
                        "Each of its clusters has its objects as expected",
                        now)
                : Transition.to(workload.doubted(new RestoreHold(differsIn, confirmed)));
    }

    /** Whether nothing was to come of the workload but this attempt's removal. */
    private static boolean wasToGo(Workload workload, Attempt attempt) {
        return !workload.isLive() && (attempt.goal() == Order.Goal.REMOVE || attempt.isOver());
    }

    /** The time since the backup does not count against its rollout. */
    private static Workload trusted(Workload workload, Instant now) {
        return workload.doubted(null)
                .withEach(attempt -> attempt.availableBy() == null ? attempt : RollingOut.watched(attempt, now));
    }

    /** Its other attempts are dropped without an order, so whatever is left of them is a stray. */
    private static Transition confirmed(Workload workload, String how, Instant now) {
        return Transition.to(trusted(workload.withOnly(workload.attempts()), now), now, "Confirmed", how);
    }

    /** The workload with this attempt as its own, if an order to run it would create, change and remove nothing. */
    private static Optional<Workload> adopted(
            Workload workload, int number, Event.Surveyed survey, List<MarkedObject> runnables) {
        Attempt known = workload.attempts().stream().findFirst().orElse(null);
        if (workload.deleting()
                || (known != null && known.number() > number)
                || workload.abandoned().stream().anyMatch(left -> left.number() == number)) {
            return Optional.empty();
        }
        boolean same =
                known != null && known.number() == number && known.cluster().equals(survey.cluster());
        Revision latest = workload.revision();
        if (same && requireNonNull(known).goal() == Order.Goal.RUN && matches(known.order(), survey, runnables)) {
            // A revision that was waiting may have run elsewhere since. Only services can safely be started twice.
            boolean nothingToRunTwice = known.order().revision().number() == latest.number()
                    || !workload.isLive()
                    || latest.content().runOnce().isEmpty();
            if (nothingToRunTwice) {
                return Optional.of(
                        workload.with(created(known.with(known.order().applied(true)), runnables)));
            }
        }
        Map<String, LabelSelector> pinned =
                same ? requireNonNull(known).order().fitting().pinned() : Map.of();
        Order order = Order.first(
                Order.Goal.RUN, latest, new Fitting(ClusterOverrides.WHOLE, pinned, Duration.ZERO, Map.of()));
        // A rerun has the same objects as the run before it, and is told from that only by its number.
        if (!workload.isLive()
                || (latest.afresh() && number <= workload.lastAttempt())
                || !matches(order, survey, runnables)) {
            return Optional.empty();
        }
        return Optional.of(workload.withOnly(List.of())
                .with(created(Attempt.of(number, survey.cluster(), order), runnables))
                .with(workload.permit().usedUnseen())
                .with(workload.waiting().because(null)));
    }

    /** Whether the cluster has every object of the revision, unchanged, and no other runnable of the workload. */
    private static boolean matches(Order order, Event.Surveyed survey, List<MarkedObject> runnables) {
        Revision revision = order.revision();
        // A revision since the backup may have brought back what this one drops.
        boolean hasDropped = order.toRemove().stream()
                .anyMatch(dropped ->
                        survey.objects().stream().anyMatch(found -> found.ref().equals(dropped.ref())));
        return !hasDropped
                && runnables.stream()
                        .allMatch(found -> revision.content().find(found.ref()).isPresent()
                                || order.fitting().cut().omits(found.ref()))
                && revision.content().objects().stream()
                        .filter(object -> !object.ref().isNamespace()
                                && !revision.inherited().hasRun(object.ref()))
                        .allMatch(object -> (RunnableKind.of(object.ref()).isPresent() ? runnables : survey.objects())
                                .stream()
                                        .anyMatch(found -> found.ref()
                                                        .id()
                                                        .equals(object.ref().id())
                                                && found.digest().equals(object.digest())));
    }

    /** Stores that its Pods and Jobs exist, so that none is created again even if it goes before the next report. */
    private static Attempt created(Attempt attempt, List<MarkedObject> runnables) {
        ObservedStatus sighting = attempt.sighting();
        List<RunnableStatus> statuses = new ArrayList<>(sighting.runnables());
        for (NamedObject object : attempt.content().runOnce()) {
            if (!sighting.created().contains(object.digest())
                    && runnables.stream().anyMatch(found -> found.digest().equals(object.digest()))) {
                statuses.removeIf(status -> status.digest().equals(object.digest()));
                statuses.add(new RunnableStatus(
                        object.ref(),
                        object.digest(),
                        RunnableStatus.State.PENDING,
                        0,
                        0,
                        null,
                        null,
                        null,
                        List.of()));
            }
        }
        return attempt.with(new ObservedStatus(sighting.revision(), true, null, statuses, sighting.lastSeen()))
                .on(null);
    }
}
