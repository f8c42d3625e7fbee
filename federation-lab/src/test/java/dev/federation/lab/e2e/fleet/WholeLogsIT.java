package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.job;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A log has every line, or a mark where it may not. */
class WholeLogsIT extends EndToEnd {
    private LogServer kubelet;

    @BeforeEach
    void oneNodeThatServesLogs(@TempDir Path directory) throws Exception {
        kubelet = new LogServer(directory);
        fleet.addNodes(east, 1, "8");
        kubelet.serve(east, "east-0");
    }

    @AfterEach
    void stopServing() {
        kubelet.close();
    }

    @Test
    void aFollowerAndTheCleanUpWaitForANodeThatServesNoLogsAtFirst() {
        kubelet.ready = false;
        submit("build", job("build", "1"));
        CompletableFuture<String> followed = CompletableFuture.supplyAsync(() -> logs("build", "?follow=true"));
        east.kubelet().finish(awaitBound(east, 1).get(0), 0);
        awaitPhase("build", "Succeeded");

        eventually().until(() -> kubelet.refused.get() >= 6 || followed.isDone());
        assertThat(followed).isNotDone();
        assertThat(east.pods(namespace)).hasSize(1);

        kubelet.ready = true;
        assertThat(followed.join()).isEqualTo("the result\n");
        eventually().until(() -> east.pods(namespace).isEmpty());
    }

    @Test
    void aCronJobsRunIsKeptThoughNobodyWasReading() {
        submit("nightly", CronJobs.yearly("nightly"));
        api.get(path("nightly") + "/wait").expect(200);
        Pod pod = CronJobs.fire(east, namespace, "nightly", "run-1");
        east.kubelet().finish(pod, 0);
        eventually().until(() -> kubelet.served.get() > 0);

        east.client()
                .batch()
                .v1()
                .jobs()
                .inNamespace(namespace)
                .withName("run-1")
                .delete();
        eventually().until(() -> east.pods(namespace).isEmpty());

        assertThat(logs("nightly", "")).contains("[" + pod.getMetadata().getName() + "/main] the result\n");
    }

    @Test
    void whatWasLostWhileTheAgentWasAwayIsMarked() {
        submit("build", job("build", "1").replace("backoffLimit: 0", "completions: 3"));
        Pod seen = awaitBound(east, 1).get(0);
        east.kubelet().run(seen);
        eventually().until(() -> logs("build", ""), "[%s/main] the result\n".formatted(name(seen))::equals);
        fleet.killAgent(east);

        east.kubelet().finish(seen, 0);
        Pod missed = awaitNextPod(2);
        east.kubelet().finish(missed, 0);
        Pod late = awaitNextPod(3);
        east.client().resource(missed).delete();
        east.client().resource(late).subresource("status").patch(PatchContext.of(PatchType.JSON_MERGE), """
                {"status": {"phase": "Succeeded", "containerStatuses": [{"name": "main", "image": "busybox",
                 "state": {"terminated": {"exitCode": 0, "startedAt": "%s"}}}]}}""".formatted(
                        Instant.now().minusSeconds(3600)));
        eventually().until(() -> east.pods(namespace).size() == 2);
        fleet.startAgent(east);

        assertThat(logs("build", "?follow=true"))
                .contains("[federation] lines may be missing: 1 pod(s) of Job build came and went unread")
                .containsOnlyOnce("earlier lines may be missing")
                .contains("[%s/main] [federation] earlier lines may be missing".formatted(name(late)));
    }

    private Pod awaitNextPod(int count) {
        return awaitBound(east, count).stream()
                .filter(pod -> pod.getStatus().getPhase().equals("Pending"))
                .findFirst()
                .orElseThrow();
    }

    private static String name(Pod pod) {
        return pod.getMetadata().getName();
    }

    private String logs(String workload, String query) {
        return api.text(path(workload) + "/logs" + query);
    }
}
