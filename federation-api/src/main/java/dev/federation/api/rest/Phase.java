package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonValue;

/** Where a workload is in its life. */
public enum Phase {
    PENDING("Pending"),
    WAITING("Waiting"),
    RESERVING("Reserving"),
    PLACED("Placed"),
    RUNNING("Running"),
    SUCCEEDED("Succeeded"),
    FAILED("Failed"),
    UNKNOWN("Unknown"),
    DELETING("Deleting");

    private final String text;

    Phase(String text) {
        this.text = text;
    }

    @JsonValue
    @Override
    public String toString() {
        return text;
    }
}
