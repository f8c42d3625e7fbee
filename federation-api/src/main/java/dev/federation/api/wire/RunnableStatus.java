package dev.federation.api.wire;

import dev.federation.api.facts.ObjectRef;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one runnable is doing.
 *
 * @param digest that of its {@link Delegation.Item}
 * @param wantedPods how many live pods it should have now; the server holds room for those that are not bound
 * @param reason why it failed or what it waits for, as in {@code BackoffLimitExceeded} or {@code Vanished}
 * @param exitCode of the container that decided the outcome
 * @param pods at most {@link #MAX_PODS}, those in trouble first
 * @param autoscaled whether an autoscaler in the member decides its replicas
 */
public record RunnableStatus(
        ObjectRef ref,
        String digest,
        State state,
        int wantedPods,
        int readyPods,
        @Nullable String reason,
        @Nullable String message,
        @Nullable Integer exitCode,
        List<PodStatus> pods,
        boolean autoscaled) {
    public static final int MAX_PODS = 100;

    /** For a runnable that no autoscaler is known to scale. */
    public RunnableStatus(
            ObjectRef ref,
            String digest,
            State state,
            int wantedPods,
            int readyPods,
            @Nullable String reason,
            @Nullable String message,
            @Nullable Integer exitCode,
            List<PodStatus> pods) {
        this(ref, digest, state, wantedPods, readyPods, reason, message, exitCode, pods, false);
    }

    public RunnableStatus withAutoscaled(boolean scaled) {
        return new RunnableStatus(ref, digest, state, wantedPods, readyPods, reason, message, exitCode, pods, scaled);
    }

    public RunnableStatus in(State next) {
        return new RunnableStatus(
                ref, digest, next, wantedPods, readyPods, reason, message, exitCode, pods, autoscaled);
    }

    public enum State {
        /** Not created yet. In every other state the object has been created. */
        ABSENT,
        /** None of its pods runs. */
        PENDING,
        RUNNING,
        /** A long-running runnable that is rolled out and available. A CronJob is available as soon as it exists. */
        AVAILABLE,
        SUCCEEDED,
        FAILED;

        /** Whether a pod of it runs or has run. */
        public boolean started() {
            return this != ABSENT && this != PENDING;
        }

        public boolean finished() {
            return this == SUCCEEDED || this == FAILED;
        }
    }
}
