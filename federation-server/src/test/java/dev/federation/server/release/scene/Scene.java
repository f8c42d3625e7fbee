package dev.federation.server.release.scene;

import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import dev.federation.server.support.TestDatabase;
import java.util.Map;

/**
 * Uses a server until it has stored something of every kind, for a release's record.
 *
 * @param submitter a token for every namespace
 * @param agents tokens, by cluster
 * @param sent what each workload was last sent with, by its path
 */
public record Scene(String submitter, Map<String, String> agents, Map<String, Sent> sent) {
    public static final String WORKLOADS = "/namespaces/ci/workloads/";
    public static final String SECRET = "kept-secret";

    /** Starts a server for which no agent is late, and whose checks may name the host that the scene's do. */
    public static RunningServer start(TestDatabase database) {
        return RunningServer.start(
                database, "federation.clusters.stale-after=4m", "federation.checks.allowed-hosts=" + CheckScenes.HOST);
    }

    /** Returns once the cluster is Ready, with two nodes in two zones. */
    public static void sendSnapshot(SocketAgent agent) {
        MemberFacts.send(agent, MemberFacts.large());
    }

    /** Fills the database, and stops the server. */
    public static Scene play(TestDatabase database) {
        try (SceneServer scene = new SceneServer(database)) {
            // A restore holds every workload that there is, so this comes first.
            new OutageScenes(scene).play();
            String submitter = new AdminScenes(scene).play();
            new ClusterScenes(scene).play();
            new JobScenes(scene).play();
            new ServiceScenes(scene).play();
            new CheckScenes(scene).play();
            // A cluster is avoided for minutes only, so this comes last.
            new StartScenes(scene).play();
            scene.awaitStoredSnapshots();
            return new Scene(submitter, scene.agentTokens(), scene.sent());
        }
    }
}
