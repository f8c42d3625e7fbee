package dev.federation.cli;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.client.ClusterChange;
import dev.federation.api.facts.Taint;
import dev.federation.api.text.Excerpt;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a registration may say of a cluster. */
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

    @Option(names = "--weight", paramLabel = "N", description = "Its weight.")
    @Nullable
    Integer weight;

    ClusterChange change(ServerCommand command) {
        List<Taint> parsed = taints == null
                ? null
                : taints.stream()
                        .filter(text -> !text.isEmpty())
                        .map(text -> taint(text, command))
                        .toList();
        return new ClusterChange(labels, parsed, null, weight);
    }

    private static Taint taint(String text, ServerCommand command) {
        Matcher parts = TAINT.matcher(text);
        if (!parts.matches()) {
            throw command.misuse(Excerpt.quoted(text) + " is not a taint; write one like spot=true:NoSchedule");
        }
        return new Taint(parts.group(1), requireNonNullElse(parts.group(2), ""), parts.group(3));
    }
}
