package dev.federation.server.core.scheduling.claims;

import dev.federation.api.facts.ClaimFact;
import dev.federation.api.model.placement.Spread;
import dev.federation.api.rest.ClusterState;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Finds the clusters that have a bundle's data. An unreachable cluster is judged by its last snapshot. */
public final class ClaimLocator {
    private static final String OPT_OUT_HINT = "; set followClaims: false to start without that data";

    private ClaimLocator() {}

    /** The workload, restricted to the clusters that have all of its existing PVCs. */
    public static QueuedWorkload follow(QueuedWorkload workload, Collection<Cluster> fleet) {
        PlacementRequest request = workload.request();
        if (request.claims() != null) {
            return workload;
        }
        Optional<String> leftBehind = leftBehind(workload, fleet);
        if (leftBehind.isPresent()) {
            return workload.with(new PlacementRequest.Claims(Set.of(), leftBehind.get() + OPT_OUT_HINT));
        }
        Set<String> common = null;
        List<String> places = new ArrayList<>();
        for (ClaimName claim : ClaimName.followedBy(workload)) {
            Set<String> sites = clustersWith(claim, request, fleet);
            if (sites.isEmpty()) {
                continue;
            }
            String place = claim + " is in "
                    + String.join(" and ", sites.stream().limit(4).toList());
            if (!claim.isCreatedBy(request)) {
                // A PVC that is only mounted cannot come up empty. Where it is missing, VolumeBinding objects.
                fleet.stream()
                        .filter(cluster ->
                                claim.in(cluster, request.namespace()).isEmpty())
                        .forEach(cluster -> sites.add(cluster.name()));
            } else if (sites.size() > 1 && isAmbiguous(claim, workload, fleet)) {
                return workload.with(new PlacementRequest.Claims(
                        Set.of(), place + ", which may hold different data; choose one with clusterSelector"));
            }
            places.add(place);
            if (common == null) {
                common = sites;
            } else {
                common.retainAll(sites);
            }
        }
        return common == null
                ? followKept(workload, fleet)
                : workload.with(new PlacementRequest.Claims(
                        common, String.join(", ", places.stream().limit(4).toList()) + OPT_OUT_HINT));
    }

    /**
     * The data that a duplicated or divided revision would abandon, because it selects none of the clusters that the
     * workload is in.
     */
    private static Optional<String> leftBehind(QueuedWorkload workload, Collection<Cluster> fleet) {
        if (!workload.followsClaims() || workload.spread() == Spread.TOGETHER || workload.hasBegun()) {
            return Optional.empty();
        }
        PlacementRequest request = workload.request();
        List<Cluster> present = fleet.stream()
                .filter(cluster -> workload.copyIn(cluster).isPresent())
                .toList();
        return present.stream().anyMatch(cluster -> cluster.isSelectedBy(request))
                ? Optional.empty()
                : present.stream()
                        .flatMap(cluster -> ClaimName.namedBy(workload, List.of()).stream()
                                .filter(claim -> claim.isCreatedBy(request) && isBound(claim, request, cluster))
                                .map(claim -> claim + " is in " + cluster.name()))
                        .findFirst();
    }

    /**
     * Sends the workload to the cluster where an earlier workload of its name kept objects, if the bundle still selects
     * that cluster. Snapshots cannot tell, because they do not show Secrets.
     */
    private static QueuedWorkload followKept(QueuedWorkload workload, Collection<Cluster> fleet) {
        return fleet.stream()
                .filter(cluster -> workload.followsClaims()
                        && workload.spread() == Spread.TOGETHER
                        && cluster.name().equals(workload.keptIn())
                        && cluster.isSelectedBy(workload.request()))
                .findFirst()
                .map(cluster -> workload.with(new PlacementRequest.Claims(
                        Set.of(cluster.name()), "The objects that it kept are in " + cluster.name() + OPT_OUT_HINT)))
                .orElse(workload);
    }

    /**
     * The clusters that have the PVC, narrowed by preference: where it is in use or bound, then those that the bundle
     * selects, then where it is in use, then where it is bound. An unbound PVC holds no data, so it does not draw the
     * work back to a cluster that failed to start it.
     */
    private static Set<String> clustersWith(ClaimName claim, PlacementRequest request, Collection<Cluster> fleet) {
        Predicate<Cluster> used = cluster -> claim.isUsedIn(cluster, request);
        Predicate<Cluster> bound = cluster -> isBound(claim, request, cluster);
        Predicate<Cluster> unbound =
                cluster -> !claim.in(cluster, request.namespace()).isEmpty()
                        && !request.avoided().containsKey(cluster.name());
        List<Cluster> having = fleet.stream()
                .filter(cluster -> cluster.state() != ClusterState.OFFLINE)
                .filter(used.or(bound).or(unbound))
                .toList();
        Predicate<Cluster> selected = cluster -> cluster.isSelectedBy(request);
        for (Predicate<Cluster> better : List.of(used.or(bound), selected, used, bound)) {
            List<Cluster> best = having.stream().filter(better).toList();
            having = best.isEmpty() ? having : best;
        }
        return having.stream().map(Cluster::name).collect(Collectors.toCollection(TreeSet::new));
    }

    /**
     * Whether several clusters have a volume for the PVC and none is in use. A forced move or a failover leaves a stale
     * volume behind, and nothing here shows which one was written last.
     */
    private static boolean isAmbiguous(ClaimName claim, QueuedWorkload workload, Collection<Cluster> fleet) {
        PlacementRequest request = workload.request();
        List<Cluster> selected = fleet.stream()
                .filter(cluster -> cluster.state() != ClusterState.OFFLINE && cluster.isSelectedBy(request))
                .toList();
        return workload.spread() == Spread.TOGETHER
                && workload.copies().isEmpty()
                && request.podSets().stream().anyMatch(pods -> !pods.finishes())
                && selected.stream().noneMatch(cluster -> claim.isUsedIn(cluster, request))
                && selected.stream()
                                .filter(cluster -> isBound(claim, request, cluster))
                                .count()
                        > 1;
    }

    private static boolean isBound(ClaimName claim, PlacementRequest request, Cluster cluster) {
        return claim.in(cluster, request.namespace()).stream()
                .anyMatch(found -> found.state() != ClaimFact.State.UNBOUND);
    }
}
