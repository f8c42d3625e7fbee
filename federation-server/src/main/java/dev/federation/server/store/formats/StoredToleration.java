package dev.federation.server.store.formats;

import dev.federation.api.facts.Toleration;
import org.jspecify.annotations.Nullable;

/** A toleration of a node's or a cluster's taint. A null value tolerates any, and differs from the empty one. */
record StoredToleration(String key, @Nullable String value, String effect) {

    static StoredToleration of(Toleration toleration) {
        return new StoredToleration(toleration.key(), toleration.value(), toleration.effect());
    }

    Toleration toDomain() {
        return new Toleration(key, value, effect);
    }
}
