package dev.federation.server.feature.monitoring;

import dev.federation.api.facts.Resources;
import dev.federation.server.core.engine.NamespaceAccounts;
import dev.federation.server.core.scheduling.cluster.NamespaceTerms;
import dev.federation.server.runtime.loop.LoopParticipant;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/**
 * The namespaces' quotas, weights and usage. The series are bounded, since submitters choose the names of both
 * namespaces and resources.
 */
@Component
final class NamespaceMeters implements LoopParticipant {
    private static final int MAX_NAMESPACES = 100;
    private static final int MAX_RESOURCES = 8;

    private final Family quota;
    private final Family used;
    private final Family weight;
    private final Family waiting;
    private volatile int omitted;

    NamespaceMeters(MeterRegistry registry) {
        quota = new Family(registry, "quota", "The most that its placed pods may request");
        used = new Family(registry, "used", "What its placed pods request");
        weight = new Family(registry, "weight", "Its weight in the queue");
        waiting = new Family(registry, "waiting", "Its workloads that wait, for whatever reason");
        Gauge.builder("federation.namespaces.omitted", () -> omitted)
                .description("Namespaces that are too many to have series")
                .register(registry);
    }

    /** Namespaces that an admin has configured come first, so that a flood of others cannot hide them. */
    void read(List<NamespaceAccounts.Account> all) {
        List<NamespaceAccounts.Account> shown = all.stream()
                .sorted(Comparator.comparing(NamespaceMeters::isPlain))
                .limit(MAX_NAMESPACES)
                .toList();
        omitted = all.size() - shown.size();
        Map<Tags, Number> quotas = new HashMap<>();
        Map<Tags, Number> uses = new HashMap<>();
        for (NamespaceAccounts.Account account : shown) {
            Resources limits = account.terms().quota();
            for (String resource : resourcesOf(account)) {
                Tags tags = tagsOf(account).and("resource", resource);
                uses.put(tags, account.used().get(resource) / MetricUnits.perUnit(resource));
                if (limits.amounts().containsKey(resource)) {
                    quotas.put(tags, limits.get(resource) / MetricUnits.perUnit(resource));
                }
            }
        }
        quota.show(quotas);
        used.show(uses);
        weight.show(shown.stream()
                .collect(Collectors.toMap(
                        NamespaceMeters::tagsOf, account -> account.terms().weight())));
        waiting.show(
                shown.stream().collect(Collectors.toMap(NamespaceMeters::tagsOf, NamespaceAccounts.Account::waiting)));
    }

    @Override
    public void retired() {
        read(List.of());
    }

    private static boolean isPlain(NamespaceAccounts.Account account) {
        return account.terms().equals(NamespaceTerms.plain(account.terms().namespace()));
    }

    private static Tags tagsOf(NamespaceAccounts.Account account) {
        return Tags.of("namespace", account.terms().namespace());
    }

    private static List<String> resourcesOf(NamespaceAccounts.Account account) {
        return Stream.of(
                        account.terms().quota().amounts().keySet().stream().sorted(),
                        Stream.of(Resources.CPU, Resources.MEMORY),
                        account.used().amounts().keySet().stream().sorted())
                .flatMap(Function.identity())
                .distinct()
                .limit(MAX_RESOURCES)
                .toList();
    }

    /** The series of one metric. A series that stays is not registered again, so that no scrape misses it. */
    private static final class Family {
        private final MultiGauge gauges;
        private volatile Map<Tags, Number> values = Map.of();

        Family(MeterRegistry registry, String name, String description) {
            gauges = MultiGauge.builder("federation.namespace." + name)
                    .description(description)
                    .register(registry);
        }

        void show(Map<Tags, Number> fresh) {
            values = fresh;
            gauges.register(fresh.keySet().stream()
                    .<MultiGauge.Row<?>>map(tags -> MultiGauge.Row.of(tags, () -> values.getOrDefault(tags, 0)))
                    .toList());
        }
    }
}
