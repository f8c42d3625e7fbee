package dev.federation.agent.delegation;

import dev.federation.agent.document.Retention;
import dev.federation.agent.inventory.Metadata;
import dev.federation.agent.inventory.SeenController;
import dev.federation.agent.member.Query;
import dev.federation.agent.member.ResourceType;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Looks after the Jobs of a CronJob when it, or what they use, is to go. A run is a Job that its schedule started. */
final class CronJobRemoval {
    /** How long its controller may still start a run after a suspension that it has yet to see. */
    private static final Duration SUSPENSION_LAG = Duration.ofSeconds(1);

    private static final ResourceType JOB = ResourceType.of(RunnableKind.JOB);

    private final Pass pass;

    CronJobRemoval(Pass pass) {
        this.pass = pass;
    }

    /** The runs that have not ended. */
    List<ObjectNode> active(ObjectNode cronJob) {
        return jobsOf(cronJob).stream().filter(CronJobRemoval::isActiveRun).toList();
    }

    /** Returns once the CronJob may be deleted, with the Jobs that it owns by then. */
    void prepareDeletion(ObjectNode cronJob, boolean letsRunsEnd) {
        ObjectRef ref = RunnableKind.CRON_JOB.named(Metadata.of(cronJob).name());
        if (letsRunsEnd) {
            suspend(ref, cronJob);
        }
        NotYet.tryEach(jobsOf(cronJob), job -> {
            if (letsRunsEnd && isActiveRun(job)) {
                throw new NotYet(ref + " is suspended, and its run Job "
                        + Metadata.of(job).name() + " has not ended");
            }
            if (isStartedByHand(job)) {
                disown(job, Metadata.of(cronJob).uid());
            }
        });
    }

    private void suspend(ObjectRef ref, ObjectNode cronJob) {
        if (!cronJob.at("/spec/suspend").booleanValue(false)) {
            ObjectNode patch = Retention.beginRemoval(cronJob);
            patch.putObject("spec").put("suspend", true);
            pass.patch(ResourceType.of(RunnableKind.CRON_JOB), ref, patch);
            pass.history().suspendedAt.put(ref, pass.site().clock().instant());
        }
        Instant since = pass.history().suspendedAt.get(ref);
        if (since != null && pass.site().clock().instant().isBefore(since.plus(SUSPENSION_LAG))) {
            throw new NotYet(ref + " is being suspended");
        }
    }

    /** The garbage collector would take it along with the CronJob. Without the right to prevent that, it does. */
    private void disown(ObjectNode job, String cronJobUid) {
        try {
            pass.patch(
                    JOB,
                    RunnableKind.JOB.named(Metadata.of(job).name()),
                    Site.withoutOwners(
                            job, owner -> owner.path("uid").stringValue("").equals(cronJobUid)));
        } catch (Refused e) {
            if (!e.refusal().reason().equals("Forbidden")) {
                throw e;
            }
        }
    }

    /** They need not have our labels. */
    private List<ObjectNode> jobsOf(ObjectNode cronJob) {
        String uid = Metadata.of(cronJob).uid();
        return pass.member().list(new Query(JOB, pass.namespace(), Map.of(), Map.of())).stream()
                .filter(job -> Metadata.of(job).controllerUid().equals(uid))
                .filter(job -> !Metadata.of(job).terminating())
                .toList();
    }

    private static boolean isActiveRun(JsonNode job) {
        return !isStartedByHand(job) && !SeenController.isFinishedJob(job.path("status"));
    }

    /** As by {@code kubectl create job --from}. */
    private static boolean isStartedByHand(JsonNode job) {
        return job.at("/metadata/annotations")
                .path("cronjob.kubernetes.io/instantiate")
                .stringValue("")
                .equals("manual");
    }
}
