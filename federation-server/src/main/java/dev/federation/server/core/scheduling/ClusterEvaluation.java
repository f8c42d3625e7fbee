package dev.federation.server.core.scheduling;

import dev.federation.api.facts.PodSet;
import dev.federation.api.rest.Reason;
import dev.federation.server.core.scheduling.affinity.ServicePeers;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.cluster.NodePool;
import dev.federation.server.core.scheduling.clusterfilter.ClusterFilters;
import dev.federation.server.core.scheduling.fit.Fit;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tries a workload in one cluster: the cluster filters, then existing nodes, then nodes that the autoscaler can add.
 */
public final class ClusterEvaluation {
    public static final String SCALABLE_NODES = "ScalableNodes";

    private final QueuedWorkload workload;
    private final Cluster cluster;
    private final ServicePeers peers;
    private final ClusterOverrides overrides;
    private final PlacementRequest request;
    private final @Nullable Reason objection;
    private final CycleState cycle;
    private @Nullable Fit explained;

    public ClusterEvaluation(
            QueuedWorkload workload,
            ServicePeers peers,
            Cluster cluster,
            ClusterOverrides overrides,
            CycleState cycle) {
        this.cycle = cycle;
        this.workload = workload;
        this.cluster = cluster;
        this.peers = peers;
        this.overrides = overrides;
        this.request = workload.in(cluster, overrides);
        this.objection = ClusterFilters.firstObjection(request, cluster).orElse(null);
    }

    public PlacementRequest request() {
        return request;
    }

    public Optional<Rejection> objection() {
        return Optional.ofNullable(objection).map(Rejection::of);
    }

    public Optional<Decision.Chosen> onRealNodes() {
        return objection().isEmpty() ? chosen(fit(false)) : Optional.empty();
    }

    /** Like {@link #onRealNodes}, but a failure gathers its reasons at once, which saves {@link #rejection} a fit. */
    Optional<Decision.Chosen> onRealNodesOrWhyNot() {
        if (objection().isPresent()) {
            return Optional.empty();
        }
        explained = fit(true);
        return chosen(explained);
    }

    public Optional<Decision.Chosen> onScalableNodes() {
        return canScale() && objection().isEmpty() ? chosen(scaledFit(false)) : Optional.empty();
    }

    public Optional<Decision.Chosen> onAnyNodes() {
        return onRealNodes().or(this::onScalableNodes);
    }

    /** Why the evaluation failed. Call it only after a failure. It visits every node. */
    public Rejection rejection() {
        return objection().or(this::nodeRejection).orElseThrow(() -> {
            // The failure was cached in an earlier turn, and room has come free since.
            cycle.forget(cluster);
            return new CycleState.Paused();
        });
    }

    /** Whether the pods fit the existing nodes, whatever the cluster filters say. */
    public boolean fitsRealNodes() {
        return fit(false) instanceof Fit.Fits;
    }

    /**
     * How many of the runnable's pods found no node: zero if all pods fit, and negative if something else is in the
     * way. Unlike the other methods, this one caches no list of nodes in the {@link CycleState}.
     */
    int shortfall(String runnable, boolean scalable) {
        if (objection != null) {
            return -1;
        }
        return cycle.spendOn(request, cluster, () -> {
            int real = shortfall(runnable, onNodes(false, false));
            if (real == 0 || !scalable || !canScale()) {
                return real;
            }
            int scaled = shortfall(runnable, onNodes(true, false));
            return scaled < 0 || real < 0 ? scaled : Math.min(real, scaled);
        });
    }

    private static int shortfall(String runnable, Fit fit) {
        if (fit instanceof Fit.NoFit noFit && noFit.pods().id().equals(runnable)) {
            return noFit.pods().replicas() - noFit.fitted();
        }
        return fit instanceof Fit.Fits ? 0 : -1;
    }

    /** Why the pods do not fit the cluster's nodes, whatever the cluster filters say. It visits every node. */
    public Optional<Rejection> nodeRejection() {
        Optional<Rejection> real = Rejection.of(explained == null ? fit(true) : explained, request);
        if (real.isEmpty() || !canScale()) {
            return real;
        }
        return Rejection.of(scaledFit(true), request).map(scaled -> {
            List<Reason> reasons = new ArrayList<>(real.get().reasons());
            String lacks = scaled.reasons().stream().map(Reason::message).collect(Collectors.joining(", "));
            reasons.add(new Reason(SCALABLE_NODES, "Even with the nodes that it can add: " + lacks, 0));
            return new Rejection(real.get().cause(), real.get().pod(), reasons);
        });
    }

    private boolean canScale() {
        return !cluster.registration().scalableNodes().isEmpty();
    }

    private Fit fit(boolean explain) {
        return fit(false, explain);
    }

    private Fit scaledFit(boolean explain) {
        return fit(true, explain);
    }

    private Fit fit(boolean scaled, boolean explain) {
        return cycle.fit(
                new CycleState.FitKey(workload.revision(), cluster.name(), overrides, scaled, explain),
                () -> cycle.spendOn(request, cluster, () -> onNodes(scaled, explain)));
    }

    private Fit onNodes(boolean scaled, boolean explain) {
        return scaled
                ? cluster.scaledUpFor(
                        request.podSets().stream().mapToInt(PodSet::replicas).sum(), () -> onNodes(false, explain))
                : ClusterFit.of(request, peers, cluster, explain);
    }

    private Optional<Decision.Chosen> chosen(Fit fit) {
        if (!(fit instanceof Fit.Fits fits)) {
            return Optional.empty();
        }
        Duration scaleUp = Duration.ZERO;
        for (NodePool pool : cluster.registration().scalableNodes()) {
            if (pool.readyWithin().compareTo(scaleUp) > 0 && fits.allNodes().anyMatch(pool::wouldAdd)) {
                scaleUp = pool.readyWithin();
            }
        }
        return Optional.of(new Decision.Chosen(workload, cluster, request, overrides, fits, scaleUp));
    }
}
