package dev.federation.server.core.scheduling.queue;

import dev.federation.api.facts.PodResources;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Resources;
import dev.federation.api.model.placement.Placement;
import dev.federation.server.core.scheduling.CycleState;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.fit.BundleFit;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Unschedulable classes that differ only in size, as far as a capacity precheck or a quota can tell. A change activates
 * the group rather than each class. The group then searches for the first class that may fit now, takes that class's
 * position in the active queue, and releases the class when its turn comes.
 */
final class UnschedulableGroup implements QueueItem {

    /**
     * What the classes of one group share.
     *
     * @param resources the resources that they request, in the order of a size's dimensions. A size has one more
     *     dimension at the end, for the number of pods
     */
    record Key(
            String namespace,
            boolean overQuota,
            Placement placement,
            Set<String> types,
            Map<String, String> avoided,
            PlacementRequest.@Nullable Tie tie,
            List<Object> nodeRules,
            List<String> resources) {

        static Key of(EquivalenceClass eqClass, boolean overQuota) {
            SchedulingKey key = eqClass.key;
            PodTemplate pod = largest(eqClass.first().request()).template();
            return new Key(
                    key.namespace(),
                    overQuota,
                    key.placement(),
                    key.types(),
                    key.avoided(),
                    key.tie(),
                    List.of(
                            pod.nodeName(),
                            pod.nodeSelector(),
                            pod.tolerations(),
                            pod.traits().runtimeClass()),
                    demand(eqClass, overQuota).amounts().entrySet().stream()
                            .filter(need -> need.getValue() > 0)
                            .map(Map.Entry::getKey)
                            .sorted()
                            .toList());
        }
    }

    final Key kind;

    private final long number;
    private final NamespaceQuotas quotas;
    private final SizeTree classes = new SizeTree();

    /** Represents all the group's classes to the filters. Its id is no workload's, so it cannot use kept room. */
    private final PlacementRequest sample;

    /** The workload from which the sample was made. It is blamed if a precheck throws. */
    private final UUID sampled;

    /** While the group is active: the clusters that have changed. {@code position} is how far the search has come. */
    private final Set<Cluster> changed = new LinkedHashSet<>();

    private QueuedWorkload position;
    private boolean costly;

    UnschedulableGroup(Key kind, long number, EquivalenceClass first, NamespaceQuotas quotas) {
        this.kind = kind;
        this.number = number;
        this.quotas = quotas;
        position = first.first();
        sampled = position.id();
        PlacementRequest request = position.request();
        sample = new PlacementRequest(
                new UUID(0, 0),
                request.namespace(),
                "",
                request.since(),
                request.placement(),
                List.of(largest(request)),
                List.of(),
                request.objects(),
                request.avoided(),
                null,
                request.tie(),
                false,
                null,
                Set.of(),
                null);
    }

    /** Whether the class may join a group: only more room, or a change of a whole cluster, can help it. */
    static boolean canTake(EquivalenceClass eqClass) {
        PlacementRequest request = eqClass.first().request();
        return eqClass.key.uniqueTo() == null
                && !eqClass.hadRoomKept
                && !CycleState.isCostly(request)
                && eqClass.first().otherwise() == null
                && !request.dependsOnPeers()
                && !eqClass.waitsForItsClaims()
                && request.podSets().stream().anyMatch(pods -> pods.replicas() > 0);
    }

    @Override
    public QueuedWorkload first() {
        return position;
    }

    @Override
    public long tieBreak() {
        return number;
    }

    boolean isEmpty() {
        return classes.isEmpty();
    }

    /** Whether the group has ever had a class that is costly to try, so that a search may be costly too. */
    boolean isCostly() {
        return costly;
    }

    void add(EquivalenceClass eqClass) {
        costly |= eqClass.costly;
        Resources demand = demand(eqClass, kind.overQuota());
        LongStream pods = LongStream.of(largest(eqClass.first().request()).replicas());
        classes.add(
                eqClass,
                LongStream.concat(kind.resources().stream().mapToLong(demand::get), pods)
                        .toArray());
    }

    void remove(EquivalenceClass eqClass) {
        classes.remove(eqClass);
    }

    /**
     * Starts a search from the first class. The group must not be in the active queue.
     *
     * @param look whether to precheck now, and return false if no class can fit
     */
    boolean startSearch(Collection<Cluster> clusters, boolean look) {
        changed.addAll(clusters);
        if (look && !classes.mayHold(fits())) {
            return false;
        }
        position = classes.first(null, size -> true).orElseThrow().first();
        return true;
    }

    /**
     * Moves to the first class that may fit now, at or after the present position. The group must not be in the active
     * queue.
     */
    Optional<EquivalenceClass> search() {
        Optional<EquivalenceClass> found = classes.first(position, fits());
        found.ifPresentOrElse(eqClass -> position = eqClass.first(), changed::clear);
        return found;
    }

    /** Moves past a class that has just been removed. The group must not be in the active queue. */
    boolean advance() {
        Optional<EquivalenceClass> next = classes.first(position, size -> true);
        next.ifPresentOrElse(eqClass -> position = eqClass.first(), changed::clear);
        return next.isPresent();
    }

    /** The first class that may fit the cluster as it is now. */
    Optional<EquivalenceClass> firstFittingIn(Cluster cluster) {
        return fitsIn(cluster).flatMap(fits -> classes.first(null, fits));
    }

    /** A test of whether a size may fit now. As a side effect, it drops the changed clusters that no class can fit. */
    private Predicate<long[]> fits() {
        if (kind.overQuota()) {
            return size -> quotas.affords(kind.namespace(), amounts(size));
        }
        List<Predicate<long[]>> hopeful = new ArrayList<>();
        changed.removeIf(cluster -> {
            Optional<Predicate<long[]>> fits = fitsIn(cluster).filter(classes::mayHold);
            fits.ifPresent(hopeful::add);
            return fits.isEmpty();
        });
        return size -> hopeful.stream().anyMatch(fits -> fits.test(size));
    }

    private Optional<Predicate<long[]>> fitsIn(Cluster cluster) {
        return QueueFailure.blame(
                        sampled,
                        () -> CapacityPrecheck.at(
                                cluster, sample, sample.podSets().get(0).template()))
                .map(precheck -> size ->
                        QueueFailure.blame(sampled, () -> precheck.mayFit(amounts(size), (int) size[size.length - 1])));
    }

    private Resources amounts(long[] size) {
        Map<String, Long> amounts = new HashMap<>();
        for (int i = 0; i < kind.resources().size(); i++) {
            amounts.put(kind.resources().get(i), size[i]);
        }
        return new Resources(amounts);
    }

    /**
     * For a quota, what the whole bundle requests. For a node, the least that its largest pod can request after
     * admission.
     */
    private static Resources demand(EquivalenceClass eqClass, boolean overQuota) {
        PlacementRequest request = eqClass.first().request();
        if (overQuota) {
            return NamespaceQuotas.leastCost(request);
        }
        PodResources pod = largest(request).template().resources();
        return new PodResources(pod.containers(), pod.podRequests(), pod.podLimits(), Resources.NONE).demand();
    }

    private static PodSet largest(PlacementRequest request) {
        return request.podSets().stream()
                .filter(pods -> pods.replicas() > 0)
                .min(BundleFit.LARGEST_FIRST)
                .orElseThrow();
    }
}
