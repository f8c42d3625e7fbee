package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A kind of manifest that sets the fleet up. An export lists them in this order. */
public enum SetupKind {
    CLUSTER,
    NAMESPACE,
    CHECK;

    public static Optional<SetupKind> named(String kind) {
        return Stream.of(values())
                .filter(known -> known.toString().equals(kind))
                .findFirst();
    }

    /** As a manifest writes it. */
    @JsonValue
    @Override
    public String toString() {
        return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
    }
}
