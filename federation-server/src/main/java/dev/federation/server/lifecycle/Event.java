package dev.federation.server.lifecycle;

import dev.federation.api.wire.Report;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Something that happens to a workload. */
public sealed interface Event {
    /** A bundle was sent under its name. */
    record Submitted(Content content, boolean rerun) implements Event {}

    /** With {@code force}, it goes without waiting for its cluster. */
    record Deleted(boolean force) implements Event {}

    /** The scheduler chose a cluster, or found room for an update in the one where it runs. */
    record Placed(String cluster) implements Event {}

    /** Its pods should go to these nodes, by runnable id. Only for an attempt that has not been sent yet. */
    record Steered(Map<String, List<String>> preferredNodes) implements Event {}

    /** It was not placed. */
    record Parked(Holdup why) implements Event {}

    /** Its cluster's agent spoke of its attempt. */
    record Reported(Report report) implements Event {}

    /** Its cluster cannot be seen. */
    record ClusterUnseen(Instant lastSeen) implements Event {}

    /** Its cluster was taken out of the fleet. */
    record ClusterRemoved() implements Event {}

    /** The time has come that {@link Needs#deadline} named. */
    record DeadlinePassed() implements Event {}
}
