package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

import java.util.List;

/** A taint of a node or of a cluster. A missing value is empty. */
public record Taint(String key, String value, String effect) {
    public static final String NO_SCHEDULE = "NoSchedule";
    public static final String PREFER_NO_SCHEDULE = "PreferNoSchedule";
    public static final String NO_EXECUTE = "NoExecute";

    public Taint {
        requireNonNull(key);
        requireNonNull(value);
        requireNonNull(effect);
    }

    /** Whether this taint blocks something that has these tolerations. {@code PreferNoSchedule} never blocks. */
    public boolean repels(List<Toleration> tolerations) {
        return !effect.equals(PREFER_NO_SCHEDULE) && !toleratedBy(tolerations);
    }

    public boolean toleratedBy(List<Toleration> tolerations) {
        for (Toleration toleration : tolerations) {
            if (toleration.tolerates(this)) {
                return true;
            }
        }
        return false;
    }

    /** As {@code kubectl taint} writes it. */
    @Override
    public String toString() {
        return key + (value.isEmpty() ? "" : "=" + value) + ":" + effect;
    }
}
