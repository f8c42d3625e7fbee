package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.federation.api.text.Excerpt;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Stream;

/** How a check gets its answer. */
public enum CheckType {
    EXTERNAL,
    HTTP,
    PROMETHEUS,
    JOB,
    KEPTN;

    public static CheckType parse(String text) {
        return Stream.of(values())
                .filter(type -> type.toString().equals(text))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "must be one of " + Arrays.toString(values()) + ", not " + Excerpt.quoted(text)));
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
