package dev.federation.cli.command.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.client.ClusterChange;
import dev.federation.api.client.NodePoolRequest;
import dev.federation.api.facts.Taint;
import dev.federation.api.text.Excerpt;
import dev.federation.cli.command.ServerCommand;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code register} and {@code cluster join} that describe the cluster. */
final class ClusterOptions {
    private static final Pattern TAINT = Pattern.compile("([^=:]+)(?:=([^:]*))?:(\\w+)");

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

    @Option(names = "--weight", paramLabel = "N", description = "Its share where replicas are divided.")
    @Nullable
    Integer weight;

    @Option(
            names = "--scalable-nodes",
            arity = "0..1",
            paramLabel = "POOL",
            description = {
                "Once for each pool of nodes that its autoscaler can add; none if no value follows. As in",
                "name=gpu,count=4,cpu=32,memory=128Gi,label=pool=gpu,taint=gpu:NoSchedule,readyWithin=10m"
            })
    @Nullable
    List<String> pools;

    ClusterChange change(ServerCommand command) {
        return new ClusterChange(
                labels,
                each(taints, text -> taint(text, command)),
                null,
                weight,
                each(pools, text -> pool(text, command)));
    }

    private static <T> @Nullable List<T> each(@Nullable List<String> texts, Function<String, T> parser) {
        return texts == null
                ? null
                : texts.stream().filter(text -> !text.isEmpty()).map(parser).toList();
    }

    /**
     * Every key except name, count, readyWithin, label and taint is taken as a resource. The server validates those.
     */
    private static NodePoolRequest pool(String text, ServerCommand command) {
        Map<String, String> nodeLabels = new TreeMap<>();
        List<Taint> nodeTaints = new ArrayList<>();
        Map<String, String> rest = new TreeMap<>();
        for (String part : text.split(",", -1)) {
            Map.Entry<String, String> pair = pair(part, command);
            switch (pair.getKey()) {
                case "label" -> nodeLabels.putAll(Map.ofEntries(pair(pair.getValue(), command)));
                case "taint" -> nodeTaints.add(taint(pair.getValue(), command));
                default -> rest.put(pair.getKey(), pair.getValue());
            }
        }
        String name = rest.remove("name");
        String readyWithin = rest.remove("readyWithin");
        String count = rest.remove("count");
        if (count == null || !count.matches("\\d{1,9}")) {
            throw command.usageError("a pool needs count=N, the most nodes that it can have");
        }
        return new NodePoolRequest(name, nodeLabels, nodeTaints, rest, Integer.parseInt(count), readyWithin);
    }

    private static Map.Entry<String, String> pair(String text, ServerCommand command) {
        String[] parts = text.split("=", 2);
        if (parts.length < 2) {
            throw command.usageError(Excerpt.quoted(text) + " is not KEY=VALUE");
        }
        return Map.entry(parts[0], parts[1]);
    }

    private static Taint taint(String text, ServerCommand command) {
        Matcher parts = TAINT.matcher(text);
        if (!parts.matches()) {
            throw command.usageError(Excerpt.quoted(text) + " is not a taint; write one like spot=true:NoSchedule");
        }
        return new Taint(parts.group(1), requireNonNullElse(parts.group(2), ""), parts.group(3));
    }
}
