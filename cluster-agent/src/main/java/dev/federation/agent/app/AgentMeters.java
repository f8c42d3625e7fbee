package dev.federation.agent.app;

import static java.util.Objects.requireNonNullElse;

import dev.federation.agent.Agent;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.List;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** The agent's own metrics. Metrics about its cluster are exported by the server. */
final class AgentMeters implements WebFilter {
    private final Agent agent;
    private final MultiGauge clusterName;

    AgentMeters(Agent agent, MeterRegistry registry) {
        this.agent = agent;
        Gauge.builder("federation.agent.connected", () -> agent.status().connected() ? 1 : 0)
                .description("Whether the server has welcomed the agent")
                .register(registry);
        Gauge.builder("federation.agent.ready", () -> agent.status().ready() ? 1 : 0)
                .description("Whether it is connected and its watches work")
                .register(registry);
        Gauge.builder("federation.agent.attempts", () -> agent.status().attempts())
                .description("Attempts that it has an order for")
                .register(registry);
        FunctionCounter.builder("federation.agent.put.back", agent, Agent::repairCount)
                .description("Objects that it has put back after someone deleted or edited them")
                .register(registry);
        clusterName = MultiGauge.builder("federation.agent.member")
                .description("1, with its cluster's name once the server has told it")
                .register(registry);
    }

    /** Refreshes the label with the cluster's name before each request, since a label cannot change during a scrape. */
    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        clusterName.register(List.of(MultiGauge.Row.of(
                Tags.of("cluster", requireNonNullElse(agent.status().cluster(), "")), 1)));
        return chain.filter(exchange);
    }
}
