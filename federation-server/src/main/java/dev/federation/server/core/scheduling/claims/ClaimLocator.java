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

/** Finds the clusters that have a bundle's data. One that cannot be seen counts by its last snapshot. */
public final class ClaimLocator {
    private static final String OPT_OUT_HINT = "; set followClaims: false to start without";

    private ClaimLocator() {}

    /** The ticket, restricted to the clusters that have every one of its PVCs that exists. */
    public static QueuedWorkload follow(QueuedWorkload ticket, Collection<Cluster> fleet) {
        PlacementRequest request = ticket.request();
        if (request.claims() != null || request.tie() != null) {
            return ticket;
        }
        Optional<String> leftBehind = leftBehind(ticket, fleet);
        if (leftBehind.isPresent()) {
            return ticket.with(new PlacementRequest.Claims(Set.of(), leftBehind.get() + OPT_OUT_HINT));
        }
        Set<String> common = null;
        List<String> places = new ArrayList<>();
        for (ClaimName claim : ClaimName.followedBy(ticket)) {
            Set<String> sites = clustersWith(claim, request, fleet);
            if (sites.isEmpty()) {
                continue;
            }
            String place = claim + " is in "
                    + String.join(" and ", sites.stream().limit(4).toList());
            if (!claim.isCreatedBy(request)) {
                // Where it does not exist, no empty volume can come of it, and VolumeBinding gives the reason.
                fleet.stream()
                        .filter(cluster ->
                                claim.in(cluster, request.namespace()).isEmpty())
                        .forEach(cluster -> sites.add(cluster.name()));
            } else if (sites.size() > 1 && isAmbiguous(claim, ticket, fleet)) {
                return ticket.with(new PlacementRequest.Claims(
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
                ? followKept(ticket, fleet)
                : ticket.with(new PlacementRequest.Claims(
                        common, String.join(", ", places.stream().limit(4).toList()) + OPT_OUT_HINT));
    }

    /** The data that a spread revision would abandon, since it selects none of the clusters that the workload is in. */
    private static Optional<String> leftBehind(QueuedWorkload ticket, Collection<Cluster> fleet) {
        if (!ticket.followsClaims() || ticket.spread() == Spread.TOGETHER || ticket.hasBegun()) {
            return Optional.empty();
        }
        PlacementRequest request = ticket.request();
        List<Cluster> present = fleet.stream()
                .filter(cluster -> ticket.copyIn(cluster).isPresent())
                .toList();
        return present.stream().anyMatch(cluster -> cluster.isSelectedBy(request))
                ? Optional.empty()
                : present.stream()
                        .flatMap(cluster -> ClaimName.namedBy(ticket, List.of()).stream()
                                .filter(claim -> claim.isCreatedBy(request) && isBound(claim, request, cluster))
                                .map(claim -> claim + " is in " + cluster.name()))
                        .findFirst();
    }

    /** No snapshot shows a kept Secret, so this goes by where it was left, if the bundle still selects that cluster. */
    private static QueuedWorkload followKept(QueuedWorkload ticket, Collection<Cluster> fleet) {
        return fleet.stream()
                .filter(cluster -> ticket.followsClaims()
                        && ticket.spread() == Spread.TOGETHER
                        && cluster.name().equals(ticket.keptIn())
                        && cluster.isSelectedBy(ticket.request()))
                .findFirst()
                .map(cluster -> ticket.with(new PlacementRequest.Claims(
                        Set.of(cluster.name()), "The objects that it kept are in " + cluster.name() + OPT_OUT_HINT)))
                .orElse(ticket);
    }

    /**
     * Of the clusters that have it, those that the bundle selects, then those where it is in use, then those where it
     * has a volume. An unbound one holds no data, so it does not call the work back to a cluster that failed to start
     * it.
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
     * A forced move or a failover leaves a stale volume behind, and nothing here tells which one a database last wrote.
     */
    private static boolean isAmbiguous(ClaimName claim, QueuedWorkload ticket, Collection<Cluster> fleet) {
        PlacementRequest request = ticket.request();
        List<Cluster> selected = fleet.stream()
                .filter(cluster -> cluster.state() != ClusterState.OFFLINE && cluster.isSelectedBy(request))
                .toList();
        return ticket.spread() == Spread.TOGETHER
                && ticket.copies().isEmpty()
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
