package dev.federation.server.feature.recovery;

import dev.federation.api.wire.MarkedObject;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.journal.SetAsideChange;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.restore.RestoreRecovery;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.runtime.loop.LoopParticipant;
import dev.federation.server.store.database.Sql;
import dev.federation.server.store.formats.StoredForm;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.stereotype.Component;

/**
 * Remembers the workloads that left runnables behind in a cluster, so that a later survey does not take those for
 * evidence of a restore.
 */
@Component
@Order(LoopParticipant.RECOVERY)
final class StrayWorkloadStore implements LoopParticipant {
    private static final String REMEMBER = """
            insert into stray_workload (id, attempts) values (?, ?)
            on conflict (id) do update set attempts = excluded.attempts
            where stray_workload.attempts < excluded.attempts""";

    /** For a workload whose attempts are not known. */
    private static final int ANY_ATTEMPT = Integer.MAX_VALUE;

    private final JdbcTemplate jdbc;

    /** Each workload's last attempt number, until the next commit stores it. Used on the loop's thread only. */
    private final Map<UUID, Integer> unwritten = new HashMap<>();

    private Supplier<List<String>> readyClusters = List::of;

    StrayWorkloadStore(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    /** Records the strays of a survey that has been checked for a restore. To be called on the loop. */
    void found(RestoreRecovery.Holdings holdings, List<MarkedObject> objects) {
        objects.stream()
                .filter(object -> object.isRunnable() && !holdings.own(object))
                .map(MarkedObject::attempt)
                .forEach(attempt -> unwritten.merge(attempt.workload(), attempt.number(), Math::max));
    }

    /**
     * The last attempt number of each workload that is stored, or remembered here. To be called on the loop, so that no
     * workload is deleted but not yet remembered.
     */
    Map<UUID, Integer> attemptsOnRecord(Set<UUID> workloads) {
        Map<UUID, Integer> attempts = new HashMap<>(unwritten);
        Object ids = workloads.stream().map(UUID::toString).toArray(String[]::new);
        RowCallbackHandler remembered =
                row -> attempts.merge(row.getObject("id", UUID.class), row.getInt("attempts"), Math::max);
        jdbc.query("select id, attempts from stray_workload where id = any(?::uuid[])", remembered, ids);
        RowCallbackHandler stored = row -> {
            attempts.merge(row.getObject("id", UUID.class), lastAttempt(row.getString("state")), Math::max);
        };
        jdbc.query("select id, state from workload where id = any(?::uuid[])", stored, ids);
        return attempts;
    }

    private static int lastAttempt(String state) {
        try {
            return StoredForm.read(state).lastAttempt();
        } catch (RuntimeException unreadable) {
            return ANY_ATTEMPT;
        }
    }

    /**
     * Forgets what a failed turn found. It may have been evidence of a restore, whose holds were lost with that turn.
     */
    @Override
    public void restore(ControlPlane plane) {
        readyClusters = plane.recovery()::readyClusters;
        unwritten.clear();
    }

    @Override
    public void write(TurnChanges changes) {
        for (WorkloadChange change : changes.workloads()) {
            if (wasForced(change) || lostItsCluster(change, changes.unregistered())) {
                unwritten.merge(change.after().id(), change.after().lastAttempt(), Math::max);
            }
        }
        changes.setAside().stream()
                .filter(change -> change.kind() == SetAsideChange.Kind.DELETED)
                .forEach(change -> unwritten.put(change.id(), ANY_ATTEMPT));
        Sql.batch(jdbc, REMEMBER, unwritten.entrySet(), (row, stray) -> {
            row.setObject(1, stray.getKey());
            row.setInt(2, stray.getValue());
        });
    }

    @Override
    public void committed(TurnChanges changes) {
        unwritten.clear();
    }

    /**
     * Whether the workload is gone although it may have left objects. In an ordinary deletion, each of its clusters is
     * ready and has been ordered to remove them.
     */
    private boolean wasForced(WorkloadChange change) {
        Workload last = change.after();
        return change.gone()
                && last.existing().stream()
                        .anyMatch(attempt -> !last.deleting()
                                || last.isOnHold()
                                || !readyClusters.get().contains(attempt.cluster()));
    }

    private static boolean lostItsCluster(WorkloadChange change, Set<String> removed) {
        Workload before = change.before();
        return before != null
                && removed.stream()
                        .anyMatch(cluster -> before.existingIn(cluster).isPresent());
    }
}
