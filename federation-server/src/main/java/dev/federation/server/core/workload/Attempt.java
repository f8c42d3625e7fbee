package dev.federation.server.core.workload;

import dev.federation.api.facts.PodSet;
import dev.federation.api.model.placement.Spread;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One try at running a workload in one cluster.
 *
 * @param probation null once it is there to stay
 * @param availableBy when the rollout halts, unless its services have become available
 * @param departure null unless it runs only until others have taken its place
 * @param deselected whether its cluster has lost the labels that selected it
 * @param removalWaitsFor what keeps it from being removed, in its member's words
 */
public record Attempt(
        int number,
        String cluster,
        Order order,
        ObservedStatus sighting,
        @Nullable StartDeadline probation,
        @Nullable Instant availableBy,
        @Nullable EvictionReason departure,
        boolean logsStored,
        boolean deselected,
        @Nullable String removalWaitsFor) {
    static Attempt of(int number, String cluster, Order order) {
        ObservedStatus nothingYet =
                new ObservedStatus(0, false, null, order.revision().inherited().finished(), null);
        return new Attempt(number, cluster, order, nothingYet, null, null, null, false, false, null);
    }

    static Attempt next(Workload workload, Event.Placed placed, Order.Goal goal) {
        Revision revision = workload.revision(placed.revision()).in(placed.cluster());
        return of(workload.lastAttempt() + 1, placed.cluster(), Order.first(goal, revision, placed.fitting()));
    }

    public Order.Goal goal() {
        return order.goal();
    }

    /** Whether its pods may run, or be about to. */
    public boolean stands() {
        return goal() == Order.Goal.RUN || goal() == Order.Goal.WITHDRAW;
    }

    /** Whether the ledger keeps room for its pods. */
    public boolean takesRoom() {
        return stands() || goal() == Order.Goal.HOLD || goal() == Order.Goal.RESERVE;
    }

    /** Whether it won a race, and is not known to have made anything of its reservation yet. */
    public boolean reliesOnReservation() {
        return content().placement().candidates() > 0
                && order.revisedAt() == 0
                && sighting.created().size()
                        == order.revision().inherited().finished().size();
    }

    public WorkloadSpec content() {
        return order.revision().content();
    }

    boolean isAt(Revision revision) {
        return order.revision().number() == revision.number();
    }

    boolean isSeen() {
        return sighting.lastSeen() == null;
    }

    /** Whether it has only Pods and Jobs, and all have finished. */
    boolean isOver() {
        return content().finishes() && content().runOnce().stream().allMatch(sighting::hasFinished);
    }

    /** Whether one of its runnables was seen to run or to end. What it inherited ran in another attempt. */
    boolean hasStarted() {
        return sighting.runnables().stream()
                .filter(status -> !order.revision().inherited().hasRun(status.ref()))
                .anyMatch(status -> status.state().started());
    }

    /** A bundle with no runnable runs once its objects are there. */
    boolean runs() {
        return content().podSets().isEmpty() ? sighting.applied() : hasStarted();
    }

    /** Whether the member has spoken of the revision that it was last ordered. */
    boolean reported() {
        return sighting.revision() == order.revision().number();
    }

    /** Whether all that it was last ordered is known to be there now. */
    boolean isApplied() {
        return goal() == Order.Goal.RUN && isSeen() && reported() && sighting.applied();
    }

    /** Whether it is applied, and every service of it is rolled out and available. */
    boolean isAvailable() {
        return isApplied()
                && content().podSets().stream()
                        .allMatch(pods -> pods.finishes() || isIn(pods, RunnableStatus.State.AVAILABLE));
    }

    /** Whether its Jobs and finishing Pods have succeeded as well. */
    boolean isDone() {
        return isAvailable()
                && content().podSets().stream()
                        .allMatch(pods -> !pods.finishes() || isIn(pods, RunnableStatus.State.SUCCEEDED));
    }

    /** The same by its last report, even if its cluster has gone out of sight since. */
    boolean wasDone() {
        return with(sighting.unseenSince(null)).isDone();
    }

    /** How many live pods the runnable should have now. */
    int wantedPods(PodSet pods) {
        // Until an update is made, the member tells of the revision before it, which may be smaller. Only an invalid
        // one is sure never to be made.
        Report.Refusal refusal = sighting.refusal();
        boolean updating = !pods.kind().runsOnce()
                && (refusal == null || !RollingOut.isHopeless(refusal))
                && order.updated().contains(pods.ref().id());
        return sighting.of(content().objectOf(pods))
                .map(status -> ObservedStatus.isFinal(status) ? 0 : status.wantedPods())
                .map(reported -> updating ? Math.max(reported, pods.replicas()) : reported)
                .orElse(pods.replicas());
    }

    /** By its last report, which may be of an earlier revision or share. */
    int readyPods(PodSet pods) {
        return sighting.runnables().stream()
                .filter(status -> status.ref().equals(pods.ref()))
                .mapToInt(RunnableStatus::readyPods)
                .sum();
    }

    Attempt with(Order next) {
        boolean stored = logsStored && isAt(next.revision());
        return new Attempt(
                number,
                cluster,
                next,
                sighting,
                probation,
                availableBy,
                departure,
                stored,
                deselected && isAt(next.revision()),
                next.goal() == goal() ? removalWaitsFor : null);
    }

    Attempt with(ObservedStatus next) {
        return new Attempt(
                number,
                cluster,
                order,
                next,
                probation,
                availableBy,
                departure,
                logsStored,
                deselected,
                removalWaitsFor);
    }

    Attempt on(@Nullable StartDeadline next) {
        return new Attempt(
                number,
                cluster,
                order,
                sighting,
                next,
                availableBy,
                departure,
                logsStored,
                deselected,
                removalWaitsFor);
    }

    Attempt dueBy(@Nullable Instant deadline) {
        return new Attempt(
                number,
                cluster,
                order,
                sighting,
                probation,
                deadline,
                departure,
                logsStored,
                deselected,
                removalWaitsFor);
    }

    Attempt departing(@Nullable EvictionReason why) {
        return new Attempt(
                number, cluster, order, sighting, probation, null, why, logsStored, deselected, removalWaitsFor);
    }

    Attempt withLogsStored() {
        return new Attempt(
                number, cluster, order, sighting, probation, availableBy, departure, true, deselected, removalWaitsFor);
    }

    Attempt selectedBy(Map<String, String> labels) {
        boolean lost = content().placement().replicas() != Spread.TOGETHER
                && !content().placement().clusterSelector().matches(labels);
        return new Attempt(
                number, cluster, order, sighting, probation, availableBy, departure, logsStored, lost, removalWaitsFor);
    }

    Attempt removing(String waitingFor) {
        return new Attempt(
                number,
                cluster,
                order,
                sighting,
                probation,
                availableBy,
                departure,
                logsStored,
                deselected,
                waitingFor);
    }

    /** Whether nothing of it is known to have been created. */
    boolean isUntouched() {
        return probation != null
                && !sighting.applied()
                && sighting.runnables().stream().allMatch(status -> status.state() == RunnableStatus.State.ABSENT);
    }

    /** By runnable id, the replicas of those that an autoscaler decides, whether the bundle or the member has it. */
    Map<String, Integer> autoscaled(WorkloadSpec next) {
        return content().podSets().stream()
                .filter(pods -> next.autoscaled().contains(pods.ref().id())
                        || sighting.runnables().stream()
                                .anyMatch(status ->
                                        status.autoscaled() && status.ref().equals(pods.ref())))
                .collect(Collectors.toMap(pods -> pods.ref().id(), this::autoscaledPods));
    }

    /** Its last report holds the autoscaler's count even while an update is on its way. */
    private int autoscaledPods(PodSet pods) {
        return sighting.runnables().stream()
                .filter(status -> status.autoscaled() && status.ref().equals(pods.ref()))
                .findFirst()
                .map(RunnableStatus::wantedPods)
                .orElseGet(() -> wantedPods(pods));
    }

    Attempt to(Order.Goal goal) {
        return with(order.to(goal));
    }

    private boolean isIn(PodSet pods, RunnableStatus.State state) {
        return sighting.of(content().objectOf(pods))
                .filter(status -> status.state() == state)
                .isPresent();
    }
}
