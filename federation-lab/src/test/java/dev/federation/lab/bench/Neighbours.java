package dev.federation.lab.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.Agent;
import dev.federation.agent.AgentSettings;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.member.RealTime;
import dev.federation.lab.member.SimulatedMember;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import tools.jackson.databind.node.ObjectNode;

/** How long a short Job takes beside another namespace's large bundles, which wait for a pool that is too small. */
final class Neighbours implements Bench.Benchmark {
    private static final int NODES = 5;
    private static final int WARM_UP_JOBS = Integer.getInteger("bench.warmUpJobs", 600);
    private static final int JOBS_PER_ROUND = Integer.getInteger("bench.jobs", 40);
    private static final int ROUNDS = Integer.getInteger("bench.rounds", 5);
    private static final String PARKED = "federation_decision_seconds_count{outcome=\"parked\"";
    private static final String NOISY = "/namespaces/" + LargeBundles.NAMESPACE;
    private static final String POOL = """
            {"scalableNodes": [{"labels": {"pool": "more"}, "allocatable": {"cpu": "16", "memory": "64Gi"},
              "count": 4990}]}""";

    private Server server;
    private Http api;
    private double refits;
    private int jobs;

    @Override
    public void run(Workbench bench) throws Exception {
        server = bench.server();
        api = server.submitter();
        SimulatedMember member = new SimulatedMember("sim", bench.closing(new RealTime()), Duration.ZERO);
        IntStream.range(0, NODES)
                .forEach(i -> member.addNode(Machine.named("sim-" + i).cpu("16")));
        String token = server.register("sim");
        server.admin().send("PUT", "/clusters/sim", POOL);
        bench.closing(new Agent(AgentSettings.of(server.process().url(), token), member))
                .start();
        Workbench.await("the member", () -> server.readyClusters().contains("sim"));
        IntStream.range(0, WARM_UP_JOBS).forEach(i -> shortJob());

        List<String> four = IntStream.range(0, 4)
                .mapToObj(i -> LargeBundles.apart("web-" + i, "Divided"))
                .toList();
        measure("A short Job beside 4 Divided Deployments of 5,000 anti-affine replicas", () -> beside(four));
        measure("A short Job beside 40 large bundles of all kinds", () -> beside(LargeBundles.mixed(40)));
        Figures.print("Decisions about those bundles, while the Jobs ran", "%.0f", refits);
        measure(
                "A short Job while two clients explain such a Deployment in a loop",
                () -> whileExplaining(four.get(0)));
    }

    private void measure(String name, Supplier<Double> disturbed) {
        Figures.print(name, "ms", Figures.rounds(0, ROUNDS, round -> pair(round, disturbed)));
    }

    /** Each goes first in every other round, so that neither gains from code that gets warmer. */
    private Figures.Pair pair(int round, Supplier<Double> disturbed) {
        if (round % 2 == 0) {
            return new Figures.Pair(disturbed.get(), shortJobs());
        }
        double alone = shortJobs();
        return new Figures.Pair(disturbed.get(), alone);
    }

    private double beside(List<String> bundles) {
        List<String> paths = IntStream.range(0, bundles.size())
                .mapToObj(i -> NOISY + "/workloads/large-" + i)
                .toList();
        IntStream.range(0, paths.size()).forEach(i -> api.send("PUT", paths.get(i), bundles.get(i)));
        paths.forEach(path -> Workbench.await(path, () -> reason(path).equals("Unschedulable")));
        double before = server.metric(PARKED);
        double millis = shortJobs();
        refits += server.metric(PARKED) - before;
        assertThat(paths).allMatch(path -> reason(path).equals("Unschedulable"));
        paths.forEach(path -> api.send("DELETE", path, ""));
        return millis;
    }

    private double whileExplaining(String bundle) {
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> viewers = CompletableFuture.runAsync(
                () -> Http.inParallel(2, 2, viewer -> {
                    while (!done.get()) {
                        api.send("POST", NOISY + "/explain", bundle);
                    }
                }),
                work -> new Thread(work, "viewers").start());
        double millis = shortJobs();
        done.set(true);
        viewers.join();
        return millis;
    }

    private String reason(String workload) {
        return api.get(workload).path("reason").asString("");
    }

    private double shortJobs() {
        List<Double> times = new ArrayList<>();
        for (int i = 0; i < JOBS_PER_ROUND; i++) {
            times.add(shortJob());
        }
        return Figures.median(times);
    }

    /** From its submission until it is heard to have succeeded. Its pod ends as soon as it runs. */
    private double shortJob() {
        String name = "short-" + ++jobs;
        ObjectNode job = LargeBundles.job(Documents.pod("pipeline", name, name, 100, 64), 1);
        double millis = Figures.millisOf(() -> {
            api.send("PUT", Server.path(job), job.toString());
            api.send("GET", Server.path(job) + "/wait?timeout=10m", "");
        });
        api.send("DELETE", Server.path(job), "");
        return millis;
    }
}
