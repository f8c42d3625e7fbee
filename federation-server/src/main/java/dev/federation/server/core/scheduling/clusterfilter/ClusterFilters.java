package dev.federation.server.core.scheduling.clusterfilter;

import dev.federation.api.rest.ClusterState;
import dev.federation.api.rest.Reason;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The registry of cluster filters. */
public final class ClusterFilters {
    /** The name of the only filter that can tell apart requests which differ only in their objects' names. */
    public static final String CONFLICT = new Conflict().name();

    /** The names of the filters that express a person's choice of clusters, rather than a passing condition. */
    public static final Set<String> SELECTORS =
            Set.of(new NamespaceClusterSelector().name(), new ClusterSelector().name());

    /** The name of the one filter whose answer for a cluster depends on what other clusters hold. */
    public static final String FOLLOW_CLAIMS = new FollowClaims().name();

    /** The name of the one filter whose answer depends on the pods' requests and on the cluster's defaults for them. */
    public static final String REQUESTS = new RequestsUnderQuota().name();

    /** The most lasting causes come first, since only the first objection is reported. */
    private static final List<ClusterFilter> ALL = List.of(
            new NamespaceClusterSelector(),
            new ClusterSelector(),
            new RequiredCluster(),
            new FollowClaims(),
            new ClusterTaints(),
            new Cordoned(),
            new ClusterReady(),
            new CompatibleOverrides(),
            new AllowedNamespace(),
            new AllowedKinds(),
            new ServedVersions(),
            new AgentFeatures(),
            new RequestsUnderQuota(),
            new RecentlyWithdrawn(),
            new Conflict());

    private ClusterFilters() {}

    public static Stream<String> names() {
        return ALL.stream().map(ClusterFilter::name);
    }

    public static Optional<Reason> firstObjection(PlacementRequest request, Cluster cluster) {
        return first(ALL, request, cluster);
    }

    /** Like {@link #firstObjection}, but as if the cluster were {@code Ready}. For explaining an offline cluster. */
    public static Optional<Reason> firstObjectionIfReady(PlacementRequest request, Cluster cluster) {
        return first(
                ALL.stream().filter(filter -> !(filter instanceof ClusterReady)).toList(), request, cluster);
    }

    /**
     * Why a duplicated or divided bundle leaves the cluster out. A {@code Stale} cluster is not left out, because it
     * may soon be back.
     */
    public static Optional<Reason> firstExclusion(PlacementRequest request, Cluster cluster) {
        return first(
                        List.of(
                                new NamespaceClusterSelector(),
                                new ClusterSelector(),
                                new ClusterTaints(),
                                new Cordoned(),
                                new ClusterReady()),
                        request,
                        cluster)
                .filter(reason -> cluster.state() != ClusterState.STALE
                        || !reason.filter().equals(new ClusterReady().name()));
    }

    /**
     * For a pod that another system will create, as in the scheduler extender. Such a pod has no Placement, and the
     * agent's limits do not apply to it.
     */
    public static Optional<Reason> firstObjectionToGuest(PlacementRequest request, Cluster cluster) {
        return first(List.of(new NamespaceClusterSelector(), new ClusterReady(), new Cordoned()), request, cluster);
    }

    private static Optional<Reason> first(List<ClusterFilter> filters, PlacementRequest request, Cluster cluster) {
        for (ClusterFilter filter : filters) {
            Optional<String> objection = filter.objection(request, cluster);
            if (objection.isPresent()) {
                return Optional.of(new Reason(filter.name(), objection.get(), 0));
            }
        }
        return Optional.empty();
    }
}
