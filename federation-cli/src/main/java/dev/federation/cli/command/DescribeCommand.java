package dev.federation.cli.command;

import dev.federation.api.client.FederationClient;
import dev.federation.api.rest.CheckView;
import dev.federation.api.rest.ClusterView;
import dev.federation.api.rest.EventView;
import dev.federation.api.rest.NamespaceView;
import dev.federation.api.rest.NodePoolView;
import dev.federation.api.rest.PermitView;
import dev.federation.api.rest.PlacementView;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.PodStatus;
import dev.federation.cli.connection.RetryOption;
import dev.federation.cli.output.Columns;
import dev.federation.cli.output.StandardColumns;
import dev.federation.cli.output.TerminalText;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "describe", description = "Show a workload with its pods and events, a cluster or a namespace.")
public final class DescribeCommand extends ServerCommand {
    private static final Columns<PlacementView> PLACEMENTS = new Columns<PlacementView>()
            .and("CLUSTER", PlacementView::cluster)
            .and("ATTEMPT", PlacementView::attempt)
            .and("REVISION", PlacementView::revision)
            .and("READY", placement -> placement.readyReplicas() + "/" + placement.replicas())
            .and("LEAVING", PlacementView::leaving)
            .and("SILENT-SINCE", placement -> TerminalText.time(placement.lastSeen()));
    private static final Columns<NodePoolView> POOLS = new Columns<NodePoolView>()
            .and("NAME", NodePoolView::name)
            .and("COUNT", NodePoolView::count)
            .and("READY-WITHIN", NodePoolView::readyWithin)
            .and("ALLOCATABLE", pool -> TerminalText.pairs(pool.allocatable()))
            .and("LABELS", pool -> TerminalText.pairs(pool.labels()))
            .and("TAINTS", pool -> TerminalText.joined(pool.taints()));

    @Parameters(
            arity = "1..2",
            paramLabel = "[TYPE] NAME",
            hideParamSyntax = true,
            description = "The type is workload (default), cluster or namespace.")
    List<String> words = new ArrayList<>();

    @Mixin
    RetryOption retry = new RetryOption();

    private final List<String> lines = new ArrayList<>();

    private record Pod(String cluster, PodStatus status) {}

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        TypeAndName target = TypeAndName.of(words);
        switch (target.type()) {
            case WORKLOAD ->
                describe(client.workload(namespace(), target.name()), client.events(namespace(), target.name()));
            case CLUSTER -> describe(client.cluster(target.name()));
            case NAMESPACE -> describe(client.namespace(target.name()));
            case TOKEN, CHECK, AUDIT ->
                throw usageError("only workloads, clusters and namespaces are described; use get -o yaml");
        }
        lines.forEach(out::println);
        return 0;
    }

    private void describe(WorkloadView workload, List<EventView> events) {
        field("Name", workload.name());
        field("Namespace", workload.namespace());
        field("Revision", workload.revision());
        field("Labels", TerminalText.pairs(workload.labels()));
        field("Phase", workload.phase());
        field("Cluster", TerminalText.clustersOf(workload));
        field("Ready", TerminalText.ready(workload));
        field("Reason", workload.reason());
        field("Message", workload.message());
        field("Exit code", workload.exitCode());
        field("Created", TerminalText.time(workload.createdAt()));
        field("Finished", TerminalText.time(workload.finishedAt()));
        PermitView permit = workload.permit();
        if (permit != null) {
            field("Permit", "for " + permit.cluster() + ", times out at " + TerminalText.time(permit.timesOutAt()));
        }
        section(
                "Checks",
                workload.checks(),
                new Columns<CheckView>()
                        .and("NAME", CheckView::name)
                        .and("TYPE", CheckView::type)
                        .and("OUTCOME", CheckView::outcome)
                        .and("BY", CheckView::answeredBy)
                        .and("MESSAGE", CheckView::message));
        section("Placements", workload.placements(), PLACEMENTS);
        List<Pod> pods = workload.placements().stream()
                .flatMap(placement -> placement.pods().stream().map(pod -> new Pod(placement.cluster(), pod)))
                .toList();
        section(
                "Pods",
                pods,
                new Columns<Pod>()
                        .and("NAME", pod -> pod.status().name())
                        .and("CLUSTER", Pod::cluster)
                        .and("NODE", pod -> pod.status().node())
                        .and("PHASE", pod -> pod.status().phase())
                        .and("EXIT", pod -> pod.status().exitCode())
                        .and("REASON", pod -> pod.status().reason()));
        section(
                "Events",
                events,
                new Columns<EventView>()
                        .and("TIME", event -> TerminalText.time(event.time()))
                        .and("REASON", EventView::reason)
                        .and("CLUSTER", EventView::cluster)
                        .and("MESSAGE", EventView::message));
    }

    private void describe(ClusterView cluster) {
        field("Name", cluster.name());
        field("Labels", TerminalText.pairs(cluster.labels()));
        field("Taints", TerminalText.joined(cluster.taints()));
        field("Cordoned", cluster.cordoned());
        field("Weight", cluster.weight());
        field("State", cluster.state());
        field("Message", cluster.message());
        field("Last seen", TerminalText.time(cluster.lastSeen()));
        field("Kubernetes", cluster.kubernetesVersion());
        field("Agent", cluster.agentVersion());
        field("Nodes", cluster.nodes());
        field("Workloads", cluster.workloads());
        section(
                "Resources",
                cluster.allocatable().keySet().stream().sorted().toList(),
                new Columns<String>()
                        .and("NAME", resource -> resource)
                        .and("USED", resource -> cluster.used().getOrDefault(resource, "0"))
                        .and("ALLOCATABLE", resource -> cluster.allocatable().get(resource)));
        section("Scalable nodes", cluster.scalableNodes(), POOLS);
    }

    private void describe(NamespaceView namespace) {
        field("Name", namespace.name());
        field("Weight", namespace.weight());
        field("Waiting", namespace.waiting());
        field("Clusters", StandardColumns.clustersOf(namespace));
        section(
                "Resources",
                namespace.usage().keySet().stream().sorted().toList(),
                new Columns<String>()
                        .and("NAME", resource -> resource)
                        .and("USED", namespace.usage()::get)
                        .and("QUOTA", namespace.quota()::get));
    }

    private void field(String title, @Nullable Object value) {
        String text = Objects.toString(value, "");
        if (!text.isEmpty()) {
            lines.add("%-12s%s".formatted(title + ":", TerminalText.printable(text)));
        }
    }

    private <T> void section(String title, List<T> items, Columns<T> columns) {
        if (!items.isEmpty()) {
            lines.add(title + ":");
            columns.lines(items).forEach(line -> lines.add("  " + line));
        }
    }
}
