package dev.federation.server.release.scene;

import static dev.federation.server.release.scene.SceneServer.in;
import static dev.federation.server.release.scene.SceneServer.preferring;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static org.awaitility.Awaitility.await;

import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Loses a cluster, and then restores the database. It leaves the clusters east and west connected. */
record OutageScenes(SceneServer scene) {

    void play() {
        Stream.of("east", "west", "lost").forEach(scene::connect);
        scene.run("failing-over", deployment("failing-over", 2, 1), placement(in("east", "lost") + preferring("lost")))
                .running();
        scene.run("held", job("held", 1, 1), placement(in("east"))).running();
        List<Copy> copies = scene.copies(scene.submit(
                "held-apart",
                deployment("held-apart", 1, 1),
                placement(in("east", "west") + ", replicas: Duplicated")));
        copies.forEach(Copy::running);
        scene.awaitStoredSnapshots();
        loseACluster();
        restore(copies);
    }

    private void loseACluster() {
        scene.restart(database -> RunningServer.start(
                database, "federation.clusters.stale-after=10s", "federation.clusters.lost-after=11s"));
        List<SocketAgent> audible = List.of(scene.connect("east"), scene.connect("west"));
        await().atMost(Duration.ofMinutes(1)).until(() -> {
            audible.forEach(SocketAgent::flush);
            return scene.get("failing-over").text("/placements/1/leaving").equals("Lost");
        });
    }

    /** One cluster has its copy as it was ordered, and the other has not. */
    private void restore(List<Copy> copies) {
        scene.restart(database -> {
            database.jdbc().sql("delete from origin").update();
            return Scene.start(database);
        });
        scene.post("failing-over/resume");
        for (int i = 0; i < copies.size(); i++) {
            scene.connect(scene.get("held-apart").text("/placements/" + i + "/cluster"))
                    .answer(
                            AgentRequest.Survey.class,
                            new AgentReply.Surveyed(copies.get(i).surveyed(i == 0 ? "" : "-later"), List.of()));
        }
    }
}
