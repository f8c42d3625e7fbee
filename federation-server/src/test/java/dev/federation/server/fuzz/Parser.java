package dev.federation.server.fuzz;

import dev.federation.api.label.Selectors;
import dev.federation.api.text.Durations;
import dev.federation.api.text.Quantities;
import dev.federation.server.core.engine.AgentMessageContract;
import dev.federation.server.feature.snapshot.SnapshotContract;
import java.util.List;
import java.util.Locale;

/** The parsers that we wrote. */
enum Parser {
    BUNDLE,
    QUANTITY,
    SELECTOR,
    DURATION,
    AGENT,
    SNAPSHOT;

    static Parser named(String name) {
        return valueOf(name.toUpperCase(Locale.ROOT));
    }

    Contract contract() {
        return switch (this) {
            case BUNDLE -> new BundleContract();
            case QUANTITY ->
                new TextContract<>(
                        text -> Quantities.parse(text.endsWith("m") ? "cpu" : "memory", text),
                        amount -> Quantities.format("memory", amount),
                        List.of("500m", "1.5Gi", "12e3", "+.5E-2", "8Ei", "100n"));
            case SELECTOR ->
                new TextContract<>(
                        Selectors::parse,
                        Selectors::format,
                        List.of("env=prod,tier in (web,api),!canary", "example.com/a notin (b)", "n>3, m!=, k"));
            case DURATION ->
                new TextContract<>(Durations::parse, Durations::format, List.of("1h30m", "+1.5s", "250ms1us", "0"));
            case AGENT -> new AgentMessageContract();
            case SNAPSHOT -> new SnapshotContract();
        };
    }
}
