package dev.federation.server.core.workload;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.server.core.scheduling.request.NamedObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the member last reported of an attempt. Pods and Jobs that have finished are shown as {@link Runs} has them.
 *
 * @param revision the one that the report was about; zero before the first report
 * @param start whether the pods are bound, for as long as that matters; null before a report on the present order
 * @param waitingFor what the attempt's reservation or removal waits for
 * @param lastSeen set while the cluster is unreachable, when the rest may be out of date
 */
public record ObservedStatus(
        int revision,
        boolean applied,
        Report.@Nullable Start start,
        Report.@Nullable Refusal refusal,
        List<RunnableStatus> runnables,
        @Nullable String waitingFor,
        @Nullable Instant lastSeen) {

    public static final ObservedStatus NOTHING = new ObservedStatus(0, false, null, null, List.of(), null, null);

    public static boolean isFinal(RunnableStatus status) {
        return runsOnce(status) && status.state().finished();
    }

    public Optional<RunnableStatus> of(String digest) {
        return runnables.stream().filter(one -> one.digest().equals(digest)).findFirst();
    }

    /** The status may be about an earlier revision of the runnable. */
    Optional<RunnableStatus> of(ObjectRef runnable) {
        return runnables.stream().filter(one -> one.ref().equals(runnable)).findFirst();
    }

    public boolean hasFinished(NamedObject runnable) {
        return of(runnable.digest()).filter(ObservedStatus::isFinal).isPresent();
    }

    public boolean wasCreated(String digest) {
        return of(digest).filter(status -> status.state() != State.ABSENT).isPresent();
    }

    /** Whether the member refuses the order for a reason that no retry will change. */
    public boolean isRefusedForGood() {
        return refusal != null && (refusal.everywhere() || refusal.reason().equals(Outcome.INVALID));
    }

    /** A runnable keeps its status if the report leaves it out, or calls a known Pod or Job absent. */
    public ObservedStatus updatedBy(Report.Progress report, Attempt attempt) {
        List<RunnableStatus> merged = new ArrayList<>();
        for (NamedObject runnable : attempt.spec().runnables()) {
            Optional<RunnableStatus> known = of(runnable.digest());
            report.runnables().stream()
                    .filter(status -> runnable.equals(new NamedObject(status.ref(), status.digest())))
                    .filter(status -> known.isEmpty() || !runsOnce(status) || status.state() != State.ABSENT)
                    .findFirst()
                    .or(() -> known)
                    .ifPresent(status -> merged.add(stillStarted(status)));
        }
        Report.Start bound = attempt.isProvisional() ? report.start() : start;
        return new ObservedStatus(
                report.revision(), report.applied(), bound, report.refusal(), merged, waitingFor, null);
    }

    /** A Job between two tries has no running pod, nor has a Deployment that is being recreated. Both have started. */
    private RunnableStatus stillStarted(RunnableStatus status) {
        boolean hadStarted =
                of(status.ref()).filter(known -> known.state().started()).isPresent();
        return hadStarted && status.state() == State.PENDING ? status.in(State.RUNNING) : status;
    }

    /** The attempt has a new order. What that drops is forgotten, and so is a Pod or Job that it replaces. */
    public ObservedStatus carriedInto(WorkloadSpec next) {
        List<RunnableStatus> kept = new ArrayList<>(runnables);
        kept.removeIf(status -> next.find(status.ref()).stream()
                .allMatch(object -> runsOnce(status) && !object.digest().equals(status.digest())));
        return new ObservedStatus(revision, false, null, null, List.copyOf(kept), waitingFor, lastSeen);
    }

    /** Adds the runnable's status, or replaces its earlier one. */
    public ObservedStatus with(RunnableStatus status) {
        List<RunnableStatus> next = new ArrayList<>(runnables);
        of(status.ref()).ifPresentOrElse(old -> next.set(next.indexOf(old), status), () -> next.add(status));
        return new ObservedStatus(revision, applied, start, refusal, next, waitingFor, lastSeen);
    }

    /** Counts the Pod or Job as created. The agent then follows it if it exists, and reports it as vanished if not. */
    public ObservedStatus assumingCreated(RunKey run) {
        RunnableStatus pending =
                new RunnableStatus(run.object(), run.digest(), State.PENDING, 0, 0, null, null, null, List.of());
        return wasCreated(run.digest()) ? this : with(pending);
    }

    /** A survey has found all the attempt's objects. */
    public ObservedStatus foundApplied() {
        return new ObservedStatus(revision, true, start, null, runnables, waitingFor, lastSeen);
    }

    /** The last report is too old to count as one. */
    public ObservedStatus outdated() {
        return new ObservedStatus(0, applied, start, refusal, runnables, waitingFor, lastSeen);
    }

    public ObservedStatus waitingFor(@Nullable String what) {
        return new ObservedStatus(revision, applied, start, refusal, runnables, what, lastSeen);
    }

    public ObservedStatus unseenSince(@Nullable Instant when) {
        return new ObservedStatus(revision, applied, start, refusal, runnables, waitingFor, when);
    }

    private static boolean runsOnce(RunnableStatus status) {
        return RunnableKind.of(status.ref()).filter(RunnableKind::runsOnce).isPresent();
    }
}
