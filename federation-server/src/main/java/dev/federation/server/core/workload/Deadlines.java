package dev.federation.server.core.workload;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** When a workload's waits run out. All of them follow from its stored state, so a restart forgets none. */
public final class Deadlines {
    private Deadlines() {}

    /** When the workload next needs {@link Event.DeadlinePassed}. */
    public static Optional<Instant> next(Workload workload) {
        if (workload.isOnHold() || workload.deleting()) {
            return Optional.empty();
        }
        List<Instant> all = new ArrayList<>();
        for (Attempt attempt : workload.attempts()) {
            ofPhase(attempt).ifPresent(all::add);
            ofRollout(workload, attempt).ifPresent(all::add);
        }
        finished(workload).forEach(attempt -> ofCleanUp(workload, attempt).ifPresent(all::add));
        ofQueue(workload).ifPresent(all::add);
        ofTie(workload).ifPresent(all::add);
        Permits.awaited(workload).ifPresent(asking -> all.add(asking.deadline()));
        Permits.jobWaits(workload).forEach(wait -> all.add(wait.deadline()));
        workload.queue().avoided().forEach(cluster -> all.add(cluster.until()));
        return all.stream().min(Comparator.naturalOrder());
    }

    /** A start has no deadline while the cluster is unreachable, because the pods may have started. */
    public static Optional<Instant> ofPhase(Attempt attempt) {
        if (attempt.phase() instanceof AttemptPhase.Starting starting) {
            return Optional.ofNullable(attempt.isSeen() ? starting.startBy() : null);
        }
        if (attempt.phase() instanceof AttemptPhase.Held held) {
            return Optional.of(held.until());
        }
        return attempt.phase() instanceof AttemptPhase.Reserving race ? Optional.of(race.until()) : Optional.empty();
    }

    /** Likewise empty while the cluster is unreachable, because the services may have become available. */
    public static Optional<Instant> ofRollout(Workload workload, Attempt attempt) {
        return Optional.ofNullable(isRollingOut(workload, attempt) && attempt.isSeen() ? attempt.availableBy() : null);
    }

    /** Whether the latest revision's rollout can halt at this attempt. */
    public static boolean isRollingOut(Workload workload, Attempt attempt) {
        return workload.isLive() && workload.halt() == null && attempt.isActive() && attempt.isAt(workload.revision());
    }

    /** Empty until the scheduler has found no cluster, so that giving up always comes with the reasons. */
    public static Optional<Instant> ofQueue(Workload workload) {
        return workload.isLive() && workload.queue().isUnschedulable() ? giveUpAt(workload) : Optional.empty();
    }

    /** Time spent waiting for checks does not count, and a revision that has reached a cluster never gives up. */
    public static Optional<Instant> giveUpAt(Workload workload) {
        Duration patience = workload.placement().giveUpAfter();
        if (patience == null || workload.hasBegun() || Permits.awaited(workload).isPresent()) {
            return Optional.empty();
        }
        return Optional.of(queuedSince(workload).plus(patience));
    }

    /** When work stops waiting for the cluster in which its checks' Jobs ran, and may have them run in another. */
    public static Optional<Instant> ofTie(Workload workload) {
        boolean waits =
                workload.queue().isUnschedulable() && Permits.tiedTo(workload).isPresent();
        Duration patience = workload.placement().permit().holdFor();
        return waits ? Optional.of(queuedSince(workload).plus(patience)) : Optional.empty();
    }

    private static Instant queuedSince(Workload workload) {
        Stream<Instant> answers = workload.permit().shown().stream().flatMap(check -> Stream.ofNullable(check.at()));
        return answers.reduce(workload.queue().since(), BinaryOperator.maxBy(Instant::compareTo));
    }

    /** The attempts that can be cleaned up: their Pods and Jobs have finished, and nothing else is to come. */
    public static List<Attempt> finished(Workload workload) {
        List<Attempt> running = workload.outcome() == null ? List.of() : workload.attempts(Attempt::mayRun);
        return running.stream().allMatch(one -> one.isActive() && one.hasFinished()) ? running : List.of();
    }

    /** For one of the {@link #finished} attempts. Empty until its logs are stored. */
    public static Optional<Instant> ofCleanUp(Workload workload, Attempt attempt) {
        return Optional.ofNullable(attempt.logsStored() ? workload.outcome() : null)
                .map(outcome -> outcome.at().plus(attempt.spec().keptAfterFinish()));
    }

    /** The attempts that have finished, and whose clean-up waits for {@link Event.LogsStored}. */
    public static List<Attempt> awaitingLogs(Workload workload) {
        return finished(workload).stream()
                .filter(one -> !one.logsStored() && !workload.isOnHold())
                .toList();
    }
}
