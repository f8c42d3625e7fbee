package dev.federation.server.release.scene;

import static dev.federation.server.release.scene.SceneServer.accepted;
import static dev.federation.server.release.scene.SceneServer.in;
import static dev.federation.server.release.scene.SceneServer.resource;
import static dev.federation.server.support.Yaml.bundle;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.pod;
import static dev.federation.server.support.Yaml.withImage;

import dev.federation.api.wire.ServerMessage;
import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;

/** Checks of every type, and work that waits for them, has passed them or has not. */
record CheckScenes(SceneServer scene) {
    /** Never called: the one workload whose checks name it fits no cluster, so that they are not asked. */
    static final String HOST = "checks.invalid";

    private static final String EAST = placement(in("east") + ", permit: {holdFor: 1h, timeout: 2h}");

    void play() {
        define();
        scene.submit("demanding?check=scan,errors,promoted", resource("demanding.yaml"));
        scene.submit("/namespaces/gated/workloads/required", new Sent("", null, bundle(pod("required", 1), EAST)));
        scene.submit("waiting?check=ok", pod("waiting", 1), EAST);
        scene.submit("approved?check=ok", deployment("approved", 1, 1), EAST);
        scene.copies(answer("approved", "Passed")).forEach(Copy::running);
        scene.run("gated-update", deployment("gated-update", 1, 1), EAST).running();
        scene.submit("gated-update?check=ok", withImage(deployment("gated-update", 1, 1), "next"), EAST);
        scene.submit("rejected?check=ok", pod("rejected", 1), EAST);
        answer("rejected", "Failed");
        scene.submit(
                "timed-out?check=ok",
                pod("timed-out", 1),
                placement(in("east") + ", permit: {holdFor: 1s, timeout: 1s}"));
        scene.awaitPhase("timed-out", "Failed");
        startAChecksJob();
    }

    private void define() {
        Curl api = scene.api();
        accepted(api.put("/namespaces/ci/checks/ok", "{\"type\": \"external\"}"));
        accepted(api.put("/namespaces/gated/checks/sign-off", "{\"type\": \"external\", \"required\": true}"));
        accepted(api.put("/namespaces/ci/checks/migrate", """
                {"type": "job", "job": {"apiVersion": "batch/v1", "kind": "Job", "spec": {"template": {"spec": {
                  "restartPolicy": "Never", "containers": [{"name": "main", "image": "migrate"}]}}}}}"""));
        accepted(api.put("/namespaces/ci/checks/scan", """
                {"type": "http", "url": "https://%s/gate", "secret": "whsec_%s", "headers": {"X-Team": "shop"}}
                """.formatted(HOST, RunningServer.ENCRYPTION_KEY)));
        accepted(api.put("/namespaces/ci/checks/errors", """
                {"type": "prometheus", "url": "https://%s", "query": "max(errors{job=\\"{{name}}\\"})",
                 "threshold": {"operator": "<", "value": 0.01}, "interval": "30s", "headers": {"X-Team": "shop"}}
                """.formatted(HOST)));
        accepted(api.put("/namespaces/ci/checks/promoted", """
                {"type": "keptn", "cluster": "west", "namespace": "trial"}"""));
    }

    private Curl.Reply answer(String name, String outcome) {
        return accepted(scene.api()
                .put(
                        Scene.WORKLOADS + name + "/checks/ok",
                        "{\"revision\": 1, \"outcome\": \"%s\", \"message\": \"See ticket 7\"}".formatted(outcome)));
    }

    private void startAChecksJob() {
        scene.submit("migrating?check=migrate", deployment("migrating", 1, 1), EAST);
        SocketAgent east = scene.agent("east");
        ServerMessage.Run job = east.next(
                ServerMessage.Run.class,
                run -> run.delegation().objects().get(0).ref().name().startsWith("migrating-migrate-"));
        new Copy(east, job.delegation()).running();
    }
}
