package dev.federation.lab.bench.fleet;

import static dev.federation.lab.e2e.fleet.Manifests.only;
import static dev.federation.lab.e2e.fleet.Manifests.pod;

import dev.federation.lab.e2e.fleet.Api;
import dev.federation.lab.e2e.fleet.EndToEnd;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Times approval to binding against submission to binding, in turns. It runs only when it is named. */
class PermitBenchmark extends EndToEnd {
    private static final int WARM_UP = 15;
    private static final int ROUNDS = 40;

    @Test
    void approvalAgainstAFreshSubmission() throws Exception {
        fleet.addNodes(east, 2, "64");
        fleet.admin()
                .put("/namespaces/" + namespace + "/checks/ok", "{\"type\": \"external\"}")
                .expect(201);
        Api approver = new Api(
                fleet.server().url(), fleet.admin().issueToken("{\"role\": \"approver\", \"namespaces\": [\"*\"]}"));
        List<Double> fresh = new ArrayList<>();
        List<Double> approved = new ArrayList<>();

        for (int round = 0; round < WARM_UP + ROUNDS; round++) {
            String plain = "fresh" + round;
            String gated = "gated" + round;
            api.put(path(gated) + "?check=ok", only(east, pod(gated, "100m"))).expect(201);
            fresh.add(millisUntilBound(plain, () -> submit(plain, only(east, pod(plain, "100m")))));
            approved.add(millisUntilBound(
                    gated,
                    () -> approver.put(path(gated) + "/checks/ok", "{\"revision\": 1, \"outcome\": \"Passed\"}")
                            .expect(200)));
        }

        System.out.printf(
                "Medians of %d: approval to bound %.1f ms, submission to bound %.1f ms, ratio %.2f%n",
                ROUNDS, median(approved), median(fresh), median(approved) / median(fresh));
    }

    private double millisUntilBound(String name, Runnable request) throws Exception {
        CompletableFuture<Long> bound = new CompletableFuture<>();
        Watcher<Pod> watcher = new Watcher<>() {
            @Override
            public void eventReceived(Action action, Pod pod) {
                if (pod.getSpec().getNodeName() != null) {
                    bound.complete(System.nanoTime());
                }
            }

            @Override
            public void onClose(WatcherException cause) {
                bound.completeExceptionally(cause);
            }
        };
        try (Watch unused =
                east.client().pods().inNamespace(namespace).withName(name).watch(watcher)) {
            long start = System.nanoTime();
            request.run();
            return (bound.get(1, TimeUnit.MINUTES) - start) / 1e6;
        }
    }

    private static double median(List<Double> times) {
        return times.stream().skip(WARM_UP).sorted().toList().get(ROUNDS / 2);
    }
}
