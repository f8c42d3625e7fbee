package dev.federation.server.core.workload;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodSet;
import dev.federation.api.rest.CheckType;
import dev.federation.server.core.scheduling.fit.Wanted;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/** What a workload needs of the ledger, its checks and the clock. All of it follows from its state. */
public final class Needs {
    private Needs() {}

    /**
     * The cluster that the checks were asked about, or whose Jobs ran last, from when they have passed until the
     * revision has gone to one.
     */
    public static Optional<String> releasedTo(Workload workload) {
        Permit permit = workload.permit();
        return ClusterPermits.revisions(workload)
                .sorted(Comparator.comparingInt(Revision::number))
                .flatMap(revision -> ClusterPermits.cleared(workload, revision).stream())
                .findFirst()
                .or(() -> Optional.ofNullable(permit.asking())
                        .filter(unused -> workload.isLive() && permit.hasPassed() && !permit.granted())
                        .filter(unused -> ClusterPermits.awaited(workload).isEmpty())
                        .map(Permit.Asking::cluster))
                .filter(unused -> workload.doubt() == null);
    }

    /** Present while its checks have been asked, and some have yet to pass. */
    public static Optional<Permit.Asking> permit(Workload workload) {
        return Permitting.awaited(workload).filter(unused -> workload.doubt() == null);
    }

    /** Which of {@link PendingReason#REASONS} keeps its latest revision from going to a cluster, if any does. */
    public static Optional<String> waitsFor(Workload workload) {
        if (workload.doubt() != null) {
            return Optional.empty();
        }
        if (permit(workload).isPresent()) {
            return Optional.of(PendingReason.CHECKS_PENDING);
        }
        if (!workload.candidates().isEmpty()) {
            return Optional.of(PendingReason.NOT_RESERVED_YET);
        }
        PendingReason why = workload.waiting().why();
        if (why != null && workload.isLive()) {
            return Optional.of(why.reason());
        }
        return workload.hasBegun() || workload.rollout().halt() != null || !workload.isLive()
                ? Optional.empty()
                : Optional.of(PendingReason.QUEUED);
    }

    /** False for a revision that is only about to be asked its checks, and has no room held meanwhile. */
    public static boolean takesRoomWhenPlaced(Workload workload, int revision, String cluster) {
        if (revision == workload.revision().number() && !workload.permit().hasPassed()) {
            return workload.attempts().isEmpty();
        }
        return !jobsFirst(workload, revision, cluster) || JobChecks.holdsRoom(workload, workload.revision(revision));
    }

    /** Whether the revision has job checks to pass before it goes to the cluster. */
    public static boolean jobsFirst(Workload workload, int revision, String cluster) {
        return !ClusterPermits.admit(workload, workload.revision(revision), cluster);
    }

    /** Whether its other checks have passed, and no cluster's Jobs yet. */
    public static boolean jobsAreNext(Workload workload) {
        Permit permit = workload.permit();
        return workload.isLive()
                && permit.hasPassed()
                && !permit.isCertain()
                && permit.clusters().stream().noneMatch(ClusterPermit::hasPassed);
    }

    public static boolean hasJobChecks(Workload workload, int revision) {
        return !ClusterPermits.permitOf(workload, workload.revision(revision))
                .jobs()
                .isEmpty();
    }

    /** Whether it remembers job checks in the cluster, and so must hear if that is removed. */
    public static boolean hasJobChecksIn(Workload workload, String cluster) {
        return ClusterPermits.revisions(workload)
                .anyMatch(revision ->
                        ClusterPermits.permitOf(workload, revision).in(cluster).isPresent());
    }

    /** Whether it is in a race that has places left. No Job is run in a cluster that would probably lose. */
    public static boolean moreCandidates(Workload workload, int revision) {
        int entered = workload.candidates().size();
        return entered > 0 && entered < workload.placement().candidates() && !hasJobChecks(workload, revision);
    }

    /** The checks that the server is to ask now. An external one is not asked, and Jobs come after all others. */
    public static List<CheckRequest> questions(Workload workload) {
        if (workload.doubt() != null) {
            return List.of();
        }
        Stream<CheckRequest> once = permit(workload).stream()
                .flatMap(asking -> workload.permit().unpassed().stream()
                        .map(CheckState::rule)
                        .filter(rule -> rule.type() != CheckType.EXTERNAL && rule.type() != CheckType.JOB)
                        .map(rule -> new CheckRequest(
                                workload.id(),
                                workload.key(),
                                workload.revision().number(),
                                rule.name(),
                                rule.edition(),
                                asking.cluster(),
                                asking.deadline(),
                                0,
                                false)));
        return Stream.concat(once, ClusterPermits.awaited(workload).stream().map(jobs -> jobs.question(workload)))
                .toList();
    }

    /** The revision that an open question is about. */
    public static Revision subjectOf(Workload workload, CheckRequest question) {
        return workload.revision(question.revision());
    }

    /** Whether an answer to the question is still wanted. */
    public static boolean awaits(Workload workload, CheckRequest question) {
        return questions(workload).stream()
                .anyMatch(open ->
                        open.id().equals(question.id()) && open.cluster().equals(question.cluster()));
    }

    /** Whether a service of it has ready pods or is available, or was there before its latest revision. */
    public static boolean serves(Workload workload) {
        return workload.attempts().stream()
                .filter(attempt -> attempt.stands() && !attempt.content().finishes())
                .anyMatch(attempt -> attempt.order().revisedAt() != 0
                        || !attempt.isAt(workload.revision())
                        || attempt.wasDone()
                        || attempt.content().podSets().stream()
                                .anyMatch(pods -> !pods.finishes() && attempt.readyPods(pods) > 0));
    }

    /** The pods that an attempt should have now, by runnable. */
    public static Map<PodFact.Owner, Wanted> pods(UUID workload, Attempt attempt) {
        Map<PodFact.Owner, Wanted> wanted = new LinkedHashMap<>();
        if (attempt.takesRoom()) {
            for (PodSet pods : attempt.content().podSets()) {
                int count = pods.kind().holdsRoom() ? attempt.wantedPods(pods) : 0;
                if (count > 0) {
                    wanted.put(
                            owner(workload, attempt.number(), pods),
                            new Wanted(
                                    pods.template()
                                            .pinnedTo(attempt.order()
                                                    .pinnedOf(pods.ref().id())),
                                    count,
                                    attempt.order().revisedAt()));
                }
            }
        }
        return wanted;
    }

    /** The attempts that have finished, and whose clean-up waits for {@link Event.LogsStored}. */
    public static List<Attempt> logs(Workload workload) {
        return CleaningUp.finished(workload).stream()
                .filter(attempt -> !attempt.logsStored() && workload.doubt() == null)
                .toList();
    }

    /** When it next needs {@link Event.DeadlinePassed}. */
    public static Optional<Instant> deadline(Workload workload) {
        if (workload.doubt() != null) {
            return Optional.empty();
        }
        return Stream.of(
                        workload.attempts().stream().flatMap(attempt -> StartTimeout.startBy(attempt).stream()),
                        workload.attempts().stream()
                                .flatMap(attempt -> RollingOut.deadline(workload, attempt).stream()),
                        Queueing.giveUpAt(workload).stream(),
                        CleaningUp.dueAt(workload).stream(),
                        Permitting.awaited(workload).map(Permit.Asking::deadline).stream(),
                        ClusterPermits.awaited(workload).stream().map(ClusterPermits.Awaited::deadline),
                        workload.prospects().stream().map(Prospect::until),
                        workload.waiting().avoided().stream().map(QueueState.Avoided::until))
                .flatMap(Function.identity())
                .min(Comparator.naturalOrder());
    }

    public static PodFact.Owner owner(UUID workload, int attempt, PodSet pods) {
        return new PodFact.Owner(new AttemptId(workload, attempt), pods.ref().id());
    }
}
