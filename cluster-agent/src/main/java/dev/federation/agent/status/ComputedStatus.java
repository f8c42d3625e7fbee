package dev.federation.agent.status;

import static java.util.Objects.requireNonNullElse;

import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.cache.PodTermination;
import dev.federation.agent.cache.StatusCause;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.Report.Start;
import dev.federation.api.wire.RunnableStatus.State;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The part of a {@link RunnableProgress} that depends on the runnable's kind. */
record ComputedStatus(
        State state,
        int wantedPods,
        Start start,
        @Nullable StatusCause cause,
        @Nullable Integer exitCode,
        boolean needsLiveRead) {
    static final ComputedStatus SUCCEEDED = new ComputedStatus(State.SUCCEEDED, 0, Start.BOUND, null, 0, false);

    static ComputedStatus vanished(ObjectRef ref) {
        return failed(
                new StatusCause(PodTermination.VANISHED, ref + " was deleted from the cluster before it finished"),
                null);
    }

    /**
     * Prefers what ended the last pod to the Job's own reason, since "out of retries" explains little. A disrupted pod
     * that exited with 0 gets no exit code, because a script would take that for success.
     */
    static ComputedStatus failed(StatusCause cause, @Nullable ObservedPod culprit) {
        StatusCause disruption =
                culprit == null || cause.reason().equals("DeadlineExceeded") ? null : culprit.disruption();
        ObservedPod.Exit exit = culprit == null ? null : culprit.exit();
        if (culprit == null || exit == null) {
            return new ComputedStatus(State.FAILED, 0, Start.BOUND, requireNonNullElse(disruption, cause), null, false);
        }
        StatusCause ending = cause;
        if (disruption != null) {
            ending = disruption;
        } else if (cause.reason().equals("BackoffLimitExceeded")) {
            StatusCause problem = culprit.problem();
            boolean telling =
                    problem != null && culprit.failed() && !problem.reason().equals("CrashLoopBackOff");
            ending = requireNonNullElse(telling ? problem : null, new StatusCause(cause.reason(), ""));
        }
        String exited = exit.describe(culprit.metadata().name());
        String message = ending.message().isEmpty() || ending.message().equals(exited)
                ? exited
                : ending.message() + "; " + exited;
        return new ComputedStatus(
                State.FAILED, 0, Start.BOUND, new StatusCause(ending.reason(), message), exit.code(), false);
    }

    /** The status of a runnable that is neither finished nor available. */
    static ComputedStatus underway(StatusInputs inputs, int wantedPods, Start start, @Nullable StatusCause cause) {
        boolean once = inputs.kind().runsOnce();
        boolean runs = inputs.count(pod -> pod.phase().equals("Running") || (once && hasRun(pod))) > 0;
        return new ComputedStatus(runs ? State.RUNNING : State.PENDING, wantedPods, start, cause, null, false);
    }

    /** A pod that its kubelet rejected, or whose init container failed, was never {@code Running}. */
    private static boolean hasRun(ObservedPod pod) {
        return pod.phase().equals("Succeeded")
                || (pod.failed()
                        && (pod.problem() == null || pod.disruption() != null)
                        && pod.containers().stream().anyMatch(container -> !container.init()));
    }

    /** Whether the scheduler has bound {@code duePods} pods, and no other pod is waiting for it. */
    static Start start(StatusInputs inputs, int duePods) {
        int gated = inputs.countLive(ObservedPod::gated);
        int taken = inputs.count(pod -> pod.bound() || pod.finished());
        if (inputs.countLive(pod -> !pod.bound() && !pod.gated()) > 0 || taken + gated < duePods) {
            return Start.WAITING;
        }
        return gated > 0 ? Start.HELD : Start.BOUND;
    }

    /** The problem of the first live pod that has one, or else why pods are missing or had to be replaced. */
    static @Nullable StatusCause waitingFor(StatusInputs inputs, int wantedPods, Predicate<ObservedPod> current) {
        return inputs.pods().stream()
                .filter(current)
                .filter(pod -> !pod.finished() && !pod.metadata().terminating())
                .sorted(Comparator.comparing(pod -> pod.metadata().name()))
                .map(ObservedPod::problem)
                .filter(Objects::nonNull)
                .findFirst()
                .or(() -> replaced(inputs, wantedPods))
                .orElse(inputs.countLive(pod -> true) < wantedPods ? inputs.blocker() : null);
    }

    private static Optional<StatusCause> replaced(StatusInputs inputs, int wantedPods) {
        if (inputs.blocker() != null || inputs.countLive(ObservedPod::ready) >= wantedPods) {
            return Optional.empty();
        }
        // A service's pods are deleted in every rollout, so only a Job's disruptions are worth naming.
        return inputs.pods().stream()
                .sorted(Comparator.comparing(ObservedPod::endedAt).reversed())
                .flatMap(pod ->
                        pod.disruption() != null && pod.bound() && inputs.kind().runsOnce()
                                ? Stream.of(pod.disruption())
                                : Stream.ofNullable(pod.failed() ? pod.problem() : null)
                                        .filter(cause -> cause.reason().equals(ObservedPod.Exit.OUT_OF_MEMORY)))
                .findFirst();
    }
}
