package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.mapNullable;

import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.core.workload.Run;
import dev.federation.server.core.workload.RunKey;
import dev.federation.server.core.workload.Runs;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A Pod or Job that has been created in one cluster.
 *
 * @param result null until it has finished
 */
record StoredRun(
        StoredRunKey key,
        String cluster,
        int attempt,
        @Nullable StoredRunnableStatus result) {
    /** Sorted, so that equal runs are written alike. */
    static List<StoredRun> of(Runs runs) {
        List<StoredRun> stored = new ArrayList<>();
        runs.byKey()
                .forEach((key, clusters) -> clusters.forEach((cluster, run) -> stored.add(new StoredRun(
                        StoredRunKey.of(key),
                        cluster,
                        run.attempt(),
                        run instanceof Run.Finished finished ? StoredRunnableStatus.of(finished.result()) : null))));
        stored.sort(Comparator.comparing((StoredRun run) -> run.key().digest())
                .thenComparingInt(run -> run.key().generation())
                .thenComparing(StoredRun::cluster));
        return stored;
    }

    static Runs toDomain(List<StoredRun> stored) {
        Map<RunKey, Map<String, Run>> byKey = new HashMap<>();
        for (StoredRun run : stored) {
            RunnableStatus result = mapNullable(run.result(), StoredRunnableStatus::toDomain);
            byKey.computeIfAbsent(run.key().toDomain(), unused -> new TreeMap<>())
                    .put(
                            run.cluster(),
                            result == null
                                    ? new Run.MayHaveStarted(run.attempt())
                                    : new Run.Finished(run.attempt(), result));
        }
        return new Runs(byKey);
    }

    record StoredRunKey(StoredRef ref, String digest, int generation) {
        static StoredRunKey of(RunKey key) {
            return new StoredRunKey(StoredRef.of(key.object()), key.digest(), key.generation());
        }

        RunKey toDomain() {
            return new RunKey(ref.toDomain(), digest, generation);
        }
    }
}
