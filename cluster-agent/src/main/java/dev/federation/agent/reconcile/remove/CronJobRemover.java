package dev.federation.agent.reconcile.remove;

import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.document.RetentionAnnotations;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.reconcile.shared.MemberCluster;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.agent.reconcile.shared.RefusedException;
import dev.federation.agent.reconcile.shared.RetryLaterException;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Handles a CronJob's Jobs when the CronJob, or a companion that they use, is to be removed. A run is a Job that the
 * schedule started.
 */
final class CronJobRemover {
    /** How long after a suspension the CronJob controller may still start a run, because it has not seen the change. */
    private static final Duration SUSPENSION_LAG = Duration.ofSeconds(1);

    private static final ResourceType JOB = ResourceType.of(RunnableKind.JOB);

    private final ReconcilePass pass;

    CronJobRemover(ReconcilePass pass) {
        this.pass = pass;
    }

    /** The runs that have not ended. */
    List<ObjectNode> active(ObjectNode cronJob) {
        return jobsOf(cronJob).stream().filter(CronJobRemover::isActiveRun).toList();
    }

    /** Returns once the CronJob may be deleted together with the Jobs that it still owns. */
    void prepareDeletion(ObjectNode cronJob, boolean letsRunsEnd) {
        ObjectRef ref = RunnableKind.CRON_JOB.named(ObservedMetadata.of(cronJob).name());
        if (letsRunsEnd) {
            suspend(ref, cronJob);
        }
        RetryLaterException.tryEach(jobsOf(cronJob), job -> {
            if (letsRunsEnd && isActiveRun(job)) {
                throw new RetryLaterException(ref + " is suspended, and its run Job "
                        + ObservedMetadata.of(job).name() + " has not ended");
            }
            if (isStartedByHand(job)) {
                disown(job, ObservedMetadata.of(cronJob).uid());
            }
        });
    }

    private void suspend(ObjectRef ref, ObjectNode cronJob) {
        if (!cronJob.at("/spec/suspend").booleanValue(false)) {
            ObjectNode patch = RetentionAnnotations.beginRemoval(cronJob);
            patch.putObject("spec").put("suspend", true);
            pass.patch(ResourceType.of(RunnableKind.CRON_JOB), ref, patch);
            pass.memory().suspendedAt.put(ref, pass.cluster().clock().instant());
        }
        Instant since = pass.memory().suspendedAt.get(ref);
        if (since != null && pass.cluster().clock().instant().isBefore(since.plus(SUSPENSION_LAG))) {
            throw new RetryLaterException(ref + " is being suspended");
        }
    }

    /**
     * Removes the owner reference, so that the garbage collector does not delete the Job with the CronJob. If the agent
     * may not patch Jobs, the Job is deleted with it.
     */
    private void disown(ObjectNode job, String cronJobUid) {
        try {
            pass.patch(
                    JOB,
                    RunnableKind.JOB.named(ObservedMetadata.of(job).name()),
                    MemberCluster.withoutOwners(
                            job, owner -> owner.path("uid").stringValue("").equals(cronJobUid)));
        } catch (RefusedException e) {
            if (!e.refusal().reason().equals("Forbidden")) {
                throw e;
            }
        }
    }

    /** Lists all Jobs in the namespace, because a CronJob's Jobs need not have our labels. */
    private List<ObjectNode> jobsOf(ObjectNode cronJob) {
        String uid = ObservedMetadata.of(cronJob).uid();
        return pass.kubeApi().list(new ListQuery(JOB, pass.namespace(), Map.of(), Map.of())).stream()
                .filter(job -> ObservedMetadata.of(job).controllerUid().equals(uid))
                .filter(job -> !ObservedMetadata.of(job).terminating())
                .toList();
    }

    private static boolean isActiveRun(JsonNode job) {
        return !isStartedByHand(job) && !ObservedController.isFinishedJob(job.path("status"));
    }

    /** Whether the Job was made by {@code kubectl create job --from}. */
    private static boolean isStartedByHand(JsonNode job) {
        return job.at("/metadata/annotations")
                .path("cronjob.kubernetes.io/instantiate")
                .stringValue("")
                .equals("manual");
    }
}
