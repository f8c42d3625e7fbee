package dev.federation.lab.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import tools.jackson.databind.node.ObjectNode;

/** The server's memory with simulated members of 5,000 nodes and 20,000 pods, and how soon it places after a break. */
final class LargeFleet implements Bench.Benchmark {

    private final Arrivals arrivals = new Arrivals(Estate.NAMESPACES);
    private final Semaphore orders = new Semaphore(0);

    @Override
    public void run(Workbench bench) throws Exception {
        Map<String, Double> ten = measure(bench, FleetDecisions.CLUSTERS / 10);
        Map<String, Double> hundred = measure(bench, FleetDecisions.CLUSTERS);
        System.out.println("With 10 simulated members, then with 100:");
        Figures.printGrowth(ten, hundred);
    }

    private Map<String, Double> measure(Workbench bench, int count) throws Exception {
        Map<String, Double> figures = new LinkedHashMap<>();
        try (bench) {
            Server server = bench.server("-Xmx2g");
            Http api = server.submitter();
            List<SocketMember> members = SocketMember.join(
                    bench,
                    server,
                    count,
                    name -> Estate.nearlyFull(name, Decisions.NODES).facts(),
                    orders);
            awaitStored(server, count);
            figures.put("Live heap, MiB", server.liveHeapMebibytes());

            long cutNanos = System.nanoTime();
            members.forEach(SocketMember::hangUp);
            Workbench.await("the break", () -> server.readyClusters().isEmpty());
            awaitRecovery("All agents reconnect", server, api, count, cutNanos, figures);

            long stopNanos = System.nanoTime();
            server.process().stop();
            server.process().start();
            figures.put("The server restarts: seconds until it is ready", Figures.millisSince(stopNanos) / 1000);
            awaitRecovery("The server restarts", server, api, count, stopNanos, figures);
        }
        return figures;
    }

    private void awaitRecovery(
            String event, Server server, Http api, int count, long sinceNanos, Map<String, Double> figures) {
        ObjectNode pod = arrivals.any();
        api.send("PUT", Server.path(pod), pod.toString());
        SocketMember.await(orders, 1);
        figures.put(event + ": seconds until a pod is placed", Figures.millisSince(sinceNanos) / 1000);
        Workbench.await("the members", () -> server.readyClusters().size() == count);
        figures.put(event + ": seconds until all are ready", Figures.millisSince(sinceNanos) / 1000);
        figures.put(
                event + ": peak resident memory since its start, MiB",
                Memory.peakResident(server.process().pid()));
    }

    private static void awaitStored(Server server, int count) throws Exception {
        try (java.sql.Connection database = server.database()) {
            Workbench.await("the snapshots", () -> Server.count(database, "cluster_snapshot") == count);
        }
    }
}
