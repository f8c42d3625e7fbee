package dev.federation.server.core.workload;

import dev.federation.api.facts.PodSet;
import dev.federation.api.model.placement.Placement;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.request.NamedObject;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One try at running a workload in one cluster.
 *
 * @param availableBy when the rollout halts, unless the attempt's services have become available
 * @param logsStored whether the logs of its finished Pods and Jobs no longer depend on the cluster
 * @param deselected whether the cluster has lost the labels that selected it
 */
public record Attempt(
        int number,
        String cluster,
        AttemptPhase phase,
        Order order,
        ObservedStatus observed,
        @Nullable Instant availableBy,
        boolean logsStored,
        boolean deselected) {

    /** A new attempt, of which its member has reported nothing. */
    public static Attempt of(int number, String cluster, AttemptPhase phase, Order order) {
        return new Attempt(number, cluster, phase, order, ObservedStatus.NOTHING, null, false, false);
    }

    public Order.Goal goal() {
        return phase.goal();
    }

    public @Nullable EvictionReason eviction() {
        return phase.eviction();
    }

    /** The bundle as this cluster gets it. */
    public WorkloadSpec spec() {
        return order.spec();
    }

    public ClusterOverrides overrides() {
        return order.fitting().overrides();
    }

    public Duration scaleUp() {
        return order.fitting().scaleUp();
    }

    /** Whether it has been given another revision or share since its first order. */
    public boolean wasRevised() {
        return order.update().revisedAt() != 0;
    }

    public boolean isAt(Revision revision) {
        return order.revision() == revision.number();
    }

    public Placement placement() {
        return spec().placement();
    }

    public SpreadPolicy policy() {
        return spec().policy();
    }

    public boolean finishes() {
        return spec().finishes();
    }

    public boolean isEvicted() {
        return eviction() != null;
    }

    /** Whether its cluster is ordered to run it: it is starting, running or being evicted. */
    public boolean isActive() {
        return goal() == Order.Goal.RUN;
    }

    public boolean isHeld() {
        return phase instanceof AttemptPhase.Held;
    }

    public boolean isCandidate() {
        return phase instanceof AttemptPhase.Reserving;
    }

    public boolean isGone() {
        return phase instanceof AttemptPhase.Gone;
    }

    /** Whether its pods may be running, or be about to. */
    public boolean mayRun() {
        return isActive() || goal() == Order.Goal.WITHDRAW;
    }

    /** Whether it only keeps room, for a permit or as a candidate. */
    public boolean isTentative() {
        return isHeld() || isCandidate();
    }

    /** Whether the ledger keeps room for its pods. */
    public boolean takesRoom() {
        return mayRun() || isTentative();
    }

    /** Whether the workload goes on without waiting for its removal. */
    public boolean isAbandoned() {
        return phase instanceof AttemptPhase.Abandoned || phase instanceof AttemptPhase.Releasing;
    }

    public boolean isPlaced() {
        return !isTentative() && !isAbandoned();
    }

    /** Whether it is placed, and not yet gone. */
    public boolean isPresent() {
        return isPlaced() && !isGone();
    }

    /** Whether it is placed, and is not being evicted. */
    public boolean stays() {
        return isPlaced() && !isEvicted();
    }

    /** Why it is being withdrawn or moved away, so that the workload can try another cluster; otherwise null. */
    public @Nullable String withdrawnBecause() {
        if (phase instanceof AttemptPhase.Withdrawing withdrawing) {
            return withdrawing.why();
        }
        return phase instanceof AttemptPhase.Removing removing ? removing.why() : null;
    }

    /** Whether it has yet to start, or is being taken back. */
    public boolean isProvisional() {
        return phase.withEviction(null) instanceof AttemptPhase.Starting || withdrawnBecause() != null;
    }

    /** Whether its member refuses its order for good. A new attempt that is refused is withdrawn instead. */
    public boolean isInvalidUpdate() {
        return !isProvisional() && observed.isRefusedForGood();
    }

    /** The objects that may be in the cluster, or whose names are kept for the attempt there. */
    public List<NamedObject> objects() {
        return isGone() || goal() == Order.Goal.RELEASE ? List.of() : order.objects();
    }

    /** Whether a cluster that was sent the other's order must be sent this one's. */
    public boolean orderDiffersFrom(Attempt other) {
        return goal() != other.goal() || order.differsFrom(other.order);
    }

    /** What keeps it from being removed, in its member's words. */
    public @Nullable String removalWaitsFor() {
        return isTentative() ? null : observed.waitingFor();
    }

    /** False while its cluster is unreachable. */
    public boolean isSeen() {
        return observed.lastSeen() == null;
    }

    /** Whether the member has reported on the revision that it was last ordered. */
    public boolean reported() {
        return observed.revision() == order.revision();
    }

    /** Whether it has only Pods and Jobs, and all have finished. */
    public boolean hasFinished() {
        return spec().finishes() && spec().runOnce().stream().allMatch(observed::hasFinished);
    }

    /** Whether something of it is left in the cluster that has not come to an end. */
    boolean runsOn() {
        return isPresent() && (!spec().finishes() || (mayRun() && !hasFinished()));
    }

    /** Whether one of its runnables was seen to run or to end. A skipped one ran in another attempt. */
    public boolean hasStarted() {
        return observed.runnables().stream().anyMatch(status -> status.state().started() && !order.skips(status.ref()));
    }

    /** A bundle with no runnable counts as running once its objects exist. */
    public boolean runs() {
        return spec().podSets().isEmpty() ? observed.applied() : hasStarted();
    }

    /** Whether everything that it was last ordered is known to exist now. */
    public boolean isApplied() {
        return isActive() && isSeen() && reported() && observed.applied();
    }

    /** Whether it is applied, and each of its services is rolled out and available. */
    public boolean isAvailable() {
        return isApplied()
                && spec().podSets().stream().allMatch(pods -> pods.finishes() || isIn(pods, State.AVAILABLE));
    }

    /** Whether it is available, and its Jobs and finishing Pods have succeeded too. */
    public boolean isDone() {
        return isAvailable()
                && spec().podSets().stream().allMatch(pods -> !pods.finishes() || isIn(pods, State.SUCCEEDED));
    }

    /** Whether it was done at its last report, even if its cluster has become unreachable since. */
    public boolean wasDone() {
        return with(observed.unseenSince(null)).isDone();
    }

    public Optional<RunnableStatus> statusOf(PodSet pods) {
        return observed.of(spec().objectOf(pods).digest());
    }

    /** How many live pods the pod set should have now. */
    public int wantedPods(PodSet pods) {
        RunnableStatus status = statusOf(pods).orElse(null);
        if (status == null || !pods.coversObject()) {
            // A status counts the pods of all its runnable's pod sets together.
            return status != null && ObservedStatus.isFinal(status) ? 0 : pods.replicas();
        }
        // Until the member has made an update or undone an edit, it reports the count from before, which may be
        // smaller. Only an invalid update is sure never to be made.
        boolean changes =
                order.update().changed().contains(pods.ref().id()) || !(observed.applied() || status.autoscaled());
        boolean updating = changes && !pods.kind().runsOnce() && !observed.isRefusedForGood();
        return ObservedStatus.isFinal(status) ? 0 : Math.max(status.wantedPods(), updating ? pods.replicas() : 0);
    }

    /** Those of the whole runnable, by its last report, which may be about an earlier revision or share. */
    public int readyPods(PodSet pods) {
        return observed.of(pods.ref()).map(RunnableStatus::readyPods).orElse(0);
    }

    /** By pod set id, the replicas that an autoscaler has set, or that one in the next bundle will take over. */
    public Map<String, Integer> autoscaled(WorkloadSpec next) {
        Map<String, Integer> replicas = new HashMap<>();
        for (PodSet pods : spec().podSets()) {
            Optional<RunnableStatus> scaled =
                    observed.of(pods.ref()).filter(status -> status.autoscaled() && pods.coversObject());
            if (scaled.isPresent() || next.autoscaled().contains(pods.id())) {
                replicas.put(pods.id(), scaled.map(RunnableStatus::wantedPods).orElse(wantedPods(pods)));
            }
        }
        return replicas;
    }

    /** The first runnable that says what it waits for. The failed run of an available CronJob comes after any other. */
    public Optional<RunnableStatus> trouble() {
        return observed.runnables().stream()
                .filter(status -> reported() && status.reason() != null && !ObservedStatus.isFinal(status))
                .min(Comparator.comparing(status -> status.state() == State.AVAILABLE));
    }

    /** What it waits for, in its member's words, after this separator. Empty if the member has named nothing. */
    public String problem(String separator) {
        Report.Refusal refusal = observed.refusal();
        String message = refusal != null
                ? refusal.message()
                : trouble().map(RunnableStatus::message).orElse(null);
        return message == null ? "" : separator + message;
    }

    /** Only {@code WorkloadUpdate} calls this, once it has looked the change up in the table of transitions. */
    public Attempt in(AttemptPhase next) {
        ObservedStatus status = next.goal() == goal() ? observed : observed.waitingFor(null);
        return new Attempt(number, cluster, next, order, status, availableBy, logsStored, deselected);
    }

    public Attempt with(Order next) {
        boolean same = next.revision() == order.revision();
        return new Attempt(number, cluster, phase, next, observed, availableBy, same && logsStored, same && deselected);
    }

    public Attempt with(ObservedStatus next) {
        return new Attempt(number, cluster, phase, order, next, availableBy, logsStored, deselected);
    }

    public Attempt availableBy(@Nullable Instant deadline) {
        return new Attempt(number, cluster, phase, order, observed, deadline, logsStored, deselected);
    }

    public Attempt withLogsStored() {
        return new Attempt(number, cluster, phase, order, observed, availableBy, true, deselected);
    }

    public Attempt withClusterLabels(Map<String, String> labels) {
        boolean lost = !spec().policy().usesOneCluster()
                && !spec().placement().clusterSelector().matches(labels);
        return new Attempt(number, cluster, phase, order, observed, availableBy, logsStored, lost);
    }

    public boolean isIn(PodSet pods, State state) {
        return statusOf(pods).filter(status -> status.state() == state).isPresent();
    }
}
