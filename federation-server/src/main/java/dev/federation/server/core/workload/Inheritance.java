package dev.federation.server.core.workload;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.model.placement.Spread;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a revision takes over from a run whose objects have been removed, so that the removal changes nothing for it.
 *
 * @param finished its Pods and Jobs that have run already, and are sent to no cluster again
 * @param claimsIn the cluster that has its claims
 */
public record Inheritance(
        List<RunnableStatus> finished, @Nullable String claimsIn) {
    static final Inheritance NOTHING = new Inheritance(List.of(), null);

    static Inheritance of(Workload previous, WorkloadSpec content) {

        Inheritance earlier = previous.revision().inherited();
        // A revision that never had its permit has replaced none of the Jobs of the one before it.
        List<RunnableStatus> finished = Stream.concat(
                        Stream.of(previous.revision()),
                        previous.kept().filter(unused -> !previous.permit().granted()).stream())
                .flatMap(revision -> revision.inherited().finished().stream())
                .toList();
        String claimsIn = previous.permit().granted()
                        || !content.sharesClaimWith(previous.revision().content())
                ? null
                : earlier.claimsIn();
        List<Attempt> removed =
                previous.staying().stream().filter(attempt -> !attempt.stands()).toList();
        // Duplicates inherit cluster by cluster.
        boolean duplicates = previous.placement().replicas() == Spread.DUPLICATED
                && content.placement().replicas() == Spread.DUPLICATED;
        if (!removed.isEmpty() && previous.outcome() != null && !duplicates) {

            finished = removed.stream()
                    .flatMap(attempt -> attempt.sighting().runnables().stream())
                    .toList();
            claimsIn = claimsIn(previous, removed.get(0), content);
        }
        return of(finished.stream(), claimsIn, content);
    }

    /**
     * What a new revision's duplicates are spared. A rerun of all that is there spares only what a failed run got done.
     */
    static DuplicateRuns ofDuplicates(Workload previous, WorkloadSpec content, boolean afresh) {
        DuplicateRuns runs = previous.revision().duplicateRuns().with(previous.attempts(), content);
        Outcome outcome = previous.outcome();
        if (!afresh) {
            return runs;
        }
        return content.finishes() && outcome != null && !outcome.succeeded() ? runs.succeeded() : DuplicateRuns.NONE;
    }

    /** Of a bundle of Pods and Jobs that has failed, what succeeded does not run again. */
    static Inheritance ofRerun(Workload previous, WorkloadSpec content) {
        Attempt last = previous.attempt();
        if (last == null || content.placement().replicas() != Spread.TOGETHER) {
            return NOTHING;
        }
        String claimsIn = claimsIn(previous, last, content);
        Inheritance spared = of(
                last.sighting().runnables().stream().filter(status -> status.state() == RunnableStatus.State.SUCCEEDED),
                claimsIn,
                content);
        return content.finishes()
                        && spared.finished().size() < content.runOnce().size()
                ? spared
                : new Inheritance(List.of(), claimsIn);
    }

    private static @Nullable String claimsIn(Workload previous, Attempt last, WorkloadSpec content) {
        Outcome outcome = previous.outcome();
        boolean clusterIsGone = outcome != null && Outcome.CLUSTER_REMOVED.equals(outcome.reason());
        return !clusterIsGone
                        && content.placement().followClaims()
                        && (last.isOver() || last.hasStarted())
                        && content.sharesClaimWith(last.content())
                ? last.cluster()
                : null;
    }

    /** Keeps those that have finished and are in the content. One that failed in any cluster has failed. */
    static Inheritance of(Stream<RunnableStatus> runnables, @Nullable String claimsIn, WorkloadSpec content) {
        Map<ObjectRef, RunnableStatus> finished = new LinkedHashMap<>();
        runnables
                .filter(ObservedStatus::isFinal)
                .filter(status -> content.objects().contains(new NamedObject(status.ref(), status.digest())))
                .forEach(status -> finished.merge(
                        status.ref(),
                        status,
                        (one, other) -> one.state() == RunnableStatus.State.FAILED ? one : other));
        return new Inheritance(List.copyOf(finished.values()), claimsIn);
    }

    public boolean hasRun(ObjectRef runnable) {
        return finished.stream().anyMatch(status -> status.ref().equals(runnable));
    }

    Optional<PlacementRequest.Tie> tie() {
        return Optional.ofNullable(claimsIn)
                .map(cluster -> new PlacementRequest.Tie(
                        cluster, "Its claims are in " + cluster + "; set followClaims: false to start without", true));
    }
}
