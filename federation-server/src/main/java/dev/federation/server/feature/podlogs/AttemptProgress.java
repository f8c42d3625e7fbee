package dev.federation.server.feature.podlogs;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.workload.Attempt;
import java.util.List;

/** How far an attempt's pods are, as far as logs go. */
final class AttemptProgress {
    private AttemptProgress() {}

    /** Whether a pod runs or has run. */
    static boolean hasRun(Attempt attempt) {
        return attempt.sighting().runnables().stream()
                .anyMatch(status -> status.state().started());
    }

    /** Init containers run while their pod is still pending. */
    static boolean mayHaveLog(Attempt attempt) {
        return hasRun(attempt)
                || attempt.sighting().runnables().stream()
                        .flatMap(status -> status.pods().stream())
                        .anyMatch(pod -> pod.node() != null);
    }

    /** The ids of its Pods and Jobs that run or have run. What it inherited ran in another attempt. */
    static List<String> ranOnce(Attempt attempt) {
        List<RunnableStatus> inherited = attempt.order().revision().inherited().finished();
        return attempt.sighting().runnables().stream()
                .filter(status -> status.state().started() && !inherited.contains(status))
                .map(RunnableStatus::ref)
                .filter(ref ->
                        RunnableKind.of(ref).filter(RunnableKind::runsOnce).isPresent())
                .map(ObjectRef::id)
                .toList();
    }

    /** Whether it has a Pod, Job or CronJob whose pods end by themselves, and whose log is to outlive them. */
    static boolean hasWorkThatEnds(Attempt attempt) {
        return hasCronJob(attempt) || attempt.content().podSets().stream().anyMatch(PodSet::finishes);
    }

    /** Whether it has work that ends, and itself never does. */
    static boolean hasCronJob(Attempt attempt) {
        return attempt.content().podSets().stream().anyMatch(pods -> pods.kind() == RunnableKind.CRON_JOB);
    }
}
