package dev.federation.server.lifecycle;

import dev.federation.api.facts.PodSet;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One try at running a workload in one cluster.
 *
 * @param probation null once it is there to stay
 * @param availableBy when the rollout halts, unless its services have become available
 * @param departure null unless it runs only until others have taken its place
 */
public record Attempt(
        int number,
        String cluster,
        Order order,
        Sighting sighting,
        @Nullable Probation probation,
        @Nullable Instant availableBy,
        @Nullable Departure departure,
        boolean logsStored) {
    static Attempt of(int number, String cluster, Order order) {
        Sighting nothingYet =
                new Sighting(0, false, null, order.revision().inherited().finished(), null);
        return new Attempt(number, cluster, order, nothingYet, null, null, null, false);
    }

    static Attempt next(Workload workload, Event.Placed placed, Order.Goal goal) {
        Revision revision = workload.revision(placed.revision());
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

    public Content content() {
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
                .map(status -> Sighting.isFinal(status) ? 0 : status.wantedPods())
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
        return new Attempt(number, cluster, next, sighting, probation, availableBy, departure, stored);
    }

    Attempt with(Sighting next) {
        return new Attempt(number, cluster, order, next, probation, availableBy, departure, logsStored);
    }

    Attempt on(@Nullable Probation next) {
        return new Attempt(number, cluster, order, sighting, next, availableBy, departure, logsStored);
    }

    Attempt dueBy(@Nullable Instant deadline) {
        return new Attempt(number, cluster, order, sighting, probation, deadline, departure, logsStored);
    }

    Attempt departing(@Nullable Departure why) {
        return new Attempt(number, cluster, order, sighting, probation, null, why, logsStored);
    }

    Attempt withLogsStored() {
        return new Attempt(number, cluster, order, sighting, probation, availableBy, departure, true);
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
