package dev.federation.server.scheduling.fleet;

import dev.federation.api.facts.ObjectRef;

/** An object of a bundle without its content. Equal digests mean equal documents. */
public record NamedObject(ObjectRef ref, String digest) {
    /** The route's own Namespace, which all its workloads share and which is never changed or removed. */
    public boolean isNamespace() {
        return ref.isNamespace();
    }
}
