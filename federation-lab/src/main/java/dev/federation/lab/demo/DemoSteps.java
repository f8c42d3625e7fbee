package dev.federation.lab.demo;

import dev.federation.agent.Agent;
import dev.federation.agent.AgentSettings;
import dev.federation.api.client.ClusterChange;
import dev.federation.api.client.FederationClient;
import dev.federation.api.client.FederationException;
import dev.federation.api.client.TokenRequest;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.ClusterState;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.WorkloadView;
import dev.federation.lab.process.ServerProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The demo's steps. One that does not work throws, with a message for the user. */
final class DemoSteps implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DemoSteps.class);
    private static final Duration TO_JOIN = Duration.ofMinutes(2);
    private static final Duration TO_BIND = Duration.ofSeconds(90);
    private static final Duration TO_RUN = Duration.ofSeconds(30);
    private static final Duration TO_DELETE = Duration.ofSeconds(10);
    /** The one that {@link Example#GATED} asks for. */
    private static final String CHECK = "sign-off";

    private final Path repository;
    private final DemoFleet fleet;
    private final StoppableWaiter waiter;
    private final ServerProcess server;
    private final FederationClient client;
    private final List<Agent> agents = new ArrayList<>();

    DemoSteps(Path repository, DemoFleet fleet, Path logs, StoppableWaiter waiter) {
        this.repository = repository;
        this.fleet = fleet;
        this.waiter = waiter;
        server = new ServerProcess(repository, logs.resolve("server.log"));
        client = new FederationClient(server.url(), server.adminToken());
    }

    void start() {
        say("Starting the server on an embedded PostgreSQL.");
        server.start(waiter::requireNotEnded);
        fleet.clusters().forEach(this::join);
        if (!waiter.await(TO_JOIN, () -> notReady().isEmpty())) {
            throw new IllegalStateException("not every cluster joined: " + String.join("; ", notReady()));
        }
        say(fleet.introduction());
        say(DemoOutput.clusters(client.clusters()));
    }

    void placeExamples() {
        say("Defining the external check " + CHECK + ", and placing the examples.");
        client.defineCheck(fleet.namespace(), CHECK, Map.of("type", "external"));
        for (Example example : fleet.examples()) {
            client.submit(fleet.namespace(), example.workload(), read(example), PlacementOverrides.NONE);
        }
        passTheGate();
        if (waiter.await(TO_BIND, () -> all((example, workload) -> settled(example, workload) || underWay(workload)))) {
            waiter.await(TO_RUN, () -> all(DemoSteps::settled));
        }
        Map<Example, WorkloadView> results = results();
        say(DemoOutput.examples(results));
        results.forEach((example, workload) -> {
            if (!example.endedAsMeant(workload) && (fleet.runsWhatItBinds() || !underWay(workload))) {
                throw new IllegalStateException(
                        example.file() + " did not do what it should: it is " + workload.phase());
            }
        });
    }

    /** Ends only by throwing: on a signal, or if the server dies. */
    void stayUp() {
        say(DemoOutput.invitation(server.url(), server.adminToken(), fleet.namespace()));
        while (server.isRunning()) {
            waiter.await(Duration.ofDays(1), () -> !server.isRunning());
        }
        throw new IllegalStateException("the server has exited");
    }

    /** Deletes the workloads while there are still agents to remove their objects. */
    @Override
    public void close() {
        try (server) {
            if (server.isRunning() && !agents.isEmpty()) {
                deleteWorkloads();
            }
            agents.forEach(Agent::close);
        }
    }

    private void passTheGate() {
        Supplier<WorkloadView> gated = () -> client.workload(fleet.namespace(), Example.GATED.workload());
        waiter.await(TO_BIND, () -> gated.get().phase() != Phase.PENDING);
        WorkloadView waiting = gated.get();
        if (waiting.phase() != Phase.WAITING) {
            throw new IllegalStateException(Example.GATED.file() + " should wait for its check, but is "
                    + waiting.phase() + ": " + waiting.message());
        }
        say(DemoOutput.gate(waiting));
        say("Approving revision " + waiting.revision() + ", as a person or another pipeline would.");
        client.answerCheck(
                fleet.namespace(),
                waiting.name(),
                CHECK,
                waiting.revision(),
                CheckOutcome.PASSED,
                "Approved by the demo");
    }

    private void deleteWorkloads() {
        try {
            client.workloads(fleet.namespace())
                    .forEach(workload -> client.delete(workload.namespace(), workload.name()));
            new StoppableWaiter()
                    .await(TO_DELETE, () -> client.workloads(fleet.namespace()).isEmpty());
        } catch (FederationException e) {
            LOG.warn("Cannot delete the workloads, which now go with their namespace", e);
        }
    }

    private void join(DemoFleet.Cluster cluster) {
        client.registerCluster(cluster.name(), ClusterChange.labelled(cluster.labels()));
        String token = client.issueToken(TokenRequest.agent(cluster.name())).token();
        Agent agent =
                new Agent(new AgentSettings(server.url(), () -> token, null, null, fleet.limits()), cluster.member());
        agents.add(agent);
        agent.start();
    }

    private List<String> notReady() {
        return client.clusters().stream()
                .filter(cluster -> cluster.state() != ClusterState.READY)
                .map(cluster -> cluster.name() + " is " + cluster.state() + " (" + cluster.message() + ")")
                .toList();
    }

    private Map<Example, WorkloadView> results() {
        Map<Example, WorkloadView> results = new EnumMap<>(Example.class);
        fleet.examples()
                .forEach(example -> results.put(example, client.workload(fleet.namespace(), example.workload())));
        return results;
    }

    private boolean all(BiPredicate<Example, WorkloadView> condition) {
        return results().entrySet().stream().allMatch(result -> condition.test(result.getKey(), result.getValue()));
    }

    private static boolean settled(Example example, WorkloadView workload) {
        return example.endedAsMeant(workload) || workload.finishedAt() != null;
    }

    /** Whether it has not finished, and all of its pods are bound. */
    private static boolean underWay(WorkloadView workload) {
        return workload.finishedAt() == null
                && workload.placements().stream().anyMatch(placement -> {
                    long bound = placement.pods().stream()
                            .filter(pod -> pod.node() != null)
                            .count();
                    return bound >= Math.max(1, placement.replicas());
                });
    }

    private byte[] read(Example example) {
        try {
            return Files.readAllBytes(repository.resolve(example.file()));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + example.file(), e);
        }
    }

    private static void say(String paragraph) {
        System.out.println(paragraph + "\n");
    }
}
