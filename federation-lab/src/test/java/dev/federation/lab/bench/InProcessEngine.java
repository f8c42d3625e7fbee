package dev.federation.lab.bench;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.json.Json;
import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.BundleReader;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Protocol;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.engine.OrderMessages;
import dev.federation.server.core.fleet.AgentLink;
import dev.federation.server.core.fleet.ControlSettings;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.metrics.MetricEvent;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.feature.workload.spec.WorkloadSpecBuilder;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The server's core in this JVM. It stores and answers nothing, so it ends each turn itself, to time just that. */
final class InProcessEngine {

    private static final Duration NEVER = Duration.ofDays(1);

    private final ControlPlane plane;
    private final Map<String, RecordingLink> links = new HashMap<>();
    private final Map<WorkloadKey, ObjectNode> documents = new HashMap<>();
    private final List<Order> orders = new ArrayList<>();
    private long submissions;

    record Order(String cluster, Delegation delegation) {}

    /**
     * What one submission cost, in microseconds.
     *
     * @param decision as the metric {@code federation_decision_seconds} counts it
     * @param turn all that the loop does for it, but for the commit
     */
    record Cost(double decision, double turn, boolean placed) {}

    InProcessEngine(InstantSource clock) {
        plane = new ControlPlane(new ControlSettings("bench", NEVER, NEVER, Duration.ofMinutes(10), false), clock);
    }

    void join(String name, List<Fact> facts) {
        RecordingLink link = new RecordingLink(name);
        links.put(name, link);
        ClusterModel model = new ClusterModel();
        facts.forEach(model::put);
        plane.registry().register(name, UnaryOperator.identity());
        plane.agents().hello(link, new AgentMessage.Hello(Protocol.VERSION, "simulated", name));
        plane.agents().snapshot(link, model);
        settle();
    }

    Cost decide(ObjectNode runnable) {
        Runnable submission = submission(runnable, PlacementOverrides.NONE);
        long startNanos = System.nanoTime();
        submission.run();
        TurnChanges changes = plane.endTurn();
        double turn = Figures.millisSince(startNanos) * 1000;
        changes.deliveries().forEach(Runnable::run);
        MetricEvent.Decided decided = changes.metricEvents().stream()
                .flatMap(one -> one instanceof MetricEvent.Decided it ? Stream.of(it) : Stream.empty())
                .findFirst()
                .orElseThrow();
        return new Cost(decided.took().toNanos() / 1000.0, turn, decided.placed());
    }

    /** Reads the document now, as the server does outside its loop, and returns what submits it. */
    Runnable submission(ObjectNode runnable, PlacementOverrides overrides) {
        WorkloadKey key = key(runnable);
        Bundle bundle = BundleReader.read(Json.MAPPER.writeValueAsBytes(runnable), key.namespace(), overrides);
        WorkloadSpec content = WorkloadSpecBuilder.of(bundle, value -> Integer.toHexString(value.hashCode()));
        documents.put(key, runnable);
        UUID id = new UUID(0, ++submissions);
        return () -> plane.workloads().submit(key, id, new Event.Submitted(content, false, null), new byte[0]);
    }

    void forget(ObjectNode runnable) {
        documents.remove(key(runnable));
        plane.workloads().delete(key(runnable), true);
        settle();
    }

    /** Applies an agent's message at once, and leaves the turn open for the next call that ends one. */
    void tell(String cluster, List<Fact> changed, List<Fact.Key> removed, List<Report> reports) {
        RecordingLink link = links.get(cluster);
        plane.agents().delta(link, new AgentMessage.Delta(++link.sequence, changed, removed, reports));
    }

    void bound(Order order, PodFact pod) {
        tell(order.cluster(), List.of(pod), List.of(), List.of(MemberScheduler.report(order.delegation(), pod)));
    }

    /** Ends a turn. */
    void settle() {
        plane.endTurn().deliveries().forEach(Runnable::run);
    }

    boolean isDueBy(Instant now) {
        return !plane.nextTurn().isAfter(now);
    }

    List<Order> takeOrders() {
        List<Order> taken = List.copyOf(orders);
        orders.clear();
        return taken;
    }

    private static WorkloadKey key(JsonNode document) {
        return new WorkloadKey(
                document.at("/metadata/namespace").asString(),
                document.at("/metadata/name").asString());
    }

    private final class RecordingLink implements AgentLink {

        private final String cluster;
        private long sequence;

        RecordingLink(String cluster) {
            this.cluster = cluster;
        }

        @Override
        public String cluster() {
            return cluster;
        }

        @Override
        public void send(ServerMessage message) {}

        @Override
        public void order(Workload workload) {
            OrderMessages.of(workload, cluster, order -> Optional.of(List.of(documents.get(workload.key()))))
                    .filter(ServerMessage.Run.class::isInstance)
                    .ifPresent(run -> orders.add(new Order(cluster, ((ServerMessage.Run) run).delegation())));
        }

        @Override
        public void close(String reason) {
            throw new IllegalStateException("the server hung up on " + cluster + ": " + reason);
        }
    }
}
