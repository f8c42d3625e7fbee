package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonValue;

/** Whether the server can see a member cluster. Only a {@code Ready} cluster gets new work. */
public enum ClusterState {
    PENDING("Pending"),
    READY("Ready"),
    STALE("Stale"),
    LOST("Lost"),
    OFFLINE("Offline");

    private final String text;

    ClusterState(String text) {
        this.text = text;
    }

    @JsonValue
    @Override
    public String toString() {
        return text;
    }
}
