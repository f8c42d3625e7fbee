package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * A toleration. An empty key matches every key, and an empty effect every effect.
 *
 * @param value null for the operator {@code Exists}
 */
public record Toleration(String key, @Nullable String value, String effect) {
    public Toleration {
        requireNonNull(key);
        requireNonNull(effect);
    }

    public boolean tolerates(Taint taint) {
        return (effect.isEmpty() || effect.equals(taint.effect()))
                && (key.isEmpty() || key.equals(taint.key()))
                && (value == null || value.equals(taint.value()));
    }
}
