package dev.federation.lab.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.node.NodePrograms;
import dev.federation.lab.node.RealNode;
import dev.federation.lab.process.AgentProcess;
import dev.federation.lab.process.ServerProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/** The packaged server, and a packaged agent in a cluster with one real node. They end with their enclosure. */
record RealCluster(KubeControlPlane plane, Api admin) {
    static final Path LOGS = Path.of("target/logs/containers");

    static RealCluster start() throws IOException, NodePrograms.Unavailable {
        NodePrograms programs = NodePrograms.find();
        ServerProcess server =
                new ServerProcess(Fleet.REPOSITORY, LOGS.resolve("server.log")).with("JAVA_TOOL_OPTIONS", memory(72));
        CompletableFuture<Void> serving = CompletableFuture.runAsync(server::start);
        KubeControlPlane plane = KubeControlPlane.start("real", programs.kubernetes(), LOGS.resolve("plane"));
        RealNode.join(plane, "real-0", programs, LOGS.resolve("node.log"));
        serving.join();

        Api admin = new Api(server.url(), server.adminToken());
        assertThat(admin.put("/clusters/real", "{}").status()).isIn(200, 201);
        String token = admin.issueToken("{\"role\": \"agent\", \"cluster\": \"real\"}");
        AgentProcess agent = ChartPod.ofNewAgent(
                        plane,
                        server.url(),
                        token,
                        "standIns.image=" + RealNode.PAUSE_IMAGE,
                        "javaOptions=" + memory(64))
                .agent(LOGS.resolve("agent.log"));
        agent.start();
        agent.awaitJoined(() ->
                admin.get("/clusters/real").expect(200).path("state").asString().equals("Ready"));
        return new RealCluster(plane, admin);
    }

    /** Limits that leave no room for a 50 MB log beside what the program needs anyway. */
    static String memory(int heapMebibytes) {
        return "-Xmx" + heapMebibytes + "m -XX:MaxDirectMemorySize=32m -XX:+ExitOnOutOfMemoryError";
    }
}
