package dev.federation.server.runtime.loop;

import static java.util.Objects.requireNonNullElse;

import dev.federation.server.core.journal.RefusedRows;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.workload.WorkloadKey;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/** Finds the workloads for whose rows PostgreSQL has refused a commit, by dry runs of ever smaller parts of it. */
final class RefusedRowFinder {
    private static final Logger LOG = LoggerFactory.getLogger(RefusedRowFinder.class);

    /** SQLSTATE prefixes: a bad value, a broken constraint, a value that is too large, an exception from a trigger. */
    private static final List<String> FOR_CONTENT = List.of("22", "23", "54", "P0");

    private final TurnChanges changes;
    private final Consumer<TurnChanges> dryRun;
    private final Map<WorkloadKey, Throwable> causes = new LinkedHashMap<>();

    private RefusedRowFinder(TurnChanges changes, Consumer<TurnChanges> dryRun) {
        this.changes = changes;
        this.dryRun = dryRun;
    }

    /** Returns {@link RefusedRows} if the commit's failure is due to some of its workloads, and else the failure. */
    static RuntimeException blame(RuntimeException failure, TurnChanges changes, Consumer<TurnChanges> dryRun) {
        RefusedRowFinder finder = new RefusedRowFinder(changes, dryRun);
        if (refusalIn(failure).isPresent() && finder.refusalOf(Set.of()).isEmpty()) {
            finder.search(changes.workloadKeys());
        }
        return finder.causes.isEmpty() ? failure : new RefusedRows(finder.causes);
    }

    private void search(List<WorkloadKey> keys) {
        refusalOf(Set.copyOf(keys)).ifPresent(refusal -> {
            if (keys.size() == 1) {
                LOG.warn("The database refuses a row of workload {}: {}", keys.get(0), refusal.getMessage());
                causes.put(keys.get(0), refusal);
            } else if (!keys.isEmpty()) {
                search(keys.subList(0, keys.size() / 2));
                search(keys.subList(keys.size() / 2, keys.size()));
            }
        });
    }

    /** Tries the commit with only these of its workloads. Throws if it fails for any reason but its content. */
    private Optional<SQLException> refusalOf(Set<WorkloadKey> keys) {
        try {
            dryRun.accept(changes.without(key -> !keys.contains(key)));
            return Optional.empty();
        } catch (RuntimeException e) {
            return Optional.of(refusalIn(e).orElseThrow(() -> e));
        }
    }

    /** Only the innermost cause is used, since those around it quote the statement. */
    private static Optional<SQLException> refusalIn(RuntimeException failure) {
        return NestedExceptionUtils.getMostSpecificCause(failure) instanceof SQLException sql
                        && FOR_CONTENT.stream().anyMatch(requireNonNullElse(sql.getSQLState(), "")::startsWith)
                ? Optional.of(sql)
                : Optional.empty();
    }
}
