package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonValue;

/** Where a check stands for one revision. */
public enum CheckOutcome {
    PENDING("Pending"),
    PASSED("Passed"),
    FAILED("Failed");

    private final String text;

    CheckOutcome(String text) {
        this.text = text;
    }

    @JsonValue
    @Override
    public String toString() {
        return text;
    }
}
