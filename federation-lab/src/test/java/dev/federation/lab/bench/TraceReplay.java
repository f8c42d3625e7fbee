package dev.federation.lab.bench;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.json.Json;
import dev.federation.api.manifest.PlacementOverrides;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Submits a whole trace at once. A pod is stranded if it is sent to a cluster in which no node takes it. */
final class TraceReplay implements Bench.Benchmark {

    private static final int MEMBERS = 10;
    private static final List<String> STRATEGIES = List.of("RoundRobin", "LeastLoaded", "Pack");

    private final Path directory;

    TraceReplay(Path directory) {
        this.directory = directory;
    }

    private static final class Tally {
        private long gpus;
        private int bound;
        private int stranded;

        void count(JsonNode pod, boolean isBound) {
            gpus += isBound ? Trace.gpusOf(pod) : 0;
            bound += isBound ? 1 : 0;
            stranded += isBound ? 0 : 1;
        }

        void print(String chooser, Trace trace) {
            Figures.print(
                    "  " + chooser,
                    "%d of %d GPUs, %d pods bound, %d stranded, %d waiting",
                    gpus,
                    trace.gpus(),
                    bound,
                    stranded,
                    trace.pods().size() - bound - stranded);
        }
    }

    @Override
    public void run(Workbench bench) throws Exception {
        for (String list : List.of("default", "gpuspec33")) {
            Trace trace = Trace.read(directory, list);
            System.out.println("The list " + list + ", over 10 simulated members:");
            STRATEGIES.forEach(strategy -> simulate(trace, MEMBERS, strategy).print(strategy, trace));
            simulateTotals(trace, MEMBERS).print("Totals only", trace);
        }
        Trace sample = Trace.read(directory, "gpuspec33").everyTenth();
        System.out.println("Every tenth node and pod of gpuspec33, over 2 members:");
        simulate(sample, 2, "RoundRobin").print("RoundRobin, simulated", sample);
        confirm(bench, sample, true).print("RoundRobin, on real control planes", sample);
        simulateTotals(sample, 2).print("Totals only, simulated", sample);
        confirm(bench, sample, false).print("Totals only, on real control planes", sample);
    }

    /** The clock stands still but for the order of submissions, so no stranded pod is given a second cluster. */
    private static Tally simulate(Trace trace, int members, String strategy) {
        AtomicLong micros = new AtomicLong();
        InstantSource clock = () -> Instant.EPOCH.plus(micros.get(), ChronoUnit.MICROS);
        InProcessEngine core = new InProcessEngine(clock);
        Map<String, MemberScheduler> schedulers = new HashMap<>();
        trace.clusters(members).forEach((name, nodes) -> {
            core.join(name, facts(nodes));
            schedulers.put(name, new MemberScheduler(facts(nodes)));
        });
        for (ObjectNode pod : trace.pods()) {
            micros.incrementAndGet();
            core.submission(pod, new PlacementOverrides(null, strategy, List.of()))
                    .run();
        }
        Tally tally = new Tally();
        while (core.isDueBy(clock.instant())) {
            core.settle();
            for (InProcessEngine.Order order : core.takeOrders()) {
                Optional<PodFact> bound = schedulers.get(order.cluster()).bind(order.delegation());
                bound.ifPresent(pod -> core.bound(order, pod));
                tally.count(order.delegation().objects().get(0).document(), bound.isPresent());
            }
        }
        return tally;
    }

    private static Tally simulateTotals(Trace trace, int members) {
        Map<String, MemberScheduler> schedulers = new HashMap<>();
        trace.clusters(members).forEach((name, nodes) -> schedulers.put(name, new MemberScheduler(facts(nodes))));
        Tally tally = new Tally();
        ByTotals.place(
                trace.clusters(members),
                trace.pods(),
                (cluster, pod) -> tally.count(
                        pod, schedulers.get(cluster).bind(pod, List.of(), null).isPresent()));
        return tally;
    }

    private static List<Fact> facts(List<ObjectNode> nodes) {
        return Stream.concat(Stream.of(Estate.MEMBER), nodes.stream().map(Estate::fact))
                .toList();
    }

    private static Tally confirm(Workbench bench, Trace trace, boolean federated) throws Exception {
        try (bench) {
            Map<String, Plane> planes = new LinkedHashMap<>();
            for (Map.Entry<String, List<ObjectNode>> cluster : trace.clusters(2).entrySet()) {
                planes.put(cluster.getKey(), bench.plane(cluster.getKey(), List.of(Trace.NAMESPACE)));
                planes.get(cluster.getKey()).createAll(cluster.getValue());
            }
            if (federated) {
                submit(bench, planes.values(), trace.pods());
            } else {
                ByTotals.place(
                        trace.clusters(2),
                        trace.pods(),
                        (cluster, pod) -> planes.get(cluster).create(pod));
            }
            Workbench.awaitIdleCores();
            Workbench.await(
                    "a verdict on each pod",
                    () -> pods(planes.values())
                            .allMatch(pod -> pod.at("/status").has("conditions")));
            Tally tally = new Tally();
            pods(planes.values())
                    .forEach(pod -> tally.count(pod, pod.path("spec").has("nodeName")));
            return tally;
        }
    }

    /** Here too, a stranded pod stays where it is. */
    private static void submit(Workbench bench, Collection<Plane> planes, List<ObjectNode> pods) throws IOException {
        Server server = bench.server();
        for (Plane plane : planes) {
            bench.agent(server, plane);
        }
        Http api = server.submitter();
        ObjectNode placement = Json.MAPPER
                .createObjectNode()
                .put("apiVersion", "federation.dev/v1")
                .put("kind", "Placement");
        placement.putObject("spec").put("startWithin", "1h");
        Http.inParallel(8, pods.size(), i -> api.send("PUT", Server.path(pods.get(i)), pods.get(i) + "\n" + placement));
        Workbench.await(
                "the placed pods",
                () -> server.metric("federation_placements_total")
                        == pods(planes).count());
    }

    private static Stream<JsonNode> pods(Collection<Plane> planes) {
        return planes.stream()
                .flatMap(plane -> plane.api
                        .get("/namespaces/" + Trace.NAMESPACE + "/pods")
                        .path("items")
                        .valueStream());
    }
}
