package dev.federation.server.control;

import dev.federation.api.placement.Spread;
import dev.federation.server.scheduling.ClusterFit;
import dev.federation.server.scheduling.Decision;
import dev.federation.server.scheduling.Effort;
import dev.federation.server.scheduling.Rejection;
import dev.federation.server.scheduling.Summary;
import dev.federation.server.scheduling.affinity.Peers;
import dev.federation.server.scheduling.clusterfilter.ClusterFilters;
import dev.federation.server.scheduling.explain.Inquiry;
import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import dev.federation.server.scheduling.fleet.Ticket;
import dev.federation.server.scheduling.queue.TimeBudget;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Questions about where a bundle would go. None changes anything, and each step is short. */
public final class Questions {
    private final Fleet fleet;
    private final Judge judge;
    private final TimeBudget budget;

    /**
     * Where a submission would go now.
     *
     * @param chosen empty if it would wait
     * @param why it would wait, where the clusters' own answers would not say
     */
    public record Preview(List<String> chosen, @Nullable String why, Inquiry inquiry) {}

    /**
     * What came of one turn's work on a question.
     *
     * @param answer empty if it is to be asked again, with the same effort
     * @param rest how long to wait before that
     */
    public record Progress<T>(Optional<T> answer, Duration rest) {}

    Questions(Judge judge, TimeBudget budget) {
        this.budget = budget;
        this.fleet = judge.fleet();
        this.judge = judge;
    }

    /** Works on a question for as long as the namespace's costly questions may take of this turn. */
    public <T> Progress<T> workOn(String namespace, Effort effort, Supplier<T> question) {
        Optional<T> answer = effort.isCostly() && !budget.allows(namespace)
                ? Optional.empty()
                : budget.run(namespace, effort, false, false, question);
        return new Progress<>(answer, answer.isPresent() ? Duration.ZERO : budget.restOf(namespace));
    }

    public Preview preview(Ticket ticket, Effort effort) {
        Decision decision = judge.preview(ticket, effort);
        String why = null;
        if (decision instanceof Decision.OverQuota over) {
            why = over.why();
        } else if (decision instanceof Decision.Nowhere nowhere && ticket.spread() != Spread.TOGETHER) {
            why = Summary.of(nowhere).orElse("It asks nothing more of any cluster now");
        }
        return new Preview(
                decision.chosen().stream()
                        .map(chosen -> chosen.cluster().name())
                        .sorted()
                        .toList(),
                why,
                new Inquiry(ticket, decision, fleet.clusters()));
    }

    public List<String> clusterNames() {
        return fleet.all().stream().map(Member::name).toList();
    }

    /** Those that the ticket may go to. */
    public List<String> clusterNames(Ticket ticket) {
        return fleet.all().stream()
                .map(member -> member.cluster)
                .filter(ticket::mayGoTo)
                .map(Cluster::name)
                .toList();
    }

    /** Empty if the cluster has been removed. */
    public Optional<Inquiry.Answer> ask(
            Inquiry inquiry, String cluster, boolean listNodes, List<String> unchecked, Effort effort) {
        return fleet.find(cluster).map(member -> inquiry.ask(member.cluster, listNodes, unchecked, effort));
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
                        .or(() -> Rejection.of(ClusterFit.of(request, Peers.NONE, cluster, true), request)));
    }
}
