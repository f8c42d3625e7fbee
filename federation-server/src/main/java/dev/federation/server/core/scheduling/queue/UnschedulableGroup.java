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
     * What the lines of one shelf share.
     *
     * @param resources those that they ask for, in the order of a size's dimensions. The last is the number of pods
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

        static Key of(EquivalenceClass line, boolean overQuota) {
            SchedulingKey key = line.key;
            PodTemplate pod = largest(line.first().request()).template();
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
                    demand(line, overQuota).amounts().entrySet().stream()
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

    /** Stands for all its lines before the filters. It is no workload, so no room is kept for it. */
    private final PlacementRequest sample;

    /** While it is awake: the clusters that have changed, and how far the search has come. */
    private final Set<Cluster> changed = new LinkedHashSet<>();

    private QueuedWorkload position;
    private boolean costly;

    UnschedulableGroup(Key kind, long number, EquivalenceClass first, NamespaceQuotas quotas) {
        this.kind = kind;
        this.number = number;
        this.quotas = quotas;
        position = first.first();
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

    /** Whether nothing but more room, or a change of a whole cluster, can help the line. */
    static boolean canTake(EquivalenceClass line) {
        PlacementRequest request = line.first().request();
        return line.key.uniqueTo() == null
                && !line.hadRoomKept
                && !CycleState.isCostly(request)
                && line.first().otherwise() == null
                && !request.dependsOnPeers()
                && !line.waitsForItsClaims()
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

    /** Whether it has had a line that is costly to try, so that a search may be too. */
    boolean isCostly() {
        return costly;
    }

    void add(EquivalenceClass line) {
        costly |= line.costly;
        Resources demand = demand(line, kind.overQuota());
        LongStream pods = LongStream.of(largest(line.first().request()).replicas());
        classes.add(
                line,
                LongStream.concat(kind.resources().stream().mapToLong(demand::get), pods)
                        .toArray());
    }

    void remove(EquivalenceClass line) {
        classes.remove(line);
    }

    /**
     * Starts a search from the first line. It must be asleep.
     *
     * @param look whether to look now, and to start none if there is no line to find
     */
    boolean startSearch(Collection<Cluster> clusters, boolean look) {
        changed.addAll(clusters);
        if (look && !classes.mayHold(fits())) {
            return false;
        }
        position = classes.first(null, size -> true).orElseThrow().first();
        return true;
    }

    /** Moves on to the next line that may fit now, which may be where it stands. It must be asleep. */
    Optional<EquivalenceClass> search() {
        Optional<EquivalenceClass> found = classes.first(position, fits());
        found.ifPresentOrElse(line -> position = line.first(), changed::clear);
        return found;
    }

    /** Moves past a line that has just been taken off. It must be asleep. */
    boolean advance() {
        Optional<EquivalenceClass> next = classes.first(position, size -> true);
        next.ifPresentOrElse(line -> position = line.first(), changed::clear);
        return next.isPresent();
    }

    /** The first that may fit the cluster as it is now. */
    Optional<EquivalenceClass> firstFittingIn(Cluster cluster) {
        return fitsIn(cluster).flatMap(fits -> classes.first(null, fits));
    }

    /** It drops the clusters that can take none of its lines. */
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
        return CapacityPrecheck.at(cluster, sample, sample.podSets().get(0).template())
                .map(glance -> size -> glance.mayFit(amounts(size), (int) size[size.length - 1]));
    }

    private Resources amounts(long[] size) {
        Map<String, Long> amounts = new HashMap<>();
        for (int i = 0; i < kind.resources().size(); i++) {
            amounts.put(kind.resources().get(i), size[i]);
        }
        return new Resources(amounts);
    }

    /** Of a quota, all that the bundle takes. Of a node, the least that admission can make of its largest pod. */
    private static Resources demand(EquivalenceClass line, boolean overQuota) {
        PlacementRequest request = line.first().request();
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
