package dev.federation.server.feature.checks.kind;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Field;
import dev.federation.api.json.Json;
import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.CheckResult;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.feature.checks.outgoing.CheckHttpClient;
import dev.federation.server.ops.egress.EgressProxy;
import dev.federation.server.ops.settings.CheckSettings;
import dev.federation.server.support.Yaml;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.mock.env.MockEnvironment;
import reactor.core.Disposable;
import reactor.core.publisher.Signal;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** A running check, and the results that it has emitted. */
public final class RunningCheck implements AutoCloseable {
    private final BlockingQueue<Signal<CheckResult>> signals = new LinkedBlockingQueue<>();
    private final Disposable subscription;

    public RunningCheck(Check check, CheckInput input) {
        subscription = check.run(input).materialize().subscribe(signals::add);
    }

    /** The input for the workload shop/web, in the cluster east. */
    public static CheckInput input(int revision, Map<String, String> labels) {
        CheckRequest request = new CheckRequest(
                new UUID(1, 2),
                new WorkloadKey("shop", "web"),
                revision,
                "gate",
                new UUID(3, 4),
                "east",
                Instant.parse("2030-01-01T00:00:00Z"),
                0,
                false);
        return new CheckInput(
                request, labels, Yaml.read("shop", Yaml.pod("web", 1)).objects(), List.of());
    }

    /**
     * A client that may call 127.0.0.1, unless the settings say otherwise. They are written as {@code call-timeout=1s}.
     */
    public static CheckHttpClient client(String... settings) {
        return client(Schedulers.parallel(), settings);
    }

    public static CheckHttpClient client(Scheduler time, String... settings) {
        Map<String, String> properties = new HashMap<>(Map.of("checks.allowed-hosts", "127.0.0.1"));
        for (String setting : settings) {
            String[] parts = setting.split("=", 2);
            properties.put("checks." + parts[0], parts[1]);
        }
        return new CheckHttpClient(
                new Binder(new MapConfigurationPropertySource(properties)).bindOrCreate("checks", CheckSettings.class),
                new EgressProxy(new MockEnvironment()),
                time);
    }

    public static Field definition(Map<String, ?> settings) {
        return Field.of(Json.MAPPER.valueToTree(settings));
    }

    public CheckResult next() throws InterruptedException {
        Signal<CheckResult> signal = signals.poll(30, TimeUnit.SECONDS);
        assertThat(signal).as("a verdict").isNotNull().matches(Signal::isOnNext);
        return signal.get();
    }

    /** The next result, after which the check must end. */
    public CheckResult last() throws InterruptedException {
        CheckResult result = next();
        assertThat(signals.poll(30, TimeUnit.SECONDS))
                .as("what follows %s", result)
                .isEqualTo(Signal.complete());
        return result;
    }

    @Override
    public void close() {
        subscription.dispose();
    }
}
