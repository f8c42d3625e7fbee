package dev.federation.api.facts;

import org.jspecify.annotations.Nullable;

/**
 * The pods of one runnable.
 *
 * @param replicas how many must fit at once: for a Job or CronJob those of one run, for a DaemonSet none
 * @param finishes whether it ends by itself, as a Job does, or a Pod whose {@code restartPolicy} is not Always
 * @param scaling null for a Pod, for a Job that is not kept, and in a revision that release 0.1.0 read
 */
public record PodSet(
        RunnableKind kind,
        String objectName,
        PodTemplate template,
        int replicas,
        boolean finishes,
        @Nullable Scaling scaling) {
    /** For one that never has more pods than this. */
    public PodSet(RunnableKind kind, String objectName, PodTemplate template, int replicas, boolean finishes) {
        this(kind, objectName, template, replicas, finishes, null);
    }

    public PodSet with(Scaling changed) {
        return new PodSet(kind, objectName, template, replicas, finishes, changed);
    }

    public PodSet withReplicas(int count) {
        return new PodSet(kind, objectName, template, count, finishes, scaling);
    }

    public PodSet withObjectName(String other) {
        return new PodSet(kind, other, template, replicas, finishes, scaling);
    }

    public PodSet with(PodTemplate changed) {
        return new PodSet(kind, objectName, changed, replicas, finishes, scaling);
    }

    public ObjectRef ref() {
        return kind.named(objectName);
    }
}
