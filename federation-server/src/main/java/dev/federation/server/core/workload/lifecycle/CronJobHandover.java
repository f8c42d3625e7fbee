package dev.federation.server.core.workload.lifecycle;

import dev.federation.api.facts.RunnableKind;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.Attempt;
import java.util.List;
import java.util.Optional;

/**
 * Suspends the CronJobs of an evicted copy as soon as its replacement is placed, because both would fire until that is
 * available. A suspended CronJob has a digest of its own, so that the agent sees an update.
 */
public final class CronJobHandover {
    private static final String SUFFIX = "-suspended";

    private CronJobHandover() {}

    public static boolean isSuspended(NamedObject object) {
        return object.digest().endsWith(SUFFIX);
    }

    /** The CronJobs are resumed if the replacement is withdrawn, or the eviction is called off. */
    static void suspendReplaced(WorkloadUpdate update) {
        for (Attempt attempt :
                update.attempts(one -> one.isActive() && one.policy().usesOneCluster())) {
            if (attempt.spec().podSets().stream().anyMatch(pods -> pods.kind() == RunnableKind.CRON_JOB)) {
                boolean replaced = attempt.isEvicted()
                        && update.workload().staying().stream().anyMatch(Attempt::isActive);
                List<NamedObject> objects = attempt.spec().objects().stream()
                        .map(object -> suspended(object, replaced))
                        .toList();
                if (!objects.equals(attempt.spec().objects())) {
                    update.set(attempt.with(attempt.order().with(objects)));
                }
            }
        }
    }

    private static NamedObject suspended(NamedObject object, boolean suspend) {
        if (!RunnableKind.of(object.ref()).equals(Optional.of(RunnableKind.CRON_JOB))
                || isSuspended(object) == suspend) {
            return object;
        }
        String digest = object.digest();
        return object.withDigest(suspend ? digest + SUFFIX : digest.substring(0, digest.length() - SUFFIX.length()));
    }
}
