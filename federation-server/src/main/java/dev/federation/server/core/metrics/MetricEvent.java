package dev.federation.server.core.metrics;

import dev.federation.api.rest.ClusterState;
import dev.federation.server.core.workload.EvictionReason;
import java.time.Duration;
import java.util.List;

/** Something that operators count or time. It comes with the changes of its turn, and is not stored. */
public sealed interface MetricEvent {
    /** A new revision was accepted. */
    record Submitted() implements MetricEvent {}

    /**
     * The scheduler made a decision.
     *
     * @param filters if it fits nowhere, the filters that objected, each once for every cluster in which it did
     */
    record Decided(Duration took, boolean placed, List<String> filters) implements MetricEvent {}

    /** An attempt was ordered to run. */
    record Placed(String cluster) implements MetricEvent {}

    /** An attempt's new order needs nodes that its cluster has yet to add. */
    record ScalingUp(String cluster) implements MetricEvent {}

    /** The pods of a first placement are bound, this long after its submission. */
    record Bound(Duration after) implements MetricEvent {}

    record PermitEnded(PermitEnd how, Duration after) implements MetricEvent {}

    record RaceEnded(RaceEnd how) implements MetricEvent {}

    /** An attempt is being withdrawn, and no user asked for that. */
    record Withdrawn(String cluster, WithdrawalCause why) implements MetricEvent {}

    /** An attempt is to leave its cluster, once others have taken its place. */
    record Evicted(String cluster, EvictionReason why) implements MetricEvent {}

    /** A rollout was halted. */
    record Halted() implements MetricEvent {}

    record Finished(boolean succeeded) implements MetricEvent {}

    /** An agent was welcomed. */
    record Connected(String cluster) implements MetricEvent {}

    record ClusterStateChanged(String cluster, ClusterState state, String why) implements MetricEvent {}

    enum PermitEnd {
        PASSED,
        FAILED,
        TIMED_OUT,
        /** The revision was cancelled, deleted or replaced. */
        ABANDONED
    }

    enum RaceEnd {
        WON,
        /** No candidate was reserved. */
        LOST,
        /** The revision was cancelled, deleted or replaced. */
        ABANDONED
    }

    enum WithdrawalCause {
        REFUSED,
        NOT_STARTED
    }
}
