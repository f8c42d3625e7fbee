package dev.federation.api.facts;

import java.util.Arrays;
import java.util.Optional;

/** The kinds that make pods. */
public enum RunnableKind {
    POD("v1", "Pod", ""),
    JOB("batch/v1", "Job", "/spec/template"),
    CRON_JOB("batch/v1", "CronJob", "/spec/jobTemplate/spec/template"),
    DEPLOYMENT("apps/v1", "Deployment", "/spec/template"),
    REPLICA_SET("apps/v1", "ReplicaSet", "/spec/template"),
    STATEFUL_SET("apps/v1", "StatefulSet", "/spec/template"),
    DAEMON_SET("apps/v1", "DaemonSet", "/spec/template");

    private final String apiVersion;
    private final String kind;
    private final String templatePointer;

    RunnableKind(String apiVersion, String kind, String templatePointer) {
        this.apiVersion = apiVersion;
        this.kind = kind;
        this.templatePointer = templatePointer;
    }

    /** Empty for a companion. */
    public static Optional<RunnableKind> of(ObjectRef ref) {
        return Arrays.stream(values())
                .filter(known -> known.kind.equals(ref.kind()) && known.apiVersion.equals(ref.apiVersion()))
                .findFirst();
    }

    public ObjectRef named(String name) {
        return new ObjectRef(apiVersion, kind, name);
    }

    /** The JSON Pointer to the object that holds the pod's {@code metadata} and {@code spec}. */
    public String templatePointer() {
        return templatePointer;
    }

    /** Whether an object of this kind is created at most once, and is replaced rather than updated. */
    public boolean runsOnce() {
        return this == POD || this == JOB;
    }

    /** Whether room is held for pods that are not bound yet. */
    public boolean holdsRoom() {
        return this != CRON_JOB && this != DAEMON_SET;
    }
}
