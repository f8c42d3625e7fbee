package dev.federation.lab.bench;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Semaphore;
import tools.jackson.databind.node.ObjectNode;

/** Submissions that are acknowledged and sent to agents, against single-row commits of the same PostgreSQL. */
final class Throughput implements Bench.Benchmark {

    private static final int MEMBERS = 100;
    private static final int CLIENTS = 64;
    private static final int SUBMISSIONS = 4000;
    private static final int COMMITS = 2000;

    @Override
    public void run(Workbench bench) throws Exception {
        Server server = bench.server();
        Semaphore orders = new Semaphore(0);
        SocketMember.join(bench, server, MEMBERS, name -> new Estate(name, 50, 0).nodeFacts(), orders);
        Http api = server.submitter();
        Arrivals arrivals = new Arrivals(Estate.NAMESPACES);
        Connection database = bench.closing(server.database());
        try (Statement statement = database.createStatement()) {
            statement.execute("create table bench_row (id bigserial primary key, content text not null)");
        }
        List<Figures.Pair> rounds = Figures.rounds(10, 5, round -> {
            List<ObjectNode> pods = arrivals.next(SUBMISSIONS, () -> arrivals.ruled(arrivals.plain(10, 200)));
            List<String> paths = pods.stream().map(Server::path).toList();
            List<String> bodies = pods.stream().map(ObjectNode::toString).toList();
            double millis = Figures.millisOf(() -> {
                Http.inParallel(CLIENTS, SUBMISSIONS, i -> api.send("PUT", paths.get(i), bodies.get(i)));
                SocketMember.await(orders, SUBMISSIONS);
            });
            Workbench.awaitIdleCores();
            return new Figures.Pair(SUBMISSIONS * 1000 / millis, commitsPerSecond(database));
        });
        Figures.print("Submissions acknowledged and sent to agents, 100 simulated members", "a second", rounds);
    }

    /** One connection, and one row of 1 KB in each transaction. */
    private static double commitsPerSecond(Connection database) {
        try (PreparedStatement insert = database.prepareStatement("insert into bench_row (content) values (?)")) {
            insert.setString(1, "x".repeat(1000));
            long startNanos = System.nanoTime();
            for (int i = 0; i < COMMITS; i++) {
                insert.executeUpdate();
            }
            return COMMITS * 1000 / Figures.millisSince(startNanos);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
