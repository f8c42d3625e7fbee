package dev.federation.server.control;

import dev.federation.server.scheduling.ClusterFit;
import dev.federation.server.scheduling.Rejection;
import dev.federation.server.scheduling.Scheduler;
import dev.federation.server.scheduling.affinity.Peers;
import dev.federation.server.scheduling.clusterfilter.ClusterFilters;
import dev.federation.server.scheduling.explain.Inquiry;
import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import java.util.List;
import java.util.Optional;

/** Questions about where a bundle would go. None changes anything, and each step is short. */
public final class Questions {
    private final Fleet fleet;

    Questions(Fleet fleet) {
        this.fleet = fleet;
    }

    /** Where a submission would go now; empty if it would wait. */
    public Optional<String> chosen(Request request) {
        return Scheduler.choose(request, fleet.clusters())
                .map(chosen -> chosen.cluster().name());
    }

    public List<String> clusterNames() {
        return fleet.all().stream().map(Member::name).toList();
    }

    /** Those that the request may go to. */
    public List<String> clusterNames(Request request) {
        return fleet.all().stream()
                .map(member -> member.cluster)
                .filter(request::mayGoTo)
                .map(Cluster::name)
                .toList();
    }

    public Inquiry inquire(Request request) {
        return new Inquiry(request, fleet.clusters());
    }

    /** Empty if the cluster has been removed. */
    public Optional<Inquiry.Answer> ask(Inquiry inquiry, String cluster, boolean listNodes, List<String> unchecked) {
        return fleet.find(cluster).map(member -> inquiry.ask(member.cluster, listNodes, unchecked));
    }

    /**
     * For pods that another system will create in the cluster, so that the agent's limits and other workloads' names do
     * not matter. Empty if they fit, or if no such cluster is registered.
     */
    public Optional<Rejection> objectionToGuest(Request request, String name) {
        return fleet.find(name)
                .map(member -> member.cluster)
                .flatMap(cluster -> ClusterFilters.firstObjectionToGuest(request, cluster)
                        .map(Rejection::of)
                        .or(() -> Rejection.of(
                                ClusterFit.of(request, Peers.of(request, List.of(cluster), false), cluster, true),
                                request)));
    }
}
