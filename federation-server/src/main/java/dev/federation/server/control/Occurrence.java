package dev.federation.server.control;

import dev.federation.api.rest.ClusterState;
import dev.federation.server.lifecycle.Departure;
import java.time.Duration;
import java.util.List;

/** Something that operators count or time. It comes with its turn's {@link Changes}, and is not stored. */
public sealed interface Occurrence {
    /** A new revision was accepted. */
    record Submitted() implements Occurrence {}

    /**
     * The scheduler judged a request.
     *
     * @param filters if it fits nowhere, the filters that objected, each once for every cluster in which it did
     */
    record Decided(Duration took, boolean placed, List<String> filters) implements Occurrence {}

    /** An attempt was ordered to run. */
    record Placed(String cluster) implements Occurrence {}

    /** An attempt was ordered something that counts on nodes which its cluster has yet to add. */
    record ScalingUp(String cluster) implements Occurrence {}

    /** The pods of a first placement are bound, this long after its submission. */
    record Bound(Duration after) implements Occurrence {}

    record PermitEnded(PermitEnd how, Duration after) implements Occurrence {}

    record RaceEnded(RaceEnd how) implements Occurrence {}

    /** An attempt is being withdrawn unasked. */
    record SecondThought(String cluster, Doubt why) implements Occurrence {}

    /** An attempt is to leave its cluster, once others have taken its place. */
    record Evicted(String cluster, Departure why) implements Occurrence {}

    /** A rollout was halted. */
    record Halted() implements Occurrence {}

    record Finished(boolean succeeded) implements Occurrence {}

    /** An agent was welcomed. */
    record Connected(String cluster) implements Occurrence {}

    record ClusterBecame(String cluster, ClusterState state, String why) implements Occurrence {}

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

    enum Doubt {
        REFUSED,
        NOT_STARTED
    }
}
