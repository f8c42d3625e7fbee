package dev.federation.server.release.scene;

import static dev.federation.server.release.scene.SceneServer.in;
import static dev.federation.server.support.Yaml.bundle;
import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.pod;
import static dev.federation.server.support.Yaml.withSpec;

import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.LogPosition;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus.State;
import java.time.Instant;
import java.util.List;

/** Pods and Jobs that run, end, run again or are stopped, with their logs. */
record JobScenes(SceneServer scene) {
    private static final String EAST = placement(in("east"));

    void play() {
        finish();
        leaveRunning();
        runAgain();
        inherit();
        runInTwoClusters();
    }

    private void finish() {
        scene.run("gone", pod("gone", 1), EAST).cleanedUpAfter(State.SUCCEEDED);
        scene.delete("gone");
        scene.run("forced", job("forced", 1, 1), EAST).running();
        scene.delete("forced?force=true");
        scene.run("succeeded?clusterSelector=federation.dev/cluster=east&strategy=Pack", pod("succeeded", 1))
                .cleanedUpAfter(State.SUCCEEDED);
        scene.run("failed", pod("failed", 1), EAST).cleanedUpAfter(State.FAILED);
        scene.run(
                        "kept",
                        job("kept", 1, 1).replace("parallelism:", "ttlSecondsAfterFinished: 7200, parallelism:"),
                        EAST)
                .ended(State.SUCCEEDED)
                .logged(AgentReply.Logs.Progress.COMPLETE, LogPosition.State.DRAINED);
        Copy cancelled = scene.run("cancelled", job("cancelled", 1, 1), EAST).running();
        scene.post("cancelled/cancel");
        cancelled.removed();
    }

    private void leaveRunning() {
        String secret =
                "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {key: %s}}\n".formatted(Scene.SECRET);
        Copy running = scene.run("running", secret, job("running", 1, 1), EAST)
                .running()
                .logged(AgentReply.Logs.Progress.CAUGHT_UP, LogPosition.State.OPEN);
        running.agent()
                .report(new Report.Observed(
                        running.order().attempt(),
                        "event-uid",
                        Instant.now(),
                        "Pod running-0",
                        "Unhealthy",
                        "A probe failed"));
        scene.run("unique?uniqueNames=true", configMap("unique", "x"), job("unique", 1, 1), EAST)
                .running()
                .logged(AgentReply.Logs.Progress.CAUGHT_UP, LogPosition.State.UNREADABLE);
    }

    private void runAgain() {
        String manifest = bundle(job("rerun", 1, 1), EAST);
        scene.run("rerun", manifest).cleanedUpAfter(State.FAILED);
        scene.copies(scene.submit(Scene.WORKLOADS + "rerun", new Sent("?rerun=true", "second-try", manifest)))
                .get(0)
                .cleanedUpAfter(State.SUCCEEDED);
    }

    /** The second revision goes to the first one's PVC, and does not run its Job again. */
    private void inherit() {
        String claim = """
                {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: results},
                 spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
                """;
        String mount = "volumes: [{name: results, persistentVolumeClaim: {claimName: results}}]";
        String first = bundle(claim, withSpec(job("prepare", 1, 1), mount), placement(in("east", "west")));
        scene.run("inheriting", first).cleanedUpAfter(State.SUCCEEDED);
        scene.run("inheriting", first, withSpec(job("evaluate", 1, 1), mount)).running();
    }

    private void runInTwoClusters() {
        List<Copy> copies = scene.copies(scene.submit(
                "everywhere", job("everywhere", 1, 1), placement(in("east", "west") + ", replicas: Duplicated")));
        copies.forEach(copy -> copy.ended(State.SUCCEEDED));
        copies.forEach(copy -> copy.logged(AgentReply.Logs.Progress.COMPLETE, LogPosition.State.DRAINED));
        copies.forEach(Copy::removed);
    }
}
