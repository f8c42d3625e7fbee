package dev.federation.cli.command.workload;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.client.FederationClient;
import dev.federation.api.rest.Explanation;
import dev.federation.api.rest.Explanation.Verdict;
import dev.federation.cli.command.ExitCodes;
import dev.federation.cli.command.ServerCommand;
import dev.federation.cli.connection.RetryOption;
import dev.federation.cli.output.Columns;
import dev.federation.cli.output.OutputOption;
import dev.federation.cli.output.TerminalText;
import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "explain",
        description = "Say where a manifest would go now, and why not elsewhere. It changes nothing.",
        footer = "%nExits with 1 if it would have to wait.")
public final class ExplainCommand extends ServerCommand {
    @Mixin
    ManifestOptions manifest = new ManifestOptions();

    @Option(names = "--unique-names", description = "As if its Pods, Jobs, ConfigMaps and Secrets had a suffix.")
    boolean uniqueNames;

    @Mixin
    OutputOption output = new OutputOption();

    @Mixin
    RetryOption retry = new RetryOption();

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        manifest.read(context().stdin, err);
        boolean nodes = output.format != OutputOption.Format.TABLE;
        Explanation explanation =
                manifest.send(() -> client.explain(namespace(), manifest.submission(uniqueNames, false), nodes));
        manifest.warn(explanation.warnings(), err);
        Columns<Verdict> columns = new Columns<Verdict>()
                .and("CLUSTER", Verdict::name)
                .and("STATE", Verdict::state)
                .and("FITS", verdict -> verdict.fits() ? "yes" : "no")
                .and("CHOSEN", verdict -> explanation.chosen().contains(verdict.name()) ? "yes" : "no")
                .andIf(
                        explanation.clusters().stream().anyMatch(verdict -> verdict.replicas() != null),
                        "REPLICAS",
                        Verdict::replicas)
                .andIf(
                        output.wide(),
                        "NODES",
                        verdict -> TerminalText.joined(requireNonNullElse(verdict.feasibleNodes(), List.<String>of())))
                .and("MESSAGE", ExplainCommand::why);
        output.print(out, explanation, explanation.chosen(), () -> columns.lines(explanation.clusters()));
        if (explanation.chosen().isEmpty()) {
            err.println("error: it would wait: "
                    + TerminalText.printable(requireNonNullElse(explanation.message(), "no cluster fits")));
            return ExitCodes.FAILURE;
        }
        return 0;
    }

    private static String why(Verdict verdict) {
        Stream<String> reasons = verdict.reasons().stream()
                .map(reason -> reason.message()
                        + switch (reason.nodes()) {
                            case 0 -> "";
                            case 1 -> " (1 node)";
                            default -> " (" + reason.nodes() + " nodes)";
                        });
        Stream<String> unchecked = verdict.unchecked().stream().map(what -> "not checked: " + what);
        return (verdict.pod() == null ? "" : verdict.pod() + ": ")
                + Stream.concat(reasons, unchecked).collect(Collectors.joining("; "));
    }
}
