package dev.federation.server.release.scene;

import static dev.federation.server.release.scene.SceneServer.accepted;
import static dev.federation.server.release.scene.SceneServer.in;
import static dev.federation.server.release.scene.SceneServer.preferring;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.pod;

import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.server.support.SocketAgent;
import dev.federation.server.support.TestFacts;

/** Work in clusters that fall silent, are drained, are removed, are nearly full or have to grow. */
record ClusterScenes(SceneServer scene) {

    void play() {
        fallSilent();
        drain();
        remove();
        fill();
        grow();
    }

    private void fallSilent() {
        SocketAgent away = scene.connect("away", MemberFacts.ofEveryKind());
        scene.run("unknown", job("unknown", 1, 1), placement(in("away"))).running();
        scene.run("moved", deployment("moved", 1, 1), placement(in("away", "east") + preferring("away")))
                .running();
        scene.awaitStoredSnapshots();
        away.close();
        scene.awaitPhase("unknown", "Unknown");
        scene.post("moved/reschedule?force=true");
        scene.copies(scene.get("moved")).forEach(Copy::running);
    }

    /** The other clusters have yet to report their larger shares. */
    private void drain() {
        scene.connect("drained");
        scene.copies(scene.submit(
                        "draining",
                        deployment("draining", 6, 1),
                        placement(in("drained", "east", "west") + ", replicas: Divided")))
                .forEach(Copy::running);
        accepted(scene.api().post("/clusters/drained/drain", ""));
    }

    private void remove() {
        scene.connect("removed");
        scene.run("left-behind", job("left-behind", 1, 1), placement(in("removed")))
                .running();
        scene.removeByForce("removed");
    }

    /** The small pod is steered, since on the large node it would strand the other. */
    private void fill() {
        scene.connect("tight", TestFacts.nodes(4, 2));
        scene.run("steered", pod("large", 4), pod("small", 2), placement(in("tight")));
    }

    private void grow() {
        scene.connect("growing", TestFacts.nodes(1));
        accepted(scene.api().put("/clusters/growing", """
                {"scalableNodes": [{"labels": {"pool": "a"}, "allocatable": {"cpu": "8"}, "count": 2}]}"""));
        scene.run("scaling-up", job("scaling-up", 1, 8), placement(in("growing")))
                .report(true, Report.Start.WAITING, null, State.PENDING);
    }
}
