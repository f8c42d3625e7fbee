package dev.federation.server.lifecycle;

import dev.federation.api.facts.PodSet;
import org.jspecify.annotations.Nullable;

/**
 * One try at running a workload in one cluster.
 *
 * @param probation null once it is there to stay
 */
public record Attempt(
        int number,
        String cluster,
        Order order,
        Sighting sighting,
        @Nullable Probation probation,
        boolean logsStored) {
    static Attempt next(Workload workload, Event.Placed placed, Order.Goal goal) {
        return new Attempt(
                workload.attempts() + 1,
                placed.cluster(),
                Order.first(goal, workload.revision(), placed.pinned()),
                new Sighting(0, false, null, workload.revision().inherited().finished(), null),
                null,
                false);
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

    Content content() {
        return order.revision().content();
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

    /** Whether the member has spoken of the revision that it was last ordered. */
    boolean reported() {
        return sighting.revision() == order.revision().number();
    }

    /** How many live pods the runnable should have now. */
    int wantedPods(PodSet pods) {
        // Until an update is made or refused, the member tells of the revision before it, which may be smaller.
        boolean updating = !pods.kind().runsOnce()
                && sighting.refusal() == null
                && order.updated().contains(pods.ref().id());
        return sighting.of(content().objectOf(pods))
                .map(status -> Sighting.isFinal(status) ? 0 : status.wantedPods())
                .map(reported -> updating ? Math.max(reported, pods.replicas()) : reported)
                .orElse(pods.replicas());
    }

    Attempt with(Order next) {
        return new Attempt(
                number,
                cluster,
                next,
                sighting,
                probation,
                logsStored && next.revision().number() == order.revision().number());
    }

    Attempt with(Sighting next) {
        return new Attempt(number, cluster, order, next, probation, logsStored);
    }

    Attempt on(@Nullable Probation next) {
        return new Attempt(number, cluster, order, sighting, next, logsStored);
    }

    Attempt withLogsStored() {
        return new Attempt(number, cluster, order, sighting, probation, true);
    }

    Attempt to(Order.Goal goal) {
        return with(order.to(goal));
    }
}
