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
    /** For a check that is asked once for all clusters. */
    static CheckRequest of(Workload workload, CheckRule rule, Permit.Asking asking) {
        return new CheckRequest(
                workload.id(),
                workload.key(),
                workload.revision().number(),
                rule.name(),
                rule.edition(),
                asking.cluster(),
                asking.deadline(),
                0,
                false);
    }

    /** Equal for equal requests, also after a restart. It is the id of a job check's workload too. */
    public UUID id() {
        return new UUID(
                workload.getMostSignificantBits() ^ edition.getMostSignificantBits(),
                (workload.getLeastSignificantBits() ^ edition.getLeastSignificantBits())
                        + revision
                        + ((long) clusterNumber << 24));
    }
}
