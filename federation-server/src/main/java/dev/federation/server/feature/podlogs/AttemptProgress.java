package dev.federation.server.feature.podlogs;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.workload.Attempt;
import java.util.List;

/** Tells from an attempt's status whether its pods may have logs, and whether those logs will end. */
final class AttemptProgress {
    private AttemptProgress() {}

    /** Whether a pod runs or has run. */
    static boolean hasRun(Attempt attempt) {
        return attempt.observed().runnables().stream()
                .anyMatch(status -> status.state().started());
    }

    /** A pod that is bound but still Pending may have a log, from its init containers. */
    static boolean mayHaveLog(Attempt attempt) {
        return hasRun(attempt)
                || attempt.observed().runnables().stream()
                        .flatMap(status -> status.pods().stream())
                        .anyMatch(pod -> pod.node() != null);
    }

    /**
     * The ids of the Pods and Jobs that have started in this attempt, without those that finished in an earlier one.
     */
    static List<String> ranOnce(Attempt attempt) {
        return attempt.observed().runnables().stream()
                .filter(status -> status.state().started() && !attempt.order().skips(status.ref()))
                .map(RunnableStatus::ref)
                .filter(ref ->
                        RunnableKind.of(ref).filter(RunnableKind::runsOnce).isPresent())
                .map(ObjectRef::id)
                .toList();
    }

    /** Whether the attempt has a Pod, Job or CronJob. Their pods end by themselves, and the log must outlive them. */
    static boolean hasWorkThatEnds(Attempt attempt) {
        return hasCronJob(attempt) || attempt.spec().podSets().stream().anyMatch(PodSet::finishes);
    }

    /** A CronJob's pods end, but the CronJob itself never does. */
    static boolean hasCronJob(Attempt attempt) {
        return attempt.spec().podSets().stream().anyMatch(pods -> pods.kind() == RunnableKind.CRON_JOB);
    }
}
