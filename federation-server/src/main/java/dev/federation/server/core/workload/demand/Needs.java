package dev.federation.server.core.workload.demand;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.PodTemplate;
import dev.federation.server.core.scheduling.fit.Wanted;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.ClusterPermit;
import dev.federation.server.core.workload.Deadlines;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.PendingReason;
import dev.federation.server.core.workload.Permit;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Workload;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** What a workload needs of the ledger, the placer and the log collector. */
public final class Needs {
    private Needs() {}

    /** Present while its checks have been asked, and some have yet to pass. */
    public static Optional<Permit.Asking> permit(Workload workload) {
        return Permits.awaited(workload).filter(unused -> !workload.isOnHold());
    }

    /** Which of {@link PendingReason#REASONS} keeps its latest revision from going to a cluster, if any does. */
    public static Optional<String> waitsFor(Workload workload) {
        PendingReason why = workload.queue().why();
        if (workload.isOnHold()) {
            return Optional.empty();
        }
        if (permit(workload).isPresent()) {
            return Optional.of(PendingReason.CHECKS_PENDING);
        }
        if (!workload.candidates().isEmpty()) {
            return Optional.of(PendingReason.NOT_RESERVED_YET);
        }
        if (why != null && workload.isLive()) {
            return Optional.of(why.reason());
        }
        boolean queued = workload.isLive() && !workload.hasBegun() && workload.halt() == null;
        return queued ? Optional.of(PendingReason.QUEUED) : Optional.empty();
    }

    /** False for a revision that will only be asked its checks, and has no room held meanwhile. */
    public static boolean takesRoomWhenPlaced(Workload workload, int revision, String cluster) {
        if (revision == workload.revision().number() && !workload.permit().hasPassed()) {
            return workload.placed().isEmpty();
        }
        return !jobsFirst(workload, revision, cluster)
                || Permits.holdsRoomForJobs(workload, workload.revisions().get(revision));
    }

    /** Whether the revision has job checks to pass before it goes to the cluster. */
    public static boolean jobsFirst(Workload workload, int revision, String cluster) {
        return Permits.needsJobs(workload, workload.revisions().get(revision), cluster);
    }

    /** Whether its other checks have passed, but its Jobs have not passed in any cluster yet. */
    public static boolean jobsAreNext(Workload workload) {
        return workload.isLive()
                && workload.permit().hasPassed()
                && !workload.revision().isSureOfPermit()
                && workload.permit().clusters().stream().noneMatch(ClusterPermit::hasPassed);
    }

    public static boolean hasJobChecks(Workload workload, int revision) {
        return !workload.revisions().get(revision).permit().jobs().isEmpty();
    }

    /** Whether it remembers job checks in the cluster, and so must hear if that is removed. */
    public static boolean hasJobChecksIn(Workload workload, String cluster) {
        return workload.revisions().all().stream()
                .anyMatch(revision -> revision.permit().in(cluster).isPresent());
    }

    /** Whether its race has places left. With job checks there is no race, since the losers would run Jobs in vain. */
    public static boolean moreCandidates(Workload workload, int revision) {
        int entered = workload.candidates().size();
        return entered > 0 && entered < workload.placement().candidates() && !hasJobChecks(workload, revision);
    }

    /** Whether one of its services has ready pods, is available, or was there before its latest revision. */
    public static boolean serves(Workload workload) {
        return workload.attempts(attempt -> attempt.mayRun() && !attempt.finishes()).stream()
                .anyMatch(attempt -> attempt.wasRevised()
                        || !attempt.isAt(workload.revision())
                        || attempt.wasDone()
                        || attempt.spec().podSets().stream()
                                .anyMatch(pods -> !pods.finishes() && attempt.readyPods(pods) > 0));
    }

    /** The pods that an attempt should have now, by pod set. */
    public static Map<PodFact.Owner, Wanted> pods(UUID workload, Attempt attempt) {
        Map<PodFact.Owner, Wanted> wanted = new LinkedHashMap<>();
        Order order = attempt.order();
        for (PodSet pods : attempt.spec().podSets()) {
            int count = attempt.takesRoom() && pods.kind().holdsRoom() ? attempt.wantedPods(pods) : 0;
            if (count > 0) {
                PodTemplate template = pods.template().pinnedTo(order.pinnedOf(pods.id()));
                wanted.put(
                        owner(workload, attempt.number(), pods),
                        new Wanted(template, count, order.update().revisedAt()));
            }
        }
        return wanted;
    }

    public static PodFact.Owner owner(UUID workload, int attempt, PodSet pods) {
        return new PodFact.Owner(new AttemptId(workload, attempt), pods.id());
    }

    /** The attempts that have finished, and whose clean-up waits for {@link Event.LogsStored}. */
    public static List<Attempt> logs(Workload workload) {
        return Deadlines.finished(workload).stream()
                .filter(one -> !one.logsStored() && !workload.isOnHold())
                .toList();
    }

    /** The objects of the update, or of the return to an earlier revision, that has yet to reach the attempt. */
    public static Set<NamedObject> namesFor(Workload workload, Attempt attempt, Map<String, String> clusterLabels) {
        Revision next = workload.isReverting() ? requireNonNull(workload.previous()) : workload.revision();
        if (!(workload.isLive() || workload.isReverting()) || attempt.isAt(next)) {
            return Set.of();
        }
        List<Integer> overrides = next.spec().variants().selectedBy(clusterLabels);
        return Set.copyOf(next.spec()
                .withOverrides(new ClusterOverrides(overrides, Map.of(), Set.of()))
                .objects());
    }
}
