package dev.federation.lab.bench;

import dev.federation.agent.Agent;
import dev.federation.agent.AgentSettings;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.member.RealTime;
import dev.federation.lab.member.SimulatedMember;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/** Starting, listing and retention with many finished workloads: copies of one that ran in a simulated member. */
final class History implements Bench.Benchmark {

    private static final String COPY = """
            with original as (select * from workload where name = 'original'),
            copy as materialized (
                select gen_random_uuid() as id, 'team-' || n %% 50 as namespace, 'job-' || n as name, n
                from generate_series(%d, %d) n),
            workloads as (
                insert into workload (id, namespace, name, version, phase, clusters, labels, settled, idle_since, state)
                select copy.id, copy.namespace, copy.name, 1000 + n, phase, clusters, labels, settled, now(),
                    replace(replace(replace(state, original.id::text, copy.id::text), 'original', copy.name),
                        original.namespace, copy.namespace)
                from original, copy),
            manifests as (
                insert into workload_manifest (workload, revision, content, documents)
                select copy.id, revision, content, documents
                from original join workload_manifest on workload = original.id, copy)
            insert into workload_event (workload, at, reason, message, cluster)
            select copy.id, at, reason, message, cluster
            from original join workload_event on workload = original.id, copy""";

    private static final int DELETIONS = 10_000;

    private Server server;
    private int stored;

    @Override
    public void run(Workbench bench) throws Exception {
        server = bench.server();
        runOriginal();
        Map<String, Double> usual = measure(100_000);
        Map<String, Double> tenfold = measure(1_000_000);
        System.out.println("With 100,000 finished workloads, then with 1,000,000:");
        Figures.printGrowth(usual, tenfold);
    }

    private void runOriginal() throws Exception {
        try (RealTime time = new RealTime();
                Connection database = server.database()) {
            SimulatedMember member = new SimulatedMember("sim", time, Duration.ZERO);
            member.addNode(Machine.named("sim-1"));
            try (Agent agent = new Agent(AgentSettings.of(server.process().url(), server.register("sim")), member)) {
                agent.start();
                ObjectNode pod = Documents.pod("pipeline", "original", "build", 500, 256);
                server.admin().send("PUT", Server.path(pod), pod.toString());
                Workbench.await("its end", () -> Server.count(database, "workload where settled") == 1);
            }
        }
    }

    private Map<String, Double> measure(int size) throws Exception {
        try (Connection database = server.database();
                Statement statement = database.createStatement()) {
            // The foreign keys hold, and need not be checked row by row.
            statement.execute("set session_replication_role = replica");
            statement.execute(COPY.formatted(stored + 1, size));
            statement.execute("update workload set idle_since = null where name = 'original'"); // It is to stay.
            statement.execute("analyze");
            statement.execute("checkpoint");
            stored = size;
        }
        Map<String, Double> figures = new LinkedHashMap<>();
        server.process().stop();
        figures.put("Start-up, s", Figures.millisOf(server.process()::start) / 1000);
        figures.put("A page of 100, ms", millisOfPage("/workloads?"));
        figures.put("  of one namespace", millisOfPage("/namespaces/team-7/workloads?"));
        figures.put("  of a phase that none has", millisOfPage("/workloads?phase=Pending&"));
        figures.put("  of a cluster that none has", millisOfPage("/workloads?cluster=other&"));
        figures.put("  of a label that none has", millisOfPage("/workloads?labelSelector=app=other&"));
        figures.put("Retention, workloads deleted a second", deletionsPerSecond());
        return figures;
    }

    private double millisOfPage(String path) {
        Http api = server.submitter();
        return Figures.median(Figures.rounds(
                20, 11, i -> Figures.millisOf(() -> api.send("GET", path + "limit=100", ""))));
    }

    /** The server is started with no retention, and is timed from its first deletion. */
    private double deletionsPerSecond() throws Exception {
        server.process().stop();
        server.process().with("FEDERATION_RETENTION", "1s").start();
        try (Connection database = server.database()) {
            long before = Server.count(database, "workload");
            Workbench.await("a deletion", () -> Server.count(database, "workload") < before);
            long first = Server.count(database, "workload");
            double millis = Figures.millisOf(
                    () -> Workbench.await("the rest", () -> Server.count(database, "workload") <= first - DELETIONS));
            return DELETIONS * 1000 / millis;
        } finally {
            server.process().stop();
            server.process().with("FEDERATION_RETENTION", "7d").start();
        }
    }
}
