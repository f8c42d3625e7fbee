package dev.federation.api.facts;

import org.jspecify.annotations.Nullable;

/**
 * The pods that a runnable makes from one template. Room, pins and quota are per pod set. A runnable with several pod
 * sets still has one digest, one status and one run.
 *
 * @param otherNamespace the runnable's, as in {@link ObjectRef}
 * @param name tells the pod sets of one runnable apart; empty for a runnable's only pod set
 * @param replicas how many must fit at once: for a Job or CronJob those of one run, for a DaemonSet none
 * @param finishes whether it ends by itself, as a Job does, or a Pod whose {@code restartPolicy} is not Always
 * @param scaling null for a Pod, for a Job that is not kept, and in a revision that release 0.1.0 read
 */
public record PodSet(
        RunnableKind kind,
        String objectName,
        @Nullable String otherNamespace,
        String name,
        PodTemplate template,
        int replicas,
        boolean finishes,
        @Nullable Scaling scaling) {
    /** Kubernetes allows this character in no runnable's name. */
    private static final char BEFORE_NAME = '#';

    /** The only pod set of a runnable in its workload's namespace. */
    public PodSet(
            RunnableKind kind,
            String objectName,
            PodTemplate template,
            int replicas,
            boolean finishes,
            @Nullable Scaling scaling) {
        this(kind, objectName, null, "", template, replicas, finishes, scaling);
    }

    /** The same, for a runnable that never has more pods than this. */
    public PodSet(RunnableKind kind, String objectName, PodTemplate template, int replicas, boolean finishes) {
        this(kind, objectName, template, replicas, finishes, null);
    }

    public PodSet with(Scaling changed) {
        return new PodSet(kind, objectName, otherNamespace, name, template, replicas, finishes, changed);
    }

    public PodSet withReplicas(int count) {
        return new PodSet(kind, objectName, otherNamespace, name, template, count, finishes, scaling);
    }

    public PodSet withObjectName(String other) {
        return new PodSet(kind, other, otherNamespace, name, template, replicas, finishes, scaling);
    }

    public PodSet with(PodTemplate changed) {
        return new PodSet(kind, objectName, otherNamespace, name, changed, replicas, finishes, scaling);
    }

    public ObjectRef ref() {
        ObjectRef ref = kind.named(objectName);
        return otherNamespace == null ? ref : ref.withOtherNamespace(otherNamespace);
    }

    /** Whether it is its runnable's only pod set, so that the pod counts in the runnable's status are its own. */
    public boolean coversObject() {
        return name.isEmpty();
    }

    /** Its identity in its workload: the runnable's id and then any name, as in {@code Job.batch/train#workers}. */
    public String id() {
        return coversObject() ? ref().id() : ref().id() + BEFORE_NAME + name;
    }

    /** The {@link ObjectRef#id()} of the runnable that has the pod set with this id. */
    public static String objectIdOf(String podSetId) {
        int end = podSetId.indexOf(BEFORE_NAME);
        return end < 0 ? podSetId : podSetId.substring(0, end);
    }

    /** For messages, as in {@code Job train} or {@code Job train (workers)}. */
    public String describe() {
        return coversObject() ? ref().toString() : ref() + " (" + name + ")";
    }
}
