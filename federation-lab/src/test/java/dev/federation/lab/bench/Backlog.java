package dev.federation.lab.bench;

import dev.federation.api.facts.PodFact;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.node.ObjectNode;

/** What an event, a submission and a page cost while many workloads wait, hardly two of which are alike. */
final class Backlog implements Bench.Benchmark {

    private static final int MEMBERS = 10;
    private static final int NODES = 500;
    private static final int CALLS_PER_ROUND = 40;

    private final Arrivals arrivals = new Arrivals(Estate.NAMESPACES.subList(0, 10));
    private final Semaphore orders = new Semaphore(0);
    private final Estate estate = full("sim-0");
    private final Set<String> cordoned = estate.nodes().stream()
            .filter(node -> node.at("/spec/unschedulable").asBoolean())
            .map(node -> node.at("/metadata/name").asString())
            .collect(Collectors.toSet());
    private Server server;
    private Http api;
    private SocketMember member;
    private int waiting;
    private int addedNodes;
    private int endedPods;

    @Override
    public void run(Workbench bench) throws Exception {
        server = bench.server();
        api = server.submitter();
        member = SocketMember.join(bench, server, MEMBERS, name -> full(name).facts(), orders)
                .get(0);
        Map<String, Double> usual = measure(10_000);
        Map<String, Double> tenfold = measure(100_000);
        System.out.println("With 10,000 waiting for 10 full simulated members, then with 100,000:");
        Figures.printGrowth(usual, tenfold);
    }

    private static Estate full(String name) {
        return new Estate(name, NODES, 0);
    }

    private Map<String, Double> measure(int size) throws IOException {
        List<ObjectNode> pods = arrivals.next(size - waiting, this::large);
        waiting = size;
        Http.inParallel(
                32,
                pods.size(),
                i -> api.send("PUT", Server.path(pods.get(i)), pods.get(i).toString()));
        Map<String, Double> figures = new LinkedHashMap<>();
        figures.put("A node comes that helps none, ms", millisOfEach(this::addUselessNode));
        figures.put("A pod ends, until a waiting one is sent to its agent, ms", millisOfEach(this::endPod));
        figures.put("A submission that waits too, ms", millisOfEach(() -> {
            ObjectNode pod = large();
            api.send("PUT", Server.path(pod), pod.toString());
        }));
        figures.put("A page of 100, ms", millisOfEach(() -> api.send("GET", "/workloads?limit=100&phase=Pending", "")));
        figures.put("Live heap, MiB", server.liveHeapMebibytes());
        return figures;
    }

    /** More than is left on any node, and no more than one pod frees. */
    private ObjectNode large() {
        return arrivals.ruled(arrivals.plain(3500, 3700));
    }

    /** Calls follow each other at once, so each pays for what the last has left to be done. */
    private double millisOfEach(Runnable call) {
        return Figures.median(Figures.rounds(2, 3, round -> {
            Workbench.awaitIdleCores();
            orders.drainPermits(); // Of a pod that was to wait, and did fit.
            return Figures.millisOf(() -> IntStream.range(0, CALLS_PER_ROUND).forEach(i -> call.run()))
                    / CALLS_PER_ROUND;
        }));
    }

    private void addUselessNode() {
        ObjectNode node = estate.node(0, "small-" + ++addedNodes);
        node.withObject("/status/allocatable").put("cpu", "1");
        member.add(Estate.fact(node));
        Http admin = server.admin();
        int seen = 0;
        while (seen < NODES + addedNodes) {
            seen = admin.get("/clusters/sim-0").path("nodes").asInt();
        }
    }

    /** One on a node of the general pool, which has room for one waiting pod then. */
    private void endPod() {
        PodFact pod;
        do {
            pod = estate.podFact(endedPods++);
        } while (!pod.id().contains("/general-") || cordoned.contains(pod.node()));
        member.remove(pod);
        SocketMember.await(orders, 1);
    }
}
