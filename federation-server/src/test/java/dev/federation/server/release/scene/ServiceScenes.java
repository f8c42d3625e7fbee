package dev.federation.server.release.scene;

import static dev.federation.server.release.scene.SceneServer.in;
import static dev.federation.server.release.scene.SceneServer.resource;
import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.withImage;

/** Services that run, are being updated, have halted, have been rolled back or are being deleted. */
record ServiceScenes(SceneServer scene) {
    private static final String EAST = placement(in("east"));

    void play() {
        serve();
        update();
        halt();
        rollBack();
        drawTogether();
        scene.run("deleting", deployment("deleting", 1, 1), EAST).running();
        scene.delete("deleting");
    }

    private void serve() {
        scene.run("shop?clusterSelector=federation.dev/cluster=east", resource("shop.yaml"))
                .running();
        scene.run("chart?clusterSelector=federation.dev/cluster=west", resource("chart.yaml"))
                .running();
        scene.run(
                        "pinned",
                        "{apiVersion: v1, kind: Service, metadata: {name: pinned}, spec: {selector: {app: pinned}}}\n",
                        deployment("pinned", 2, 1),
                        placement(in("east")
                                + ", strategy: LeastLoaded, failover: false, serviceAffinity: {labels: [%s]}"
                                        .formatted(MemberFacts.ZONE)))
                .running();
    }

    /** One cluster has been sent the second revision, and the other is still to get it. */
    private void update() {
        String terms = placement(in("east", "west") + """
                , replicas: Divided, rollout: {progressDeadline: 2h},
                overrides: [{target: {kind: Deployment}, clusterSelector: {matchLabels: {federation.dev/cluster: east}},
                  patch: [{op: add, path: /spec/minReadySeconds, value: 5}]}]""");
        scene.copies(scene.submit("divided", deployment("divided", 4, 1), terms))
                .forEach(Copy::running);
        scene.run("divided", withImage(deployment("divided", 4, 1), "next"), terms);
    }

    /** The second revision drops a ConfigMap, and its first cluster refuses it. */
    private void halt() {
        String terms = placement(in("east", "west") + ", replicas: Duplicated");
        scene.copies(scene.submit("halted", configMap("halted", "x"), deployment("halted", 1, 1), terms))
                .forEach(Copy::running);
        scene.run("halted", withImage(deployment("halted", 1, 1), "next"), terms)
                .refused("Invalid", true);
    }

    /** One copy is being updated, and the other stays until that is available. */
    private void drawTogether() {
        String service = deployment("displaced", 1, 1);
        scene.copies(scene.submit("displaced", service, placement(in("east", "west") + ", replicas: Duplicated")))
                .forEach(Copy::running);
        scene.run("displaced", service, EAST);
    }

    private void rollBack() {
        String path = Scene.WORKLOADS + "rolled-back";
        scene.run("rolled-back", deployment("rolled-back", 1, 1), EAST).running();
        Sent first = scene.sent().get(path);
        scene.run("rolled-back", withImage(deployment("rolled-back", 1, 1), "next"), EAST)
                .running();
        scene.copies(scene.post("rolled-back/rollback")).forEach(Copy::running);
        scene.sent().put(path, first);
    }
}
