package dev.federation.cli;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.client.ClusterChange;
import dev.federation.api.client.FederationClient;
import dev.federation.api.facts.Taint;
import dev.federation.api.rest.ClusterView;
import dev.federation.api.text.Excerpt;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "register", description = "Register a cluster, or change it. What is not given stays as it is.")
final class RegisterCommand extends ServerCommand {
    private static final Pattern TAINT = Pattern.compile("([^=:]+)(?:=([^:]*))?:(\\w+)");

    @Parameters(paramLabel = "CLUSTER", description = "The cluster's name.")
    String name = "";

    @Option(
            names = "--labels",
            arity = "0..1",
            split = ",",
            paramLabel = "KEY=VALUE",
            description = "All its labels; none if no value follows.")
    @Nullable
    Map<String, String> labels;

    @Option(
            names = "--taints",
            arity = "0..1",
            split = ",",
            paramLabel = "KEY[=VALUE]:EFFECT",
            description = "All its taints; none if no value follows.")
    @Nullable
    List<String> taints;

    @Option(names = "--weight", paramLabel = "N", description = "Its weight.")
    @Nullable
    Integer weight;

    @Mixin
    OutputOption output = new OutputOption();

    @Override
    int run(FederationClient client, PrintWriter out, PrintWriter err) {
        List<Taint> parsed = taints == null
                ? null
                : taints.stream()
                        .filter(text -> !text.isEmpty())
                        .map(this::taint)
                        .toList();
        ClusterView cluster = client.registerCluster(name, new ClusterChange(labels, parsed, null, weight));
        output.print(
                out,
                cluster,
                List.of(name),
                () -> Tables.clusters(output.wide()).lines(List.of(cluster)));
        return 0;
    }

    private Taint taint(String text) {
        Matcher parts = TAINT.matcher(text);
        if (!parts.matches()) {
            throw misuse(Excerpt.quoted(text) + " is not a taint; write one like spot=true:NoSchedule");
        }
        return new Taint(parts.group(1), requireNonNullElse(parts.group(2), ""), parts.group(3));
    }
}
