package dev.federation.agent.status;

import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.cache.StatusCause;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of one runnable.
 *
 * @param controller null for a bare Pod, or while the watch does not show the controller
 * @param pods the pods that the watch shows, and the last states of deleted pods that show how they ended
 * @param podsConfirmed whether the pods were read live after the Job had finished
 * @param blocker why the object or its pods are not being created, if a failed pass or an event says so
 * @param outdated whether the controller has been patched or recreated since the watch showed it
 * @param stalled whether a Deployment has passed its progress deadline under this document
 * @param runs for a CronJob, its Jobs
 */
public record StatusInputs(
        Delegation.Item item,
        RunnableKind kind,
        Existence existence,
        @Nullable ObservedController controller,
        List<ObservedPod> pods,
        boolean podsConfirmed,
        @Nullable StatusCause blocker,
        boolean outdated,
        boolean stalled,
        CronJobRuns runs) {
    /** Whether the item's present document was created. The watch may not show that yet. */
    public enum Existence {
        NOT_CREATED,
        CREATED,
        /** A service that a live read did not find, and that is to be put back. */
        MISSING,
        /** A Pod or Job that was created once, and that a live read did not find. */
        VANISHED
    }

    int count(Predicate<ObservedPod> which) {
        return (int) pods.stream().filter(which).count();
    }

    /** Counts only pods that have neither finished nor been deleted. */
    int countLive(Predicate<ObservedPod> which) {
        return count(pod -> !pod.finished() && !pod.metadata().terminating() && which.test(pod));
    }
}
