package dev.federation.cli;

import dev.federation.api.client.TokenSummary;
import dev.federation.api.label.Selectors;
import dev.federation.api.rest.AuditEntry;
import dev.federation.api.rest.ClusterView;
import dev.federation.api.rest.NamespaceView;
import dev.federation.api.rest.SelectorView;
import dev.federation.api.rest.WorkloadView;
import tools.jackson.databind.JsonNode;

/** The columns of each type. */
final class Tables {
    private Tables() {}

    static Columns<WorkloadView> workloads(boolean namespaces, boolean wide) {
        return new Columns<WorkloadView>()
                .andIf(namespaces, "NAMESPACE", WorkloadView::namespace)
                .and("NAME", WorkloadView::name)
                .and("PHASE", WorkloadView::phase)
                .and("CLUSTER", Lines::clustersOf)
                .and("READY", Lines::ready)
                .and("REVISION", WorkloadView::revision)
                .andIf(wide, "EXIT", WorkloadView::exitCode)
                .andIf(wide, "CREATED", workload -> Lines.time(workload.createdAt()))
                .andIf(wide, "LABELS", workload -> Lines.pairs(workload.labels()))
                .and("MESSAGE", Lines::why);
    }

    static Columns<ClusterView> clusters(boolean wide) {
        return new Columns<ClusterView>()
                .and("NAME", ClusterView::name)
                .and("STATE", cluster -> cluster.state() + (cluster.cordoned() ? ",Cordoned" : ""))
                .and("NODES", ClusterView::nodes)
                .and("WORKLOADS", ClusterView::workloads)
                .and("LABELS", cluster -> Lines.pairs(cluster.labels()))
                .andIf(wide, "WEIGHT", ClusterView::weight)
                .andIf(wide, "TAINTS", cluster -> Lines.joined(cluster.taints()))
                .andIf(wide, "KUBERNETES", ClusterView::kubernetesVersion)
                .andIf(wide, "AGENT", ClusterView::agentVersion)
                .andIf(wide, "SEEN", cluster -> Lines.time(cluster.lastSeen()))
                .and("MESSAGE", ClusterView::message);
    }

    static Columns<NamespaceView> namespaces() {
        return new Columns<NamespaceView>()
                .and("NAME", NamespaceView::name)
                .and("WEIGHT", NamespaceView::weight)
                .and("WAITING", NamespaceView::waiting)
                .and("QUOTA", namespace -> Lines.pairs(namespace.quota()))
                .and("USAGE", namespace -> Lines.pairs(namespace.usage()))
                .and("CLUSTERS", Tables::clustersOf);
    }

    static String clustersOf(NamespaceView namespace) {
        SelectorView selector = namespace.clusterSelector();
        return selector == null ? "all" : Selectors.format(selector.toSelector());
    }

    static Columns<TokenSummary> tokens() {
        return new Columns<TokenSummary>()
                .and("ID", TokenSummary::id)
                .and("ROLE", TokenSummary::role)
                .and("NAMESPACES", token -> Lines.joined(token.namespaces()))
                .and("CLUSTER", TokenSummary::cluster)
                .and("CREATED", token -> Lines.time(token.createdAt()))
                .and("EXPIRES", token -> Lines.time(token.expiresAt()));
    }

    static Columns<JsonNode> checks() {
        return new Columns<JsonNode>()
                .and("NAME", check -> check.path("name").asString(""))
                .and("TYPE", check -> check.path("type").asString(""))
                .and("REQUIRED", check -> check.path("required").asBoolean(false));
    }

    static Columns<AuditEntry> audit(boolean wide) {
        return new Columns<AuditEntry>()
                .and("TIME", entry -> Lines.time(entry.time()))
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
