package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.KubeControlPlane;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Real faults, each in the middle of a stream of submissions while earlier work finishes. */
public abstract class UnderFaults extends EndToEnd {
    private static final int SUBMISSIONS_PER_FAULT = 50;
    private static final int CLIENTS = 4;

    public final List<String> acknowledged = new CopyOnWriteArrayList<>();

    private final List<String> deletedWhileRunning = new CopyOnWriteArrayList<>();
    private final AtomicInteger names = new AtomicInteger();
    private final ExecutorService clients = Executors.newCachedThreadPool();
    private final List<SharedIndexInformer<Pod>> watches = new ArrayList<>();

    public Installation installation;

    @BeforeEach
    void install() throws IOException {
        for (KubeControlPlane plane : List.of(east, west)) {
            fleet.addNodes(plane, 2, "8");
            plane.kubelet().startPods(true);
            watches.add(plane.client().pods().inNamespace(namespace).inform(new Deletions()));
        }
        installation = new Installation();
        installation.start(List.of(east, west));
        installation.insist("PUT", path("web"), Manifests.deployment("web", 1, "web:1"));
    }

    @AfterEach
    void uninstall() throws IOException {
        clients.shutdownNow();
        watches.forEach(SharedIndexInformer::close);
        if (installation != null) {
            installation.close();
        }
    }

    /** The clients go on for as long as the fault lets them, and so do the pods. */
    public void during(ThrowingCallable fault) throws Throwable {
        int first = acknowledged.size();
        AtomicInteger left = new AtomicInteger(SUBMISSIONS_PER_FAULT);
        List<CompletableFuture<Void>> work = new ArrayList<>();
        work.add(CompletableFuture.runAsync(this::finishWhatRuns, clients));
        for (int client = 0; client < CLIENTS; client++) {
            work.add(CompletableFuture.runAsync(
                    () -> {
                        while (left.getAndDecrement() > 0) {
                            submitOne();
                        }
                    },
                    clients));
        }
        eventually()
                .pollInterval(Duration.ofMillis(2))
                .until(() -> acknowledged.size() >= first + SUBMISSIONS_PER_FAULT / 5);
        fault.call();
        work.forEach(CompletableFuture::join);
        installation.awaitReady();
    }

    /** No attempt is withdrawn, since that may rightly create elsewhere a pod that was never bound. */
    private void submitOne() {
        int number = names.incrementAndGet();
        String name = "work-" + number;
        String manifest = number % 5 == 0 ? Manifests.job(name, "10m") : Manifests.pod(name, "10m");
        installation.insist("PUT", path(name), manifest + Manifests.placement("startWithin: 1h"));
        acknowledged.add(name);
    }

    private void finishWhatRuns() {
        for (KubeControlPlane plane : List.of(east, west)) {
            plane.pods(namespace).stream()
                    .filter(pod -> pod.getStatus().getPhase().equals("Running")
                            && !appOf(pod).equals("web"))
                    .forEach(pod -> plane.kubelet().finish(pod, 0));
        }
    }

    public void assertThePromisesHeld() {
        eventually()
                .atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofSeconds(1))
                .untilAsserted(() -> {
                    finishWhatRuns();
                    assertThat(installation
                                    .insist("GET", "/workloads?limit=5000", "")
                                    .path("items")
                                    .values())
                            .filteredOn(workload -> !phaseOf(workload).equals("Succeeded"))
                            .extracting(workload -> workload.path("name").asString() + " " + phaseOf(workload) + " "
                                    + workload.path("message").asString(""))
                            .containsExactly("web Running ");
                });
        List<String> all =
                Stream.concat(Stream.of("web"), acknowledged.stream()).sorted().toList();
        assertThat(installation
                        .insist("GET", "/workloads?limit=5000", "")
                        .path("items")
                        .valueStream()
                        .map(workload -> workload.path("name").asString())
                        .toList())
                .isEqualTo(all);
        eventually()
                .untilAsserted(() -> assertThat(podsEverCreated.stream()
                                .map(UnderFaults::appOf)
                                .sorted()
                                .toList())
                        .isEqualTo(all));
        assertThat(deletedWhileRunning).isEmpty();
    }

    private static String appOf(Pod pod) {
        return pod.getMetadata().getLabels().get("app");
    }

    private final class Deletions implements ResourceEventHandler<Pod> {
        @Override
        public void onAdd(Pod pod) {}

        @Override
        public void onUpdate(Pod before, Pod pod) {
            if (pod.isMarkedForDeletion()) {
                onDelete(pod, false);
            }
        }

        @Override
        public void onDelete(Pod pod, boolean finalStateUnknown) {
            if (!pod.getStatus().getPhase().equals("Succeeded")) {
                deletedWhileRunning.add(appOf(pod));
            }
        }
    }
}
