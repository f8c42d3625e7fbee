package dev.federation.server.store.formats;

import dev.federation.api.facts.ObjectRef;

/** Names an object of a bundle. */
record StoredRef(String apiVersion, String kind, String name) {

    static StoredRef of(ObjectRef ref) {
        return new StoredRef(ref.apiVersion(), ref.kind(), ref.name());
    }

    ObjectRef toDomain() {
        return new ObjectRef(apiVersion, kind, name);
    }
}
