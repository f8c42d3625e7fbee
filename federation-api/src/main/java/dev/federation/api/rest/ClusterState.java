package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonValue;

/** Whether a member can be seen. Only a {@code Ready} one takes work. */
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
