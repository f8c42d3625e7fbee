package dev.federation.agent.reconcile.reserve;

import static java.util.Objects.requireNonNull;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.cache.ObservedStandIn;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides the next step in handing the stand-ins' room over to the real pods, from what the watch shows.
 *
 * <p>Freed room goes to the pod that has waited longest, unless another pod is nominated for it. But the scheduler
 * clears the nomination of each pod that it fails to schedule, and it retries pods whenever any pod is deleted. So the
 * pods take turns: nominate one, delete its stand-in, and wait until it is bound.
 */
final class HandoverPlanner {
    /** How long a pod gets to be bound, before the next has its turn. */
    static final Duration TURN_TIMEOUT = Duration.ofSeconds(10);

    /** One write to the cluster. */
    sealed interface Step {}

    record Nominate(ObservedMetadata pod, String node) implements Step {}

    record Release(List<ObservedMetadata> standIns) implements Step {}

    record LiftGate(ObservedPod pod) implements Step {}

    private record Turn(String podUid, String standInUid, String node, Instant endsAt) {}

    private final Set<String> hadTheirTurn = new HashSet<>();
    private @Nullable Turn turn;
    private boolean mayNominate = true;

    /** Gives up all room, and leaves the pods to the scheduler. */
    static Optional<Step> abandon(List<ObservedStandIn> standIns, List<ObservedPod> pods) {
        return release(standIns).or(() -> liftGate(List.of(), pods));
    }

    /** Empty while there is nothing to do but wait: for the watch, or until {@link #turnEndsAt}. */
    Optional<Step> next(List<ObservedStandIn> standIns, List<ObservedPod> pods, Instant now) {
        if (turn != null && (waiting(pods, turn.podUid()).isEmpty() || !now.isBefore(turn.endsAt()))) {
            hadTheirTurn.add(turn.podUid());
            turn = null;
        }
        List<ObservedStandIn> holding =
                standIns.stream().filter(ObservedStandIn::holdsRoom).toList();
        if (turn == null) {
            // First delete the stand-ins that hold no room, since an unbound one would compete with the real pods.
            Optional<Step> tidying = release(standIns.stream()
                            .filter(standIn -> !standIn.holdsRoom())
                            .toList())
                    .or(() -> liftGate(holding, pods));
            if (tidying.isPresent()) {
                return tidying;
            }
            turn = nextTurn(holding, pods, now).orElse(null);
        }
        return turn == null
                ? release(surplus(holding, pods))
                : nextStepOfTurn(turn, waiting(pods, turn.podUid()).orElseThrow(), holding);
    }

    Optional<Instant> turnEndsAt() {
        return Optional.ofNullable(turn).map(Turn::endsAt);
    }

    /** Called if the cluster refuses nominations. The room is then just freed for each pod in turn. */
    void goOnWithoutNominating() {
        mayNominate = false;
    }

    private Optional<Step> nextStepOfTurn(Turn current, ObservedPod pod, List<ObservedStandIn> holding) {
        if (mayNominate && !current.node().equals(pod.nominatedNode())) {
            return Optional.of(new Nominate(pod.metadata(), current.node()));
        }
        List<ObservedStandIn> own = holding.stream()
                .filter(standIn -> standIn.metadata().uid().equals(current.standInUid()))
                .toList();
        return release(own).or(() -> liftGate(List.of(), List.of(pod)));
    }

    /**
     * A pod that is already nominated goes first, on the same node, because its turn began before the agent restarted.
     */
    private Optional<Turn> nextTurn(List<ObservedStandIn> holding, List<ObservedPod> pods, Instant now) {
        return pods.stream()
                .filter(pod -> !isSettled(pod) && (pod.unschedulable() || pod.awaitsHandover()))
                .sorted(Comparator.comparing((ObservedPod pod) -> pod.nominatedNode() == null)
                        .thenComparing(pod -> pod.metadata().name()))
                .flatMap(pod -> holding.stream()
                        .filter(standIn -> standIn.runnable().equals(pod.runnable()))
                        .min(Comparator.comparing(standIn -> !Objects.equals(standIn.node(), pod.nominatedNode())))
                        .map(standIn -> new Turn(
                                pod.metadata().uid(),
                                standIn.metadata().uid(),
                                requireNonNull(standIn.node()),
                                now.plus(TURN_TIMEOUT)))
                        .stream())
                .findFirst();
    }

    /** The stand-ins that are no longer needed, because their pods have found other room or cannot use any. */
    private List<ObservedStandIn> surplus(List<ObservedStandIn> holding, List<ObservedPod> pods) {
        Map<String, Long> settled = pods.stream()
                .filter(this::isSettled)
                .collect(Collectors.groupingBy(ObservedPod::runnable, Collectors.counting()));
        List<ObservedStandIn> surplus = new ArrayList<>();
        holding.stream()
                .collect(Collectors.groupingBy(ObservedStandIn::runnable))
                .forEach((runnable, own) -> {
                    long needed = own.get(0).peers() - settled.getOrDefault(runnable, 0L);
                    own.stream().skip(Math.max(0, needed)).forEach(surplus::add);
                });
        return surplus;
    }

    private boolean isSettled(ObservedPod pod) {
        return !waits(pod) || hadTheirTurn.contains(pod.metadata().uid());
    }

    private static boolean waits(ObservedPod pod) {
        return !pod.bound()
                && !pod.finished()
                && !pod.gated()
                && !pod.metadata().terminating();
    }

    private static Optional<ObservedPod> waiting(List<ObservedPod> pods, String uid) {
        return pods.stream()
                .filter(pod -> pod.metadata().uid().equals(uid) && waits(pod))
                .findFirst();
    }

    private static Optional<Step> release(List<ObservedStandIn> standIns) {
        List<ObservedMetadata> present = standIns.stream()
                .map(ObservedStandIn::metadata)
                .filter(metadata -> !metadata.terminating())
                .toList();
        return present.isEmpty() ? Optional.empty() : Optional.of(new Release(present));
    }

    /** The step that removes the gate of a pod whose stand-in is gone, if there is such a pod. */
    private static Optional<Step> liftGate(List<ObservedStandIn> holding, List<ObservedPod> pods) {
        return pods.stream()
                .filter(pod -> pod.awaitsHandover() && !pod.metadata().terminating())
                .filter(pod ->
                        holding.stream().noneMatch(standIn -> standIn.runnable().equals(pod.runnable())))
                .findFirst()
                .map(LiftGate::new);
    }
}
