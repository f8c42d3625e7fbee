package dev.federation.server.core.workload;

import java.time.Instant;
import java.util.UUID;

/**
 * Asks one check about one revision. A job check is asked once for each cluster.
 *
 * @param edition the edition of the check's definition
 * @param cluster where the revision would run
 * @param deadline when the permit times out
 * @param clusterNumber the number of a job check's {@link ClusterPermit}, and otherwise 0
 * @param failover whether its Job prepares a cluster to take over from one that is lost or drained
 */
public record CheckRequest(
        UUID workload,
        WorkloadKey key,
        int revision,
        String check,
        UUID edition,
        String cluster,
        Instant deadline,
        int clusterNumber,
        boolean failover) {

    /** Equal for equal requests, also after a restart. It is the id of a job check's workload too. */
    public UUID id() {
        long high = workload.getMostSignificantBits() ^ edition.getMostSignificantBits();
        long low = workload.getLeastSignificantBits() ^ edition.getLeastSignificantBits();
        return new UUID(high, low + revision + ((long) clusterNumber << 24));
    }
}
