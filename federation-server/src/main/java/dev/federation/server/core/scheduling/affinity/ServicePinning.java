package dev.federation.server.core.scheduling.affinity;

import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Requirement;
import dev.federation.server.core.scheduling.admission.Admission;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.fit.BundleFit;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.NodeTable;
import dev.federation.server.core.scheduling.model.Topology;
import dev.federation.server.core.scheduling.nodefilter.NodeFilters;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Turns the label values of service affinity into node requirements for one cluster. */
public final class ServicePinning {
    /** For pods without a peer, at most this many places (sets of label values) are tried in a cluster. */
    private static final int MAX_PLACES = 64;

    private final PlacementRequest request;
    private final ServicePeers peers;
    private final Cluster cluster;
    private final ClusterModel model;
    private final List<String> labels;

    public ServicePinning(PlacementRequest request, ServicePeers peers, Cluster cluster) {
        this.request = request;
        this.peers = peers;
        this.cluster = cluster;
        this.model = cluster.ledger().model();
        this.labels = request.placement().serviceAffinity();
    }

    /**
     * The ways to pin the request's pods that are worth trying; at least one. All pods without a peer go to the same
     * place as the first of them, so there is one way for each place where that first pod fits.
     */
    public List<List<PodSet>> choices() {
        if (labels.isEmpty()) {
            return List.of(request.podSets());
        }
        List<Map<String, String>> places = request.podSets().stream()
                .filter(this::needsPlace)
                .findFirst()
                .map(this::placesFor)
                .orElse(List.of());
        return places.isEmpty()
                ? List.of(byPeers())
                : places.stream().map(this::pinned).toList();
    }

    /** The request's pods, pinned only where they have peers. */
    public List<PodSet> byPeers() {
        return pinned(Map.of());
    }

    /** A DaemonSet is meant for every node, so it follows existing peers but not its bundle's first pod. */
    private boolean needsPlace(PodSet pods) {
        return !peers.places().containsKey(pods.id()) && pods.kind() != RunnableKind.DAEMON_SET;
    }

    /** An update tries its previous place first, so that it moves no pod without need. */
    private List<Map<String, String>> placesFor(PodSet first) {
        PlacementRequest.Running running = request.running();
        LabelSelector before = running == null
                ? LabelSelector.EVERYTHING
                : running.pinned().getOrDefault(first.id(), LabelSelector.EVERYTHING);
        NodeFilters filters = new NodeFilters(Admission.admit(first.template(), model.objects()), model);
        NodeTable nodes = model.nodes();
        // A pod that fits only beside others of its bundle, or has no replicas yet, still needs a place.
        boolean anywhere =
                filters.nextFit(0) < 0 && (first.template().peers().canBeMetByArrivals() || first.replicas() == 0);
        IntStream slots = anywhere
                ? IntStream.iterate(nodes.next(0), slot -> slot >= 0, slot -> nodes.next(slot + 1))
                : filters.allFits();
        return slots.mapToObj(nodes::node)
                .sorted(Comparator.comparing(node -> !before.matches(node.labels())))
                .map(node -> ServicePeers.valuesAt(cluster, node.name(), labels))
                .distinct()
                .limit(BundleFit.affordableTries(MAX_PLACES, request.podSets()))
                .toList();
    }

    private List<PodSet> pinned(Map<String, String> freePlace) {
        return request.podSets().stream()
                .map(pods ->
                        pin(pods, needsPlace(pods) ? freePlace : peers.places().getOrDefault(pods.id(), Map.of())))
                .toList();
    }

    /** A value in the pod's own {@code nodeSelector} wins, and is enforced already. */
    private PodSet pin(PodSet pods, Map<String, String> place) {
        Set<String> own = pods.template().nodeSelector().labels().requirements().stream()
                .map(Requirement::key)
                .collect(Collectors.toSet());
        List<Requirement> required = new TreeMap<>(place)
                .entrySet().stream()
                        .filter(label -> !own.contains(label.getKey()))
                        .flatMap(label -> requirement(label.getKey(), label.getValue()).stream())
                        .toList();
        return pods.with(pods.template().pinnedTo(new LabelSelector(required)));
    }

    /**
     * If the cluster itself has the label value, nodes without the label inherit it. The requirement then rules out
     * only the nodes that have another value.
     */
    private Optional<Requirement> requirement(String label, String value) {
        Topology topology = model.nodes().topology(label);
        if (!value.equals(cluster.registration().labels().get(label))
                || topology.labelled().cardinality() == model.nodes().count()) {
            return Optional.of(Requirement.equal(label, value));
        }
        List<String> others = topology.values().stream()
                .filter(other -> !other.equals(value))
                .sorted()
                .toList();
        return others.isEmpty()
                ? Optional.empty()
                : Optional.of(new Requirement(label, Requirement.Operator.NOT_IN, others));
    }
}
