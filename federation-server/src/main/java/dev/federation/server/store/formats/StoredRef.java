package dev.federation.server.store.formats;

import dev.federation.api.facts.ObjectRef;
import org.jspecify.annotations.Nullable;

/**
 * Names an object of a bundle.
 *
 * @param namespace null for the workload's own
 */
record StoredRef(
        String apiVersion,
        String kind,
        String name,
        @Nullable String namespace) {

    static StoredRef of(ObjectRef ref) {
        return new StoredRef(ref.apiVersion(), ref.kind(), ref.name(), ref.otherNamespace());
    }

    ObjectRef toDomain() {
        return new ObjectRef(apiVersion, kind, name, namespace);
    }
}
