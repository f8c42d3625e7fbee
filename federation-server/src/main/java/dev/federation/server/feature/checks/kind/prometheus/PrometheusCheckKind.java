package dev.federation.server.feature.checks.kind.prometheus;

import dev.federation.api.json.Field;
import dev.federation.api.rest.CheckType;
import dev.federation.api.text.Durations;
import dev.federation.server.feature.checks.kind.Check;
import dev.federation.server.feature.checks.kind.CheckKind;
import dev.federation.server.feature.checks.outgoing.CheckHttpClient;
import java.time.Duration;
import java.util.Set;
import reactor.core.scheduler.Scheduler;

/** Reads the definition of a {@code prometheus} check. */
record PrometheusCheckKind(CheckHttpClient client, Scheduler time) implements CheckKind {
    private static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(10);

    @Override
    public CheckType type() {
        return CheckType.PROMETHEUS;
    }

    @Override
    public Check read(String namespace, Field settings) {
        settings.only("url", "query", "threshold", "interval", "headers");
        return new PrometheusCheck(
                client.endpoint(settings).below("/api/v1/query"),
                settings.get("query").parsed(QueryTemplate::parse),
                Threshold.read(settings.get("threshold")),
                interval(settings.get("interval")),
                time);
    }

    @Override
    public Set<String> secretSettings() {
        return Set.of("headers");
    }

    private static Duration interval(Field field) {
        Duration interval = field.present() ? field.parsed(Durations::parse) : DEFAULT_INTERVAL;
        if (interval.toSeconds() < 1) {
            throw field.invalid("must be at least 1s");
        }
        return interval;
    }
}
