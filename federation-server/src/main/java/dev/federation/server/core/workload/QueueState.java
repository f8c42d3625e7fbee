package dev.federation.server.core.workload;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A workload's place in the queue.
 *
 * @param why what it waits for; null until it has been tried
 * @param avoided the clusters that failed to start it lately
 * @param move set once its user has asked for this revision to move
 * @param keptIn the cluster in which an earlier workload of this name left objects for it to take up
 */
public record QueueState(
        Instant since,
        @Nullable PendingReason why,
        List<Avoided> avoided,
        @Nullable Move move,
        @Nullable String keptIn) {
    public record Avoided(String cluster, String why, Instant until) {}

    /**
     * A move on request.
     *
     * @param forced whether it leaves its PVCs behind, and stops what runs
     * @param autoscaled by runnable id, the replicas that an autoscaler had set
     */
    public record Move(boolean forced, Map<String, Integer> autoscaled) {}

    static QueueState moving(Instant now, Move move) {
        return new QueueState(now, null, List.of(), move, null);
    }

    QueueState following(@Nullable String cluster) {
        return new QueueState(since, why, avoided, move, cluster);
    }

    /** Whether it was asked to move, and what runs may come to its end first. */
    public boolean letsRunsEnd() {
        return move != null && !move.forced();
    }

    static QueueState from(Instant now) {
        return new QueueState(now, null, List.of(), null, null);
    }

    QueueState restarted(Instant now) {
        return new QueueState(now, null, avoided, move, keptIn);
    }

    QueueState because(@Nullable PendingReason reason) {
        return new QueueState(since, reason, avoided, move, keptIn);
    }

    QueueState avoiding(Avoided cluster) {
        return new QueueState(
                since, null, Stream.concat(avoided.stream(), Stream.of(cluster)).toList(), move, keptIn);
    }

    QueueState forgiving(Instant now) {
        return new QueueState(
                since,
                why,
                avoided.stream().filter(cluster -> cluster.until().isAfter(now)).toList(),
                move,
                keptIn);
    }
}
