package dev.federation.server.feature.recovery;

import static java.util.Objects.requireNonNull;

import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.journal.CommitRange;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.restore.RestoreRecovery;
import dev.federation.server.runtime.loop.LoopParticipant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

/**
 * Loads the evidence that tells a restored database from a restarted one: the numbers of its commits, and the {@code
 * origin} row. That row names the table in which it was written, and restoring a dump makes a new table. Deleting the
 * row declares a restore.
 */
@Component
@Order(LoopParticipant.RECOVERY)
final class DatabaseOriginStore implements LoopParticipant {
    private static final Logger LOG = LoggerFactory.getLogger(DatabaseOriginStore.class);

    private final JdbcTemplate jdbc;
    private @Nullable RestoreRecovery recovery;

    /** Whether the {@code origin} row is missing, or names another table. */
    private boolean outdated;

    private volatile boolean anyHeld;
    private volatile boolean unchecked;

    DatabaseOriginStore(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    /** Whether any workload was held after a restore when that was last checked. */
    boolean anyHeld() {
        return anyHeld;
    }

    /** Whether any cluster must still be surveyed before it gets its first orders. */
    boolean anyUnchecked() {
        return unchecked;
    }

    /** To be called on the loop. */
    void refreshAnyHeld(ControlPlane plane) {
        anyHeld = plane.recovery().anyOnHold();
    }

    @Override
    public void restore(ControlPlane plane) {
        recovery = plane.recovery();
        jdbc.query(
                        "select first_commit, last_commit, restored from commit_range",
                        (row, number) -> new CommitRange(row.getLong(1), row.getLong(2), row.getBoolean(3)))
                .forEach(recovery::restore);
        List<Boolean> same = jdbc.queryForList("select identity = database_identity() from origin", Boolean.class);
        outdated = !same.contains(true);
        if (same.isEmpty()) {
            recovery.holdAll();
        } else if (outdated) {
            recovery.suspectRestore();
        }
        refreshAnyHeld(plane);
    }

    /** Rewrites the {@code origin} row. If a restore is suspected, that waits for the commit that stores the holds. */
    @Override
    public void write(TurnChanges changes) {
        if (isOriginDue()) {
            jdbc.update("delete from origin");
            jdbc.update("insert into origin values (database_identity())");
        }
    }

    @Override
    public void committed(TurnChanges changes) {
        if (isOriginDue()) {
            outdated = false;
        }
    }

    private boolean isOriginDue() {
        return outdated && !requireNonNull(recovery).isRestoreSuspected();
    }

    @Override
    public void ended(TurnChanges changes) {
        if (changes.restoreEvidence() != null) {
            LOG.warn(
                    "The database was restored: {}. Its unfinished workloads are held until they are confirmed",
                    changes.restoreEvidence());
            anyHeld = true;
        }
        unchecked = !requireNonNull(recovery).uncheckedClusters().isEmpty();
    }

    @Override
    public void retired() {
        recovery = null;
        unchecked = false;
    }
}
