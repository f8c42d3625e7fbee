package dev.federation.server.core.workload;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.HookEvent;
import dev.federation.api.facts.PodSet;
import dev.federation.api.model.placement.Spread;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.scheduling.pending.ExistingCopy;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a workload asks of the queue. It follows from its state. */
public final class QueuedWorkloads {
    private QueuedWorkloads() {}

    /**
     * Empty unless a revision is looking for a cluster. One that is duplicated always is, for those that join later.
     */
    public static Optional<QueuedWorkload> of(Workload workload) {
        if (workload.deleting()
                || workload.doubt() != null
                || !workload.prospects().isEmpty()) {
            return Optional.empty();
        }
        Permit permit = workload.permit();
        boolean latestMayGo = workload.isLive()
                && workload.rollout().halt() == null
                && (permit.hasPassed() || permit.asking() == null);
        Optional<QueuedWorkload> latest =
                latestMayGo ? of(workload, workload.revision(), ExistingCopy.State.OUTDATED) : Optional.empty();
        if (latestMayGo && (permit.granted() || workload.kept().isEmpty() || Departing.isCovered(workload))) {
            return latest;
        }
        // A lost copy is replaced with what is known to run. A new revision may be the way out, if that fits nowhere.
        return workload.kept()
                .flatMap(revision -> of(
                        workload,
                        revision,
                        workload.rollout().reverting() ? ExistingCopy.State.OUTDATED : ExistingCopy.State.FIXED))
                .map(kept -> latest.map(kept::or).orElse(kept))
                .or(() -> latest);
    }

    /** What it would ask for if it left the cluster that it is in. */
    public static QueuedWorkload toMove(Workload workload, Attempt attempt) {
        Workload gone = workload.with(attempt.departing(EvictionReason.DISPLACED));
        return ticket(gone, workload.revision(), List.of());
    }

    /** The last is what copies of other revisions count as. */
    private static Optional<QueuedWorkload> of(Workload workload, Revision revision, ExistingCopy.State ofOthers) {
        List<Attempt> staying = workload.staying().stream()
                .filter(attempt -> attempt.goal() != Order.Goal.NONE)
                .toList();
        boolean wanted = switch (revision.content().placement().replicas()) {
            case TOGETHER ->
                staying.stream().allMatch(attempt -> state(attempt, revision, ofOthers) == ExistingCopy.State.OUTDATED);
            case DIVIDED -> !isDivided(revision, staying);
            case DUPLICATED -> true;
        };
        boolean together = revision.content().placement().replicas() == Spread.TOGETHER;
        return Optional.of(together ? withItsRuns(staying, revision) : staying)
                .filter(unused -> wanted && !ClusterPermits.block(workload, revision))
                .map(attempts -> ticket(
                        workload,
                        revision,
                        attempts.stream()
                                .map(attempt -> copy(workload, attempt, revision, ofOthers))
                                .toList()));
    }

    /** Those that were given the most of the revision's Pods and Jobs. In any other, these would run a second time. */
    private static List<Attempt> withItsRuns(List<Attempt> attempts, Revision revision) {
        ToLongFunction<Attempt> given = attempt -> attempt.content().runOnce().stream()
                .filter(revision.content().objects()::contains)
                .count();
        long most = attempts.stream().mapToLong(given).max().orElse(0);
        return attempts.stream()
                .filter(attempt -> given.applyAsLong(attempt) == most)
                .toList();
    }

    /** Whether these attempts all have the revision, and between them just its replicas. */
    static boolean isDivided(Revision revision, List<Attempt> attempts) {
        return !attempts.isEmpty()
                && attempts.stream().allMatch(attempt -> attempt.isAt(revision))
                && revision.content().podSets().stream()
                        .allMatch(pods -> replicasOf(pods, attempts) == pods.replicas());
    }

    static int replicasOf(PodSet runnable, List<Attempt> attempts) {
        return attempts.stream()
                .flatMap(attempt -> attempt.content().podSets().stream())
                .filter(pods -> pods.ref().equals(runnable.ref()))
                .mapToInt(PodSet::replicas)
                .sum();
    }

    private static ExistingCopy.State state(Attempt attempt, Revision revision, ExistingCopy.State ofOthers) {
        if (attempt.goal() != Order.Goal.RUN) {
            return ExistingCopy.State.GOING;
        }
        return attempt.isAt(revision) ? ExistingCopy.State.CURRENT : ofOthers;
    }

    private static ExistingCopy copy(
            Workload workload, Attempt attempt, Revision revision, ExistingCopy.State ofOthers) {
        ExistingCopy.State state = state(attempt, revision, ofOthers);
        Fitting fitting = attempt.order().fitting();
        Map<String, Integer> replicas = new HashMap<>();
        attempt.content().podSets().forEach(pods -> replicas.put(pods.ref().id(), pods.replicas()));
        Map<String, Integer> autoscaled =
                state == ExistingCopy.State.OUTDATED ? autoscaled(workload, attempt, revision) : Map.of();
        replicas.putAll(autoscaled);
        return new ExistingCopy(
                attempt.cluster(),
                new AttemptId(workload.id(), attempt.number()),
                state,
                // Like a copy in trouble, one whose check Jobs have run is updated before the others.
                attempt.isDone()
                        && !(state == ExistingCopy.State.OUTDATED
                                && ClusterPermits.havePassed(workload, revision, attempt.cluster())),
                state == ExistingCopy.State.OUTDATED
                        ? new ClusterOverrides(
                                fitting.cut().overrides(), autoscaled, omittedHooks(workload, attempt, revision))
                        : fitting.cut(),
                attempt.order().objects(),
                replicas,
                revision.content().placement().replicas() == Spread.DIVIDED ? idle(attempt, state) : Map.of(),
                attempt.content().samePodsAs(revision.content()),
                fitting.pinned());
    }

    /** The same bundle again, as in a rerun, is no new event. */
    private static Set<String> omittedHooks(Workload workload, Attempt attempt, Revision revision) {
        WorkloadSpec content = revision.content();
        if (content.digest().equals(attempt.content().digest())) {
            return attempt.order().fitting().cut().omitted();
        }
        HookEvent event = event(workload, attempt, revision);
        Set<String> omitted = new HashSet<>(content.variants().omittedAt(event));
        // An install is not complete until its hooks have succeeded, so an update goes on following them.
        attempt.sighting().runnables().stream()
                .filter(status -> event == HookEvent.UPGRADE && status.state() != RunnableStatus.State.SUCCEEDED)
                .forEach(status -> omitted.remove(status.ref().id()));
        return Set.copyOf(omitted);
    }

    /** What the revision is to a cluster that has this attempt. */
    private static HookEvent event(Workload workload, Attempt attempt, Revision revision) {
        if (attempt.isUntouched()) {
            return HookEvent.INSTALL;
        }
        return revision.rollback() || workload.rollout().reverting() ? HookEvent.ROLLBACK : HookEvent.UPGRADE;
    }

    /** By its last report. No share shrinks until the current copies are available, so theirs need no counting. */
    private static Map<String, Integer> idle(Attempt attempt, ExistingCopy.State state) {
        boolean going = state == ExistingCopy.State.GOING;
        if (!going && (state != ExistingCopy.State.OUTDATED || attempt.wasDone())) {
            return Map.of();
        }
        return attempt.content().podSets().stream()
                .collect(Collectors.toMap(
                        pods -> pods.ref().id(),
                        pods -> Math.max(0, pods.replicas() - (going ? 0 : attempt.readyPods(pods)))));
    }

    /** An autoscaler's count carries over into an update or a move, but a share is the server's to give. */
    private static Map<String, Integer> autoscaled(Workload workload, Attempt attempt, Revision revision) {
        WorkloadSpec content = revision.content();
        if (content.placement().replicas() == Spread.DIVIDED) {
            return Map.of();
        }
        Map<String, Integer> counts = new HashMap<>(attempt.autoscaled(content));
        // With the bundle's own autoscaler gone, the written count applies again.
        counts.keySet()
                .removeIf(id -> attempt.content().autoscaled().contains(id)
                        && !content.autoscaled().contains(id));
        // A count that a move carried to a cluster without that autoscaler stays, until a revision writes another.
        Map<String, Integer> carried = attempt.order().fitting().cut().replicas();
        ClusterPermits.revisions(workload)
                .filter(attempt::isAt)
                .map(Revision::content)
                .filter(written -> written.placement().replicas() != Spread.DIVIDED)
                .flatMap(written -> written.podSets().stream()
                        .filter(pods ->
                                !written.autoscaled().contains(pods.ref().id())))
                .filter(pods -> carried.containsKey(pods.ref().id())
                        && content.podSets().stream()
                                .anyMatch(next -> next.ref().equals(pods.ref()) && next.replicas() == pods.replicas()))
                .forEach(pods -> counts.putIfAbsent(
                        pods.ref().id(), carried.get(pods.ref().id())));
        return counts;
    }

    private static QueuedWorkload ticket(Workload workload, Revision revision, List<ExistingCopy> copies) {
        WorkloadSpec content = revision.content();
        Spread spread = content.placement().replicas();
        Optional<Attempt> replaced = workload.attempts().stream()
                .filter(attempt -> attempt.departure() != null && spread != Spread.DUPLICATED)
                .findFirst();
        // A rerun takes the place of what is there, and waits here only to be asked its checks.
        boolean needsRoom = !revision.afresh() || copies.isEmpty() || spread != Spread.TOGETHER;
        PlacementRequest request = new PlacementRequest(
                workload.id(),
                workload.key().namespace(),
                workload.key().name(),
                workload.waiting().since(),
                content.placement(),
                content.podSets().stream()
                        .filter(pods -> needsRoom && !revision.inherited().hasRun(pods.ref()))
                        .toList(),
                content.services(),
                content.objects(),
                avoided(workload, revision),
                null,
                spread == Spread.TOGETHER && replaced.isEmpty() ? tie(workload) : null,
                CheckJobs.servesFailover(workload)
                        || replaced.filter(attempt -> attempt.departure() != EvictionReason.DISPLACED)
                                .filter(unused -> workload.kept()
                                        .filter(kept -> kept.number() == revision.number())
                                        .isPresent())
                                .isPresent(),
                null,
                content.features(),
                null);
        QueueState.Move move = workload.waiting().move();
        boolean leavesClaims = (move != null && move.forced())
                || replaced.filter(attempt -> attempt.departure() != EvictionReason.DISPLACED)
                        // A cancelled update may have had leave to move, which the good revision lacks.
                        .filter(unused -> !workload.rollout().reverting()
                                || content.tiedDownBy().isEmpty())
                        .isPresent();
        return new QueuedWorkload(
                request,
                revision.number(),
                content.variants(),
                copies,
                replaced.map(attempt -> autoscaled(workload, attempt, revision))
                        .orElse(move == null ? Map.of() : move.autoscaled()),
                revision.duplicateRuns().ids(),
                slots(workload, revision),
                content.placement().followClaims() && !leavesClaims,
                content.keepsObjects() && workload.attempts().isEmpty()
                        ? workload.waiting().keptIn()
                        : null,
                null);
    }

    /** Only a revision that takes another's place goes a few clusters at a time. */
    private static int slots(Workload workload, Revision revision) {
        Revision previous = workload.rollout().previous();
        List<Attempt> underWay = workload.staying().stream()
                .filter(attempt -> attempt.isAt(revision) && !attempt.wasDone())
                // The revision that a cancelled update goes back to may have a Job that failed, and so never be done.
                .filter(attempt -> !(workload.rollout().reverting() && attempt.isAvailable()))
                .toList();
        boolean outdates = revision.number() == workload.revision().number()
                && workload.staying().stream()
                        .anyMatch(attempt -> attempt.goal() == Order.Goal.RUN && !attempt.isAt(revision));
        boolean replaces = (previous != null && previous.number() != revision.number())
                || outdates
                || underWay.stream().map(Attempt::order).anyMatch(order -> order.revisedAt() != 0 && !order.resized());
        return replaces
                ? Math.max(
                        0,
                        revision.content().placement().rollout().maxConcurrent()
                                - underWay.size()
                                - ClusterPermits.awaited(workload, revision).size())
                : Integer.MAX_VALUE;
    }

    private static Map<String, String> avoided(Workload workload, Revision revision) {
        Map<String, String> avoided = new HashMap<>(ClusterPermits.closed(workload, revision));
        workload.waiting().avoided().forEach(cluster -> avoided.put(cluster.cluster(), cluster.why()));
        workload.abandoned()
                .forEach(old -> avoided.put(old.cluster(), "Attempt " + old.number() + " has yet to be removed there"));
        workload.attempts().stream()
                .filter(attempt -> attempt.departure() != null)
                .forEach(old -> avoided.put(old.cluster(), "It is there now"));
        return avoided;
    }

    private static PlacementRequest.@Nullable Tie tie(Workload workload) {
        return CheckJobs.tie(workload)
                .or(() -> workload.revision()
                        .inherited()
                        .tie()
                        .filter(unused -> !workload.permit().granted()))
                .orElse(null);
    }
}
