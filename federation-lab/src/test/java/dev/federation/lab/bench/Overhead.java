package dev.federation.lab.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/** From a request until the pod is bound, through Federation and directly, on two real control planes. */
final class Overhead implements Bench.Benchmark {

    private static final String NAMESPACE = "bench";
    private static final int BURST = 500;
    private static final int CLIENTS = 8;
    private static final int SINGLES = 40;

    private final Arrivals arrivals = new Arrivals(List.of(NAMESPACE));
    private final Plane.Bindings bindings = new Plane.Bindings();
    private final List<Plane> planes = new ArrayList<>();
    private final AtomicInteger turn = new AtomicInteger();
    private Http federation;

    @Override
    public void run(Workbench bench) throws Exception {
        Server server = bench.server();
        federation = server.submitter();
        for (String name : List.of("east", "west")) {
            Plane plane = bench.plane(name, List.of(NAMESPACE));
            plane.createAll(new Estate(name, 100, 0).nodes());
            plane.watchBindings(NAMESPACE, bindings);
            planes.add(plane);
            bench.agent(server, plane);
        }
        List<Figures.Pair> bursts =
                Figures.rounds(3, 5, round -> new Figures.Pair(burst(this::submit), burst(this::create)));
        List<Figures.Pair> singles =
                Figures.rounds(1, 5, round -> new Figures.Pair(singles(this::submit), singles(this::create)));
        Figures.print("One pod, submit to bound, median", "ms", singles);
        Figures.print("500 pods from 8 clients, until all are bound", "ms", bursts);
    }

    private void submit(ObjectNode pod) {
        federation.send("PUT", Server.path(pod), pod.toString());
    }

    private void create(ObjectNode pod) {
        Plane plane = planes.get(turn.getAndIncrement() % planes.size());
        plane.api.send("POST", "/namespaces/" + NAMESPACE + "/pods", pod.toString());
    }

    private double burst(Consumer<ObjectNode> send) {
        List<ObjectNode> pods = arrivals.next(BURST, this::small);
        double millis = Figures.millisOf(() -> {
            Http.inParallel(CLIENTS, pods.size(), i -> send.accept(pods.get(i)));
            pods.forEach(bindings::await);
        });
        Workbench.awaitIdleCores();
        return millis;
    }

    /** Each pod is sent as soon as the last is bound, so it meets the reports about the last. */
    private double singles(Consumer<ObjectNode> send) {
        List<Double> times = new ArrayList<>();
        for (ObjectNode pod : arrivals.next(SINGLES, this::small)) {
            times.add(Figures.millisOf(() -> {
                send.accept(pod);
                bindings.await(pod);
            }));
        }
        Workbench.awaitIdleCores();
        return Figures.median(times);
    }

    private ObjectNode small() {
        return arrivals.ruled(arrivals.plain(10, 200));
    }
}
