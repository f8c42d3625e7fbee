package dev.federation.server.ops.monitoring;

import java.util.Locale;

/** Label values. */
final class Labels {
    private Labels() {}

    static String of(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }
}
