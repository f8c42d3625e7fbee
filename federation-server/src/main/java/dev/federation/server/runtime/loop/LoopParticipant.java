package dev.federation.server.runtime.loop;

import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.WorkloadKey;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A feature's part in the loop: its storage, and what it does with committed changes. Participants are called on the
 * loop's thread, in the order of their {@code @Order}.
 */
public interface LoopParticipant {
    int CLUSTERS = 1;
    int SNAPSHOTS = 2;
    int WORKLOADS = 3;
    int REVISIONS = 4;
    int CHECKS = 5;
    int SET_ASIDE = 6;
    int RECOVERY = 7;
    int CHECK_REQUESTS = 8;

    /** Fills a new control plane from the database. */
    default void restore(ControlPlane plane) {}

    /**
     * Loads what the database knows of these workloads, which are not in memory. Returns the names that it left out
     * because one turn has no memory for them all.
     */
    default Set<WorkloadKey> recall(Set<WorkloadKey> names, ControlPlane plane) {
        return Set.of();
    }

    /** Works out what {@link #write} will need of a workload that is not gone. If this throws, it is set aside. */
    default void prepare(WorkloadChange change) {}

    /**
     * Stores a turn's changes, within its transaction. That may be rolled back and this called again with a part of
     * the changes, so nothing may count as stored before {@link #committed}.
     */
    default void write(TurnChanges changes) {}

    /** The changes are committed. This must not block. */
    default void committed(TurnChanges changes) {}

    /** A turn is over, whether or not it had anything to commit. This must not block. */
    default void ended(TurnChanges changes) {}

    /** How long that turn took, and its commit if it had one. */
    default void timed(Duration turn, @Nullable Duration commit) {}

    /**
     * The control plane was dropped after a failure. A turn may have been committed without a call to {@link
     * #committed}. This must not block.
     */
    default void interrupted() {}

    /** This server is no longer active. If it becomes active again, {@link #restore} follows. This must not block. */
    default void retired() {}
}
