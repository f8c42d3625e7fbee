package dev.federation.agent.status;

import static java.util.Objects.requireNonNullElse;

import dev.federation.agent.inventory.Cause;
import dev.federation.agent.inventory.PodTermination;
import dev.federation.agent.inventory.SeenPod;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.Report.Start;
import dev.federation.api.wire.RunnableStatus.State;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The part of a {@link Standing} that depends on the runnable's kind. */
record Verdict(
        State state,
        int wantedPods,
        Start start,
        @Nullable Cause cause,
        @Nullable Integer exitCode,
        boolean needsLiveRead) {
    static final Verdict SUCCEEDED = new Verdict(State.SUCCEEDED, 0, Start.BOUND, null, 0, false);

    static Verdict vanished(ObjectRef ref) {
        return failed(
                new Cause(PodTermination.VANISHED, ref + " was deleted from the cluster before it finished"), null);
    }

    /**
     * That a Job ran out of retries says least, so what ended its last pod comes first. A disrupted pod that exited
     * with 0 gives no exit code, which a script would take for success.
     */
    static Verdict failed(Cause cause, @Nullable SeenPod culprit) {
        Cause disruption = culprit == null || cause.reason().equals("DeadlineExceeded") ? null : culprit.disruption();
        SeenPod.Exit exit = culprit == null ? null : culprit.exit();
        if (culprit == null || exit == null) {
            return new Verdict(State.FAILED, 0, Start.BOUND, requireNonNullElse(disruption, cause), null, false);
        }
        Cause ending = cause;
        if (disruption != null) {
            ending = disruption;
        } else if (cause.reason().equals("BackoffLimitExceeded")) {
            Cause trouble = culprit.trouble();
            boolean telling =
                    trouble != null && culprit.failed() && !trouble.reason().equals("CrashLoopBackOff");
            ending = requireNonNullElse(telling ? trouble : null, new Cause(cause.reason(), ""));
        }
        String exited = exit.describe(culprit.metadata().name());
        String message = ending.message().isEmpty() || ending.message().equals(exited)
                ? exited
                : ending.message() + "; " + exited;
        return new Verdict(State.FAILED, 0, Start.BOUND, new Cause(ending.reason(), message), exit.code(), false);
    }

    /** Neither finished nor available. */
    static Verdict underway(Evidence evidence, int wantedPods, Start start, @Nullable Cause cause) {
        boolean once = evidence.kind().runsOnce();
        boolean runs = evidence.count(pod -> pod.phase().equals("Running") || (once && hasRun(pod))) > 0;
        return new Verdict(runs ? State.RUNNING : State.PENDING, wantedPods, start, cause, null, false);
    }

    /** A pod that its kubelet rejected, or whose init container failed, was never {@code Running}. */
    private static boolean hasRun(SeenPod pod) {
        return pod.phase().equals("Succeeded")
                || (pod.failed()
                        && (pod.trouble() == null || pod.disruption() != null)
                        && pod.containers().stream().anyMatch(container -> !container.init()));
    }

    /** Whether the scheduler has taken this many pods, and every other one that is waiting for it. */
    static Start start(Evidence evidence, int duePods) {
        int gated = evidence.countLive(SeenPod::gated);
        int taken = evidence.count(pod -> pod.bound() || pod.finished());
        if (evidence.countLive(pod -> !pod.bound() && !pod.gated()) > 0 || taken + gated < duePods) {
            return Start.WAITING;
        }
        return gated > 0 ? Start.HELD : Start.BOUND;
    }

    /** The trouble of the first live pod that has any, else why pods are missing or had to be replaced. */
    static @Nullable Cause waitingFor(Evidence evidence, int wantedPods, Predicate<SeenPod> current) {
        return evidence.pods().stream()
                .filter(current)
                .filter(pod -> !pod.finished() && !pod.metadata().terminating())
                .sorted(Comparator.comparing(pod -> pod.metadata().name()))
                .map(SeenPod::trouble)
                .filter(Objects::nonNull)
                .findFirst()
                .or(() -> replaced(evidence, wantedPods))
                .orElse(evidence.countLive(pod -> true) < wantedPods ? evidence.hindrance() : null);
    }

    private static Optional<Cause> replaced(Evidence evidence, int wantedPods) {
        if (evidence.hindrance() != null || evidence.countLive(SeenPod::ready) >= wantedPods) {
            return Optional.empty();
        }
        // A service's pods are deleted in every rollout, so only a Job's disruptions are worth naming.
        return evidence.pods().stream()
                .sorted(Comparator.comparing(SeenPod::endedAt).reversed())
                .flatMap(pod -> pod.disruption() != null
                                && pod.bound()
                                && evidence.kind().runsOnce()
                        ? Stream.of(pod.disruption())
                        : Stream.ofNullable(pod.failed() ? pod.trouble() : null)
                                .filter(cause -> cause.reason().equals(SeenPod.Exit.OUT_OF_MEMORY)))
                .findFirst();
    }
}
