package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.federation.api.text.Excerpt;
import java.util.stream.Stream;

/** What came of an audited request. */
public enum AuditOutcome {
    DONE("Done"),
    REFUSED("Refused"),
    /** The server failed or the caller hung up, so it may or may not have taken effect. */
    UNKNOWN("Unknown");

    private final String text;

    AuditOutcome(String text) {
        this.text = text;
    }

    public static AuditOutcome parse(String text) {
        return Stream.of(values())
                .filter(outcome -> outcome.text.equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() ->
                        new IllegalArgumentException("must be Done, Refused or Unknown, not " + Excerpt.quoted(text)));
    }

    @JsonValue
    @Override
    public String toString() {
        return text;
    }
}
