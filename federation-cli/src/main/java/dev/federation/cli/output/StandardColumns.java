package dev.federation.cli.output;

import dev.federation.api.client.TokenSummary;
import dev.federation.api.label.Selectors;
import dev.federation.api.rest.AuditEntry;
import dev.federation.api.rest.ClusterView;
import dev.federation.api.rest.NamespaceView;
import dev.federation.api.rest.SelectorView;
import dev.federation.api.rest.WorkloadView;
import tools.jackson.databind.JsonNode;

/** The table columns for each type of object that {@code get} lists. */
public final class StandardColumns {
    private StandardColumns() {}

    public static Columns<WorkloadView> workloads(boolean namespaces, boolean wide) {
        return new Columns<WorkloadView>()
                .andIf(namespaces, "NAMESPACE", WorkloadView::namespace)
                .and("NAME", WorkloadView::name)
                .and("PHASE", WorkloadView::phase)
                .and("CLUSTER", TerminalText::clustersOf)
                .and("READY", TerminalText::ready)
                .and("REVISION", WorkloadView::revision)
                .andIf(wide, "EXIT", WorkloadView::exitCode)
                .andIf(wide, "CREATED", workload -> TerminalText.time(workload.createdAt()))
                .andIf(wide, "LABELS", workload -> TerminalText.pairs(workload.labels()))
                .and("MESSAGE", TerminalText::reasonAndMessage);
    }

    public static Columns<ClusterView> clusters(boolean wide) {
        return new Columns<ClusterView>()
                .and("NAME", ClusterView::name)
                .and("STATE", cluster -> cluster.state() + (cluster.cordoned() ? ",Cordoned" : ""))
                .and("NODES", ClusterView::nodes)
                .and("WORKLOADS", ClusterView::workloads)
                .and("LABELS", cluster -> TerminalText.pairs(cluster.labels()))
                .andIf(wide, "WEIGHT", ClusterView::weight)
                .andIf(wide, "TAINTS", cluster -> TerminalText.joined(cluster.taints()))
                .andIf(wide, "KUBERNETES", ClusterView::kubernetesVersion)
                .andIf(wide, "AGENT", ClusterView::agentVersion)
                .andIf(wide, "SEEN", cluster -> TerminalText.time(cluster.lastSeen()))
                .and("MESSAGE", ClusterView::message);
    }

    public static Columns<NamespaceView> namespaces() {
        return new Columns<NamespaceView>()
                .and("NAME", NamespaceView::name)
                .and("WEIGHT", NamespaceView::weight)
                .and("WAITING", NamespaceView::waiting)
                .and("QUOTA", namespace -> TerminalText.pairs(namespace.quota()))
                .and("USAGE", namespace -> TerminalText.pairs(namespace.usage()))
                .and("CLUSTERS", StandardColumns::clustersOf);
    }

    public static String clustersOf(NamespaceView namespace) {
        SelectorView selector = namespace.clusterSelector();
        return selector == null ? "all" : Selectors.format(selector.toSelector());
    }

    public static Columns<TokenSummary> tokens() {
        return new Columns<TokenSummary>()
                .and("ID", TokenSummary::id)
                .and("ROLE", TokenSummary::role)
                .and("NAMESPACES", token -> TerminalText.joined(token.namespaces()))
                .and("CLUSTER", TokenSummary::cluster)
                .and("CREATED", token -> TerminalText.time(token.createdAt()))
                .and("EXPIRES", token -> TerminalText.time(token.expiresAt()));
    }

    public static Columns<JsonNode> checks() {
        return new Columns<JsonNode>()
                .and("NAME", check -> check.path("name").asString(""))
                .and("TYPE", check -> check.path("type").asString(""))
                .and("REQUIRED", check -> check.path("required").asBoolean(false));
    }

    public static Columns<AuditEntry> audit(boolean wide) {
        return new Columns<AuditEntry>()
                .and("TIME", entry -> TerminalText.time(entry.time()))
                .and("OUTCOME", AuditEntry::outcome)
                .and("STATUS", AuditEntry::status)
                .and("METHOD", AuditEntry::method)
                .and("PATH", entry -> entry.path().replaceFirst("^/api/v1", ""))
                .and("NAME", AuditEntry::name)
                .andIf(wide, "ROLE", AuditEntry::role)
                .andIf(wide, "ADDRESS", AuditEntry::address)
                .and("SUBJECT", AuditEntry::subject);
    }
}
