package dev.federation.server.lifecycle;

/** What a queued workload waits for. */
public record Holdup(String reason, String message) {
    static final String QUEUED = "Queued";
    static final String UNSCHEDULABLE = "Unschedulable";

    public static final Holdup PAUSED =
            new Holdup(QUEUED, "The server was started with federation.start-paused, and places nothing");

    public static Holdup unschedulable(String why) {
        return new Holdup(UNSCHEDULABLE, why);
    }
}
