package dev.federation.agent.reconcile.observe;

import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.cache.ObservedObject;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.status.CronJobRuns;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.RunnableStatus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** The last states of those deleted pods and Jobs that show how an attempt's Pods and Jobs ended. */
final class DeletedObjects {
    /** The oldest first. */
    private final List<ObservedPod> pods = new ArrayList<>();

    /** The newest deleted Job of each CronJob, by the CronJob's UID. */
    private final Map<String, ObservedController> runs = new HashMap<>();

    void add(ObservedObject object) {
        if (object instanceof ObservedPod pod && (pod.runsOnce() || pod.isOf(RunnableKind.CRON_JOB))) {
            add(pod);
        } else if (object instanceof ObservedController job
                && job.kind() == RunnableKind.JOB
                && !job.metadata().controllerUid().isEmpty()) {
            runs.merge(job.metadata().controllerUid(), job, BinaryOperator.maxBy(CronJobRuns.OLDEST_FIRST));
        } else {
            runs.remove(object.metadata().uid());
        }
    }

    /** Forgets the bare Pods whose digests are not in this set. */
    void keepOnly(Set<String> digests) {
        pods.removeIf(pod ->
                pod.isOf(RunnableKind.POD) && !digests.contains(pod.metadata().digest()));
    }

    Stream<ObservedPod> podsOf(String runnable) {
        return pods.stream().filter(pod -> pod.runnable().equals(runnable));
    }

    List<ObservedController> runsOf(ObservedController cronJob) {
        return Stream.ofNullable(runs.get(cronJob.metadata().uid())).toList();
    }

    private void add(ObservedPod pod) {
        boolean cutShort = pod.bound() && pod.disruption() != null;
        if (pod.finished() || cutShort || (pod.exit() != null && !pod.isOf(RunnableKind.POD))) {
            pods.add(pod.gone());
        }
        if (pods.size() > RunnableStatus.MAX_PODS) {
            // A disrupted pod is dropped last, since it may be the only sign that its Job did not really succeed.
            pods.remove(pods.stream()
                    .filter(old -> old.disruption() == null || !old.runsOnce())
                    .findFirst()
                    .orElse(pods.get(0)));
        }
    }
}
