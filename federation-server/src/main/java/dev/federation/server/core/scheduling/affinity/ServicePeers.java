package dev.federation.server.core.scheduling.affinity;

import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.PodShape;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.rest.ClusterState;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.NodeTable;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Where a request's peers are. Peers are the live or just-placed pods that share a Service with the request's pods.
 *
 * @param places by runnable id, the values of the affinity labels where its oldest peer runs. Labels that are not set
 *     there, and runnables without a peer, are left out
 */
public record ServicePeers(Map<String, Map<String, String>> places) {
    public static final ServicePeers NONE = new ServicePeers(Map.of());
    private static final Comparator<Peer> OLDEST_FIRST = Comparator.comparingLong(Peer::createdAt)
            .thenComparing(peer -> peer.cluster().name())
            .thenComparing(Peer::id);

    /** A pod that is not bound yet counts as younger than any bound pod. */
    private record Peer(Cluster cluster, String id, PodShape shape, String node, long createdAt) {}

    /**
     * Pods in {@code Lost} clusters are not peers. Pods in {@code Offline} clusters, which are loaded from a dump,
     * count only if {@code withOffline} is set.
     */
    public static ServicePeers of(QueuedWorkload workload, Collection<Cluster> fleet, boolean withOffline) {
        List<String> labels = workload.request().placement().serviceAffinity();
        if (labels.isEmpty()) {
            return NONE;
        }
        // The pods that an update does not change count as its peers.
        PlacementRequest request = fleet.stream()
                .filter(cluster -> workload.copyIn(cluster).isPresent())
                .findFirst()
                .map(cluster -> workload.in(cluster, workload.overridesFor(cluster)))
                .orElse(workload.request());
        List<Cluster> clusters = fleet.stream()
                .filter(cluster -> cluster.state() != ClusterState.LOST
                        && (withOffline || cluster.state() != ClusterState.OFFLINE))
                .toList();
        List<LabelSelector> services = Stream.concat(
                        request.services().stream(),
                        clusters.stream().flatMap(cluster -> cluster.services(request.namespace())))
                .distinct()
                .toList();
        Map<String, Map<String, String>> places = new HashMap<>();
        for (PodSet pods : request.podSets()) {
            Predicate<Map<String, String>> isPeer = sharesService(services, pods);
            clusters.stream()
                    .flatMap(cluster -> peersIn(cluster, request, isPeer))
                    .min(OLDEST_FIRST)
                    .ifPresent(peer -> places.put(pods.id(), valuesAt(peer.cluster(), peer.node(), labels)));
        }
        // Once one runnable has a place, the bundle's other runnables in the same Service follow it.
        for (PodSet placed : request.podSets()) {
            Map<String, String> place = places.get(placed.id());
            if (place != null) {
                Predicate<Map<String, String>> isPeer = sharesService(services, placed);
                request.podSets().stream()
                        .filter(pods -> isPeer.test(pods.template().labels()))
                        .forEach(pods -> places.putIfAbsent(pods.id(), place));
            }
        }
        return new ServicePeers(places);
    }

    static Map<String, String> valuesAt(Cluster cluster, String node, List<String> labels) {
        NodeTable nodes = cluster.ledger().model().nodes();
        int slot = nodes.slotOf(node);
        Map<String, String> values = new HashMap<>(cluster.registration().labels());
        if (slot >= 0) {
            values.putAll(nodes.node(slot).labels());
        }
        values.keySet().retainAll(labels);
        return values;
    }

    private static Predicate<Map<String, String>> sharesService(List<LabelSelector> services, PodSet pods) {
        List<LabelSelector> own = services.stream()
                .filter(service -> service.matches(pods.template().labels()))
                .toList();
        return labels -> own.stream().anyMatch(service -> service.matches(labels));
    }

    private static Stream<Peer> peersIn(
            Cluster cluster, PlacementRequest request, Predicate<Map<String, String>> isPeer) {
        ClusterModel model = cluster.ledger().settle();
        String namespace = request.namespace();
        // Shapes are few and pods many, so look at pods only where a shape matches.
        if (model.nodes().podIndex().in(namespace).stream()
                .noneMatch(group -> isPeer.test(group.shape().labels()))) {
            return Stream.of();
        }
        Stream<Peer> bound = model.pods().stream()
                .filter(pod -> pod.shape().namespace().equals(namespace)
                        && !pod.terminating()
                        && !request.replaces(pod.owner()))
                .filter(pod -> model.nodes().slotOf(pod.node()) >= 0)
                .map(pod -> new Peer(cluster, pod.id(), pod.shape(), pod.node(), pod.createdAt()));
        Stream<Peer> held = cluster.ledger().heldIn(namespace).stream()
                .filter(hold -> !hold.nodes().isEmpty() && !request.replaces(hold.owner()))
                .map(hold -> new Peer(
                        cluster,
                        hold.owner().runnable(),
                        hold.pod().shape(),
                        hold.nodes().get(0),
                        Long.MAX_VALUE));
        return Stream.concat(bound, held)
                .filter(peer -> isPeer.test(peer.shape().labels()));
    }
}
