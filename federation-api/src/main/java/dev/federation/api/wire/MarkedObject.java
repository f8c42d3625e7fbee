package dev.federation.api.wire;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;

/**
 * An object that an agent of this federation created, as it is in its cluster now.
 *
 * @param attempt the attempt that last wrote the object
 * @param digest the digest of its {@link Delegation.Item}; empty for a pod that its controller has left behind
 * @param kept whether its {@code helm.sh/resource-policy} says that it stays after its workload is deleted
 */
public record MarkedObject(
        String namespace, ObjectRef ref, String uid, AttemptId attempt, String digest, boolean kept) {
    /** For an object without a resource policy. */
    public MarkedObject(String namespace, ObjectRef ref, String uid, AttemptId attempt, String digest) {
        this(namespace, ref, uid, attempt, digest, false);
    }

    /** The reference by which a workload of this namespace names the object. */
    public ObjectRef refFrom(String workloadNamespace) {
        return ref.withOtherNamespace(namespace.equals(workloadNamespace) ? null : namespace);
    }

    public MarkedObject withRef(ObjectRef other) {
        return new MarkedObject(namespace, other, uid, attempt, digest, kept);
    }

    public boolean isRunnable() {
        return RunnableKind.of(ref).isPresent();
    }

    public boolean isClaim() {
        return ref.groupKind().equals("PersistentVolumeClaim");
    }
}
