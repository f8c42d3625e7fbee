package dev.federation.cli.command;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.TokenSummary;
import dev.federation.api.client.WorkloadQuery;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Selectors;
import dev.federation.api.rest.ClusterView;
import dev.federation.api.rest.NamespaceView;
import dev.federation.api.rest.Page;
import dev.federation.api.rest.WorkloadView;
import dev.federation.cli.connection.RetryOption;
import dev.federation.cli.output.Columns;
import dev.federation.cli.output.OutputOption;
import dev.federation.cli.output.StandardColumns;
import dev.federation.cli.output.WatchPrinter;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "get", description = "Show workloads, clusters, namespaces, tokens, checks or the audit trail.")
public final class GetCommand extends ServerCommand {
    @Parameters(
            arity = "1..2",
            paramLabel = "TYPE [NAME]",
            hideParamSyntax = true,
            completionCandidates = ObjectType.Plurals.class,
            description = "The type is workloads, clusters, namespaces, tokens, checks or audit.")
    List<String> words = new ArrayList<>();

    @Option(
            names = {"-A", "--all-namespaces"},
            description = "The workloads of every namespace that you may read.")
    boolean allNamespaces;

    @Option(
            names = {"-l", "--selector"},
            paramLabel = "SELECTOR",
            description = "The workloads or clusters with these labels.")
    @Nullable
    String selector;

    @Option(
            names = "--phase",
            paramLabel = "PHASES",
            description = "The workloads in these phases, as in Pending,Failed.")
    @Nullable
    String phase;

    @Option(names = "--cluster", paramLabel = "CLUSTER", description = "The workloads in this cluster.")
    @Nullable
    String cluster;

    @Option(
            names = {"-w", "--watch"},
            description = "Go on to show each change to the workloads.")
    boolean watch;

    @Mixin
    AuditOptions audit = new AuditOptions();

    @Mixin
    OutputOption output = new OutputOption();

    @Mixin
    RetryOption retry = new RetryOption();

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        TypeAndName one = words.size() == 1 && !words.get(0).contains("/") ? null : TypeAndName.of(words);
        ObjectType type = one == null ? ObjectType.parse(words.get(0)) : one.type();
        String name = one == null ? null : one.name();
        rejectUnusedOptions(type, name != null);
        WorkloadQuery query = new WorkloadQuery(allNamespaces ? null : namespace(), selector, phase, cluster);
        if (watch) {
            retry.waitingClient(client, err).watch(query, new WatchPrinter(out, output, allNamespaces, name));
            return 0;
        }
        switch (type) {
            case WORKLOAD ->
                show(
                        out,
                        name != null,
                        name == null ? client.workloads(query) : List.of(client.workload(namespace(), name)),
                        WorkloadView::name,
                        StandardColumns.workloads(allNamespaces, output.wide()));
            case CLUSTER ->
                show(
                        out,
                        name != null,
                        name == null ? selected(client) : List.of(client.cluster(name)),
                        ClusterView::name,
                        StandardColumns.clusters(output.wide()));
            case NAMESPACE ->
                show(
                        out,
                        name != null,
                        name == null ? client.namespaces() : List.of(client.namespace(name)),
                        NamespaceView::name,
                        StandardColumns.namespaces());
            case TOKEN ->
                show(
                        out,
                        name != null,
                        name == null ? client.tokens() : List.of(client.token(name)),
                        TokenSummary::id,
                        StandardColumns.tokens());
            case CHECK ->
                show(
                        out,
                        name != null,
                        name == null ? client.checks(namespace()) : List.of(client.check(namespace(), name)),
                        check -> check.path("name").asString(""),
                        StandardColumns.checks());
            case AUDIT ->
                show(
                        out,
                        false,
                        audit.read(client, context().namespace, name),
                        entry -> requireNonNullElse(entry.name(), "-"),
                        StandardColumns.audit(output.wide()));
        }
        return 0;
    }

    /** Rejects a filter that does not apply, because ignoring it would list more than the user asked for. */
    private void rejectUnusedOptions(ObjectType type, boolean named) {
        boolean filtersWorkloads = allNamespaces || phase != null || cluster != null;
        if (named && (filtersWorkloads || selector != null)) {
            throw usageError("a name goes with none of -A, -l, --phase and --cluster");
        }
        if (type != ObjectType.WORKLOAD && (filtersWorkloads || watch)) {
            throw usageError("-A, --phase, --cluster and --watch are only for workloads");
        }
        if (type != ObjectType.AUDIT && audit.anyGiven()) {
            throw usageError("--subject, --outcome, --since and --limit are only for audit");
        }
        if (selector != null && type != ObjectType.WORKLOAD && type != ObjectType.CLUSTER) {
            throw usageError("-l is only for workloads and clusters");
        }
    }

    private List<ClusterView> selected(FederationClient client) {
        LabelSelector wanted = Selectors.parse(requireNonNullElse(selector, ""));
        return client.clusters().stream()
                .filter(each -> wanted.matches(each.labels()))
                .toList();
    }

    private <T> void show(PrintWriter out, boolean one, List<T> items, Function<T, String> name, Columns<T> columns) {
        output.print(
                out,
                one ? items.get(0) : new Page<>(items, null),
                items.stream().map(name).toList(),
                () -> columns.lines(items));
    }
}
