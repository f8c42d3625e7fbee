package dev.federation.server.core.workload;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A workload's place in the queue.
 *
 * @param why what it waits for; null until the scheduler has tried it
 * @param avoided the clusters that failed to start it lately
 * @param move set once this revision is to look for another cluster
 * @param keptIn the cluster in which an earlier workload of this name left objects for it to take over
 */
public record QueueState(
        Instant since,
        @Nullable PendingReason why,
        List<Avoided> avoided,
        @Nullable Move move,
        @Nullable String keptIn) {
    public record Avoided(String cluster, String why, Instant until) {}

    /**
     * A move that a user asked for, or the end of the wait for the cluster in which a check's Job ran.
     *
     * @param forced whether it leaves PVCs behind, and stops what runs
     * @param autoscaled by runnable id, the replicas that an autoscaler had set
     */
    public record Move(boolean forced, Map<String, Integer> autoscaled) {}

    public static QueueState from(Instant now, @Nullable Move move, @Nullable String keptIn) {
        return new QueueState(now, null, List.of(), move, keptIn);
    }

    /** Whether the scheduler has tried the workload, and found no room or no quota for it. */
    public boolean isUnschedulable() {
        return why != null
                && !why.reason().equals(PendingReason.QUEUED)
                && !why.reason().equals(PendingReason.CHECKS_PENDING);
    }

    public QueueState restarted(Instant now) {
        return new QueueState(now, null, avoided, move, keptIn);
    }

    public QueueState untied() {
        return new QueueState(since, why, avoided, new Move(false, Map.of()), keptIn);
    }

    public QueueState because(@Nullable PendingReason reason) {
        return new QueueState(since, reason, avoided, move, keptIn);
    }

    public QueueState avoiding(Avoided cluster) {
        List<Avoided> all = Stream.concat(avoided.stream(), Stream.of(cluster)).toList();
        return new QueueState(since, null, all, move, keptIn);
    }

    /** Without the clusters whose time of avoidance has ended by then. */
    public QueueState forgiving(Instant now) {
        List<Avoided> rest =
                avoided.stream().filter(one -> one.until().isAfter(now)).toList();
        return new QueueState(since, why, rest, move, keptIn);
    }
}
