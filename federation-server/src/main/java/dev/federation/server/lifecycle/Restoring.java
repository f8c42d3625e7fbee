package dev.federation.server.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.MarkedObject;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.scheduling.fleet.NamedObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Settles a {@link Doubt}: by what a cluster shows, where that proves enough, or else on a person's word. */
final class Restoring {
    private Restoring() {}

    static Transition restored(Workload workload, Instant now) {
        return Transition.to(
                workload.doubted(new Doubt(null)),
                now,
                Doubt.REASON,
                "It came out of a backup. Nothing is done for it until its state is confirmed");
    }

    static Transition resume(Workload workload, Event.Resumed request, Instant now) {
        if (workload.doubt() == null) {
            return Transition.to(workload);
        }
        // The time since the backup counts against neither its start nor its patience.
        Workload resumed = workload.doubted(null).with(Waiting.from(now));
        Attempt attempt = workload.attempt();
        if (attempt != null && attempt.goal() == Order.Goal.RUN && attempt.probation() != null) {
            resumed = resumed.with(attempt.on(Probation.of(workload, now)));
        }
        return Transition.to(resumed, now, "Resumed", "It goes on from the backup, on the word of " + request.by());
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
        Optional<Attempt> known =
                workload.presence().filter(attempt -> attempt.cluster().equals(survey.cluster()));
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
        return Transition.to(numbers.isEmpty() ? workload : workload.doubted(new Doubt(survey.cluster())));
    }

    /** Whether nothing was to come of the workload but this attempt's removal. */
    private static boolean wasToGo(Workload workload, Attempt attempt) {
        return !workload.isLive() && (attempt.goal() == Order.Goal.REMOVE || attempt.isOver());
    }

    /** Its other attempts are dropped without an order, so whatever is left of them is a stray. */
    private static Transition confirmed(Workload workload, String how, Instant now) {
        return Transition.to(workload.withOnlyItsAttempt().doubted(null), now, "Confirmed", how);
    }

    /** The workload with this attempt as its own, if an order to run it would create, change and remove nothing. */
    private static Optional<Workload> adopted(
            Workload workload, int number, Event.Surveyed survey, List<MarkedObject> runnables) {
        Attempt known = workload.attempt();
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
                        workload.with(created(known.with(known.order().applied()), runnables)));
            }
        }
        Order order = Order.first(
                Order.Goal.RUN, latest, same ? requireNonNull(known).order().pinned() : Map.of());
        // A rerun has the same objects as the run before it, and is told from that only by its number.
        if (!workload.isLive()
                || (latest.afresh() && number <= workload.attempts())
                || !matches(order, survey, runnables)) {
            return Optional.empty();
        }
        Sighting nothingYet = new Sighting(0, false, null, latest.inherited().finished(), null);
        Attempt attempt = new Attempt(number, survey.cluster(), order, nothingYet, null, false);
        return Optional.of(workload.with(created(attempt, runnables))
                .with(workload.permit().usedUnseen())
                .with(workload.waiting().because(null)));
    }

    /** Whether the cluster has every object of the revision, unchanged, and no other runnable of the workload. */
    private static boolean matches(Order order, Event.Surveyed survey, List<MarkedObject> runnables) {
        Revision revision = order.revision();
        return runnables.stream()
                        .allMatch(found -> revision.content().find(found.ref()).isPresent())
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
        Sighting sighting = attempt.sighting();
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
        return attempt.with(new Sighting(sighting.revision(), true, null, statuses, sighting.lastSeen()))
                .on(null);
    }
}
