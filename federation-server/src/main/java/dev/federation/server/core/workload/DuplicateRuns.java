package dev.federation.server.core.workload;

import dev.federation.api.model.placement.Spread;
import dev.federation.api.wire.RunnableStatus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The Pods and Jobs of a duplicated bundle that have finished, by cluster. Each runs once in each cluster, so a cluster
 * that gets the bundle a second time is spared them, and one that gets it for the first time is not.
 */
public record DuplicateRuns(Map<String, List<RunnableStatus>> byCluster) {
    static final DuplicateRuns NONE = new DuplicateRuns(Map.of());

    List<RunnableStatus> in(String cluster) {
        return byCluster.getOrDefault(cluster, List.of());
    }

    /** With what these attempts have finished, and only the runs that the content has. */
    DuplicateRuns with(List<Attempt> attempts, WorkloadSpec content) {
        if (content.placement().replicas() != Spread.DUPLICATED) {
            return NONE;
        }
        Map<String, List<RunnableStatus>> all = new HashMap<>(byCluster);
        attempts.forEach(attempt -> all.merge(
                attempt.cluster(),
                attempt.sighting().runnables(),
                (known, seen) -> Stream.concat(known.stream(), seen.stream()).toList()));
        return new DuplicateRuns(all)
                .mapped(runs -> Inheritance.of(runs, null, content).finished());
    }

    DuplicateRuns succeeded() {
        return mapped(runs -> runs.filter(run -> run.state() == RunnableStatus.State.SUCCEEDED)
                .toList());
    }

    /** By cluster, the ids of the runnables that need no room there. */
    Map<String, Set<String>> ids() {
        Map<String, Set<String>> ids = new HashMap<>();
        byCluster.forEach((cluster, runs) ->
                ids.put(cluster, runs.stream().map(run -> run.ref().id()).collect(Collectors.toSet())));
        return ids;
    }

    private DuplicateRuns mapped(Function<Stream<RunnableStatus>, List<RunnableStatus>> change) {
        Map<String, List<RunnableStatus>> changed = new HashMap<>(byCluster);
        changed.replaceAll((cluster, runs) -> change.apply(runs.stream()));
        changed.values().removeIf(List::isEmpty);
        return new DuplicateRuns(changed);
    }
}
