package dev.federation.server.lifecycle;

import java.time.Instant;
import java.util.UUID;

/**
 * One check, asked about one revision. It is the same after a restart.
 *
 * @param edition that of the check's definition
 * @param cluster where the revision would run
 * @param deadline when the permit times out
 */
public record Question(
        UUID workload, WorkloadKey key, int revision, String check, UUID edition, String cluster, Instant deadline) {
    /** The same for the same question, and for no other. */
    public UUID id() {
        return new UUID(
                workload.getMostSignificantBits() ^ edition.getMostSignificantBits(),
                (workload.getLeastSignificantBits() ^ edition.getLeastSignificantBits()) + revision);
    }
}
