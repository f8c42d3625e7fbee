package dev.federation.api.facts;

/**
 * The pods of one runnable.
 *
 * @param replicas how many must fit at once: for a Job or CronJob those of one run, for a DaemonSet none
 * @param finishes whether it ends by itself, as a Job does, or a Pod whose {@code restartPolicy} is not Always
 */
public record PodSet(RunnableKind kind, String name, PodTemplate template, int replicas, boolean finishes) {
    public PodSet with(PodTemplate changed) {
        return new PodSet(kind, name, changed, replicas, finishes);
    }

    public ObjectRef ref() {
        return kind.named(name);
    }
}
