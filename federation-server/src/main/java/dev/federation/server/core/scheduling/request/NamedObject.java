package dev.federation.server.core.scheduling.request;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.Privileges;
import org.jspecify.annotations.Nullable;

/**
 * An object of a bundle without its content. Equal digests mean equal documents.
 *
 * @param privileges what the object needs a cluster's owner to allow; null if nothing, or if release 0.1.0 stored it.
 *     They follow from the document, so equality ignores them: an unchanged object is equal with or without them
 */
public record NamedObject(
        ObjectRef ref, String digest, @Nullable Privileges privileges) {

    public NamedObject(ObjectRef ref, String digest) {
        this(ref, digest, null);
    }

    public NamedObject withDigest(String changed) {
        return new NamedObject(ref, changed, privileges);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof NamedObject that && ref.equals(that.ref) && digest.equals(that.digest);
    }

    @Override
    public int hashCode() {
        return 31 * ref.hashCode() + digest.hashCode();
    }
    /**
     * Whether this is the workload's own Namespace, which its workloads share and which is never changed or removed.
     */
    public boolean isNamespace() {
        return ref.isNamespace();
    }
}
