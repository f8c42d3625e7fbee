package dev.federation.server.http.access;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.federation.api.text.Excerpt;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Stream;

/** What a token is for. {@link AccessRules} says what each may do. */
public enum Role {
    ADMIN,
    SUBMITTER,
    APPROVER,
    VIEWER,
    AGENT,
    EXTENDER;

    static Role parse(String text) {
        return Stream.of(values())
                .filter(role -> role.toString().equals(text))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "must be one of " + Arrays.toString(values()) + ", not " + Excerpt.quoted(text)));
    }

    /** Whether its tokens name the namespaces that they are good for. */
    boolean isNamespaced() {
        return this == SUBMITTER || this == APPROVER || this == VIEWER;
    }

    /** As the API spells it. */
    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
