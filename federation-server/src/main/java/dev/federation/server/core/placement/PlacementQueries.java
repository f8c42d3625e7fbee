package dev.federation.server.core.placement;

import dev.federation.api.model.placement.Spread;
import dev.federation.server.core.fleet.Fleet;
import dev.federation.server.core.fleet.Member;
import dev.federation.server.core.scheduling.ClusterFit;
import dev.federation.server.core.scheduling.CycleState;
import dev.federation.server.core.scheduling.Decision;
import dev.federation.server.core.scheduling.Rejection;
import dev.federation.server.core.scheduling.RejectionSummary;
import dev.federation.server.core.scheduling.affinity.ServicePeers;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.clusterfilter.ClusterFilters;
import dev.federation.server.core.scheduling.explain.Explainer;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.queue.TimeBudget;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Queries about where a bundle would go. None changes anything, and each step is short. */
public final class PlacementQueries {
    private final Fleet fleet;
    private final PlacementDecider decider;
    private final TimeBudget budget;

    /**
     * Where a submission would go now.
     *
     * @param chosen empty if it would wait
     * @param why the reason for that wait, if the clusters' own answers do not tell
     */
    public record Preview(List<String> chosen, @Nullable String why, Explainer explainer) {}

    /**
     * The result of one turn's work on a query.
     *
     * @param answer empty if the query is to be run again, with the same {@link CycleState}
     * @param rest how long to wait before that
     */
    public record Progress<T>(Optional<T> answer, Duration rest) {}

    public PlacementQueries(PlacementDecider decider, TimeBudget budget) {
        this.budget = budget;
        this.fleet = decider.fleet();
        this.decider = decider;
    }

    /** Runs a query for as long as the namespace's time budget allows in this turn. */
    public <T> Progress<T> workOn(String namespace, CycleState cycle, Supplier<T> query) {
        Optional<T> answer = cycle.isCostly() && !budget.allows(namespace)
                ? Optional.empty()
                : budget.run(namespace, cycle, false, false, query);
        return new Progress<>(answer, answer.isPresent() ? Duration.ZERO : budget.backoffOf(namespace));
    }

    public Preview preview(QueuedWorkload queued, CycleState cycle) {
        Decision decision = decider.preview(queued, cycle);
        String why = null;
        if (decision instanceof Decision.OverQuota over) {
            why = over.why();
        } else if (decision instanceof Decision.Unschedulable nowhere && queued.spread() != Spread.TOGETHER) {
            why = RejectionSummary.of(nowhere).orElse("It asks nothing more of any cluster now");
        }
        return new Preview(
                decision.chosen().stream()
                        .map(chosen -> chosen.cluster().name())
                        .sorted()
                        .toList(),
                why,
                new Explainer(queued, decision, fleet.clusters()));
    }

    public List<String> clusterNames() {
        return fleet.all().stream().map(Member::name).toList();
    }

    /** The clusters that the workload may go to. */
    public List<String> clusterNames(QueuedWorkload queued) {
        return fleet.all().stream()
                .map(member -> member.cluster)
                .filter(queued::mayGoTo)
                .map(Cluster::name)
                .toList();
    }

    /** Empty if the cluster has been removed. */
    public Optional<Explainer.Answer> ask(
            Explainer explainer, String cluster, boolean listNodes, List<String> unchecked, CycleState cycle) {
        return fleet.find(cluster).map(member -> explainer.ask(member.cluster, listNodes, unchecked, cycle));
    }

    /**
     * For pods that another system will create in the cluster, so that the agent's limits and other workloads' names do
     * not matter. Empty if they fit, or if no such cluster is registered.
     */
    public Optional<Rejection> objectionToGuest(PlacementRequest request, String name) {
        return fleet.find(name)
                .map(member -> member.cluster)
                .flatMap(cluster -> ClusterFilters.firstObjectionToGuest(request, cluster)
                        .map(Rejection::of)
                        .or(() -> Rejection.of(ClusterFit.of(request, ServicePeers.NONE, cluster, true), request)));
    }
}
