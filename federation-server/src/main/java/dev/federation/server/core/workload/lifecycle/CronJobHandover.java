package dev.federation.server.core.workload.lifecycle;

import dev.federation.api.facts.RunnableKind;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.Attempt;
import java.util.ArrayList;
import java.util.List;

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
        boolean replaced = update.workload().hasAttempt(one -> one.stays() && one.isActive());
        for (Attempt attempt :
                update.attempts(one -> one.isActive() && one.policy().usesOneCluster())) {
            List<NamedObject> objects = new ArrayList<>(attempt.spec().objects());
            objects.replaceAll(object -> suspended(object, replaced && attempt.isEvicted()));
            if (!objects.equals(attempt.spec().objects())) {
                update.set(attempt.with(attempt.order().with(List.copyOf(objects))));
            }
        }
    }

    private static NamedObject suspended(NamedObject object, boolean suspend) {
        if (isSuspended(object) == suspend || RunnableKind.of(object.ref()).orElse(null) != RunnableKind.CRON_JOB) {
            return object;
        }
        String digest = object.digest();
        return object.withDigest(suspend ? digest + SUFFIX : digest.substring(0, digest.length() - SUFFIX.length()));
    }
}
