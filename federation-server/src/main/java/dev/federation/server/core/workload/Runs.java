package dev.federation.server.core.workload;

import dev.federation.api.wire.RunnableStatus;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The record of a workload's Pods and Jobs that have run: by key, and then by cluster. */
public record Runs(Map<RunKey, Map<String, Run>> byKey) {
    public static final Runs NONE = new Runs(Map.of());

    /** A run that is recorded under this name counts in every cluster. */
    public static final String ANY_CLUSTER = "";

    public Map<String, Run> byCluster(RunKey key) {
        return byKey.getOrDefault(key, Map.of());
    }

    public Optional<Run> by(Attempt attempt, RunKey key) {
        return Optional.ofNullable(byCluster(key).get(attempt.cluster()))
                .filter(run -> run.attempt() == attempt.number());
    }

    /** How the run ended in the clusters that count. If it failed in any of them, it has failed. */
    public Optional<RunnableStatus> result(RunKey key, Predicate<String> clusters) {
        return byCluster(key).entrySet().stream()
                .filter(entry -> clusters.test(entry.getKey()))
                .flatMap(entry ->
                        entry.getValue() instanceof Run.Finished run ? Stream.of(run.result()) : Stream.empty())
                .min(Comparator.comparing(result -> result.state() != RunnableStatus.State.FAILED));
    }

    public boolean hasFailed(RunKey key) {
        return result(key, any -> true).map(RunnableStatus::state).orElse(null) == RunnableStatus.State.FAILED;
    }

    /** The digests of the Pods and Jobs in the attempt's order that its agent must not create. */
    public Set<String> createdBy(Attempt attempt) {
        Stream<RunKey> own =
                attempt.order().runs().stream().filter(key -> by(attempt, key).isPresent());
        return Stream.concat(own, attempt.order().skipped().stream())
                .map(RunKey::digest)
                .collect(Collectors.toUnmodifiableSet());
    }

    public Runs with(RunKey key, String cluster, Run run) {
        Map<String, Run> clusters = new TreeMap<>(byCluster(key));
        clusters.put(cluster, run);
        Map<RunKey, Map<String, Run>> next = new HashMap<>(byKey);
        next.put(key, clusters);
        return new Runs(next);
    }

    /** The result may be that of another run of the same document. */
    public Runs withResult(RunKey key, String cluster, int attempt, RunnableStatus run) {
        RunnableStatus result = new RunnableStatus(
                run.ref(), key.digest(), run.state(), 0, 0, run.reason(), run.message(), run.exitCode(), run.pods());
        return with(key, cluster, new Run.Finished(attempt, result));
    }

    public Runs withSuccessesOf(RunKey old, RunKey key) {
        Runs runs = this;
        for (Map.Entry<String, Run> entry : byCluster(old).entrySet()) {
            if (entry.getValue() instanceof Run.Finished run
                    && run.result().state() == RunnableStatus.State.SUCCEEDED) {
                runs = runs.withResult(key, entry.getKey(), run.attempt(), run.result());
            }
        }
        return runs;
    }

    /**
     * Forgets the runs of the attempt's order and its earlier hooks, so that another attempt repeats them. A Job that
     * an update has dropped stays known, since a cancellation may bring it back.
     */
    public Runs without(Attempt attempt) {
        Predicate<RunKey> own = key ->
                attempt.order().runs().contains(key) || attempt.overrides().omits(key.object());
        return retaining((key, run) -> run.attempt() != attempt.number() || !own.test(key));
    }

    public Runs retaining(BiPredicate<RunKey, Run> keep) {
        Map<RunKey, Map<String, Run>> next = new HashMap<>();
        byKey.forEach((key, clusters) -> clusters.forEach((cluster, run) -> {
            if (keep.test(key, run)) {
                next.computeIfAbsent(key, unused -> new TreeMap<>()).put(cluster, run);
            }
        }));
        return new Runs(next);
    }
}
