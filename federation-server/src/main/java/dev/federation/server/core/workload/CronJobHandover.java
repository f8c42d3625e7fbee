package dev.federation.server.core.workload;

import dev.federation.api.facts.RunnableKind;
import dev.federation.api.model.placement.Spread;
import dev.federation.server.core.scheduling.request.NamedObject;
import java.util.List;
import java.util.Optional;

/**
 * Suspends the CronJobs of a copy that is leaving as soon as its replacement is placed. The copy itself stays until
 * that is available, and both would fire meanwhile. A suspended CronJob has a digest of its own, so to its agent this
 * is an update.
 */
public final class CronJobHandover {
    private static final String SUFFIX = "-suspended";

    private CronJobHandover() {}

    public static boolean isSuspended(NamedObject object) {
        return object.digest().endsWith(SUFFIX);
    }

    /** They are resumed if the replacement is withdrawn, or the move called off. */
    static Workload reconsidered(Workload workload) {
        Workload next = workload;
        for (Attempt attempt : workload.attempts()) {
            if (attempt.goal() == Order.Goal.RUN
                    && attempt.content().placement().replicas() == Spread.TOGETHER
                    && attempt.content().podSets().stream().anyMatch(pods -> pods.kind() == RunnableKind.CRON_JOB)) {
                boolean replaced = attempt.departure() != null
                        && workload.staying().stream().anyMatch(other -> other.goal() == Order.Goal.RUN);
                List<NamedObject> objects = attempt.content().objects().stream()
                        .map(object -> suspended(object, replaced))
                        .toList();
                next = objects.equals(attempt.content().objects())
                        ? next
                        : next.with(attempt.with(attempt.order().with(objects)));
            }
        }
        return next;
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
