package dev.federation.server.core.workload;

import dev.federation.api.facts.PodSet;
import dev.federation.api.model.placement.Spread;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** How a bundle is spread over clusters. The life cycle asks this, and never looks at {@link Spread} itself. */
public sealed interface SpreadPolicy {
    static SpreadPolicy of(Spread spread) {
        return switch (spread) {
            case TOGETHER -> new Together();
            case DUPLICATED -> new Duplicated();
            case DIVIDED -> new Divided();
        };
    }

    /** Whether one cluster has the whole bundle, so that any other copy is on its way out. */
    default boolean usesOneCluster() {
        return this instanceof Together;
    }

    /** Whether each selected cluster has its own copy, so that no cluster stands in for another. */
    default boolean usesEveryCluster() {
        return this instanceof Duplicated;
    }

    /** Whether the server decides how many replicas each cluster has. */
    default boolean dividesReplicas() {
        return this instanceof Divided;
    }

    /** Whether these attempts have been given at least everything that should run. */
    default boolean covers(WorkloadSpec spec, List<Attempt> attempts) {
        return !attempts.isEmpty();
    }

    /** Whether these attempts of the revision have no replica too many or too few. */
    default boolean isExact(Revision revision, List<Attempt> attempts) {
        return true;
    }

    /** Whether the revision needs the scheduler, given the attempts that stay and which of them it may update. */
    boolean needsScheduling(Revision revision, List<Attempt> attempts, Predicate<Attempt> outdated);

    /** The attempts among which the scheduler may choose when it updates. */
    default List<Attempt> updatable(Revision revision, List<Attempt> attempts) {
        return attempts;
    }

    /** Whether these attempts serve well enough for the evicted ones to be removed. */
    default boolean replaceEvicted(WorkloadSpec spec, List<Attempt> attempts) {
        return covers(spec, attempts) && attempts.stream().allMatch(attempt -> attempt.isAvailable() && attempt.runs());
    }

    /** The clusters in which a finished Job counts as having run for this one. */
    default Predicate<String> sharesRunsWith(String cluster) {
        return any -> true;
    }

    record Together() implements SpreadPolicy {

        @Override
        public boolean needsScheduling(Revision revision, List<Attempt> attempts, Predicate<Attempt> outdated) {
            return attempts.stream().allMatch(outdated);
        }

        /** Those that were given most of the revision's Pods and Jobs. In any other, these would run a second time. */
        @Override
        public List<Attempt> updatable(Revision revision, List<Attempt> attempts) {
            ToLongFunction<Attempt> given = attempt -> attempt.spec().runOnce().stream()
                    .filter(revision.spec().objects()::contains)
                    .count();
            long most = attempts.stream().mapToLong(given).max().orElse(0);
            return attempts.stream()
                    .filter(one -> given.applyAsLong(one) == most)
                    .toList();
        }
    }

    record Duplicated() implements SpreadPolicy {

        /** Always, since a cluster may join. */
        @Override
        public boolean needsScheduling(Revision revision, List<Attempt> attempts, Predicate<Attempt> outdated) {
            return true;
        }

        @Override
        public boolean replaceEvicted(WorkloadSpec spec, List<Attempt> attempts) {
            return attempts.stream().anyMatch(attempt -> attempt.isAvailable() && attempt.runs());
        }

        @Override
        public Predicate<String> sharesRunsWith(String cluster) {
            return other -> other.equals(cluster) || other.equals(Runs.ANY_CLUSTER);
        }
    }

    record Divided() implements SpreadPolicy {

        @Override
        public boolean covers(WorkloadSpec spec, List<Attempt> attempts) {
            return !attempts.isEmpty()
                    && spec.podSets().stream().allMatch(pods -> given(pods, attempts) >= pods.replicas());
        }

        @Override
        public boolean isExact(Revision revision, List<Attempt> attempts) {
            return !attempts.isEmpty()
                    && attempts.stream().allMatch(attempt -> attempt.isAt(revision))
                    && revision.spec().podSets().stream().allMatch(pods -> given(pods, attempts) == pods.replicas());
        }

        @Override
        public boolean needsScheduling(Revision revision, List<Attempt> attempts, Predicate<Attempt> outdated) {
            return !isExact(revision, attempts);
        }

        private static int given(PodSet podSet, List<Attempt> attempts) {
            return attempts.stream()
                    .flatMap(attempt -> attempt.spec().podSets().stream())
                    .filter(pods -> pods.id().equals(podSet.id()))
                    .mapToInt(PodSet::replicas)
                    .sum();
        }
    }
}
