package dev.federation.lab.e2e.demo;

import static dev.federation.lab.e2e.demo.DemoIT.DEMO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.kube.SharedPlanes;
import dev.federation.lab.process.Command;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedPlanes.class)
class DemoOnRealClustersIT {
    private final List<KubeControlPlane> planes = List.of(SharedPlanes.east(), SharedPlanes.west());
    private final Map<String, String> environment = Map.of(
            "KUBECONFIG", planes.get(0).kubeconfig() + ":" + planes.get(1).kubeconfig(), "NO_PROXY", "127.0.0.1");

    @Test
    void itKeepsToANamespaceOfItsOwnAndLeavesNothingBehind() throws IOException {
        for (KubeControlPlane plane : planes) {
            plane.reset();
            plane.addNode(Machine.named(plane.name() + "-1"));
            plane.kubelet().startPods(true);
        }
        Set<String> namespaces = new HashSet<>();

        try (Command demo = new Command(environment, List.of(DEMO, "--once", "--context", "east", "--context=west"))) {
            await().pollInSameThread().atMost(Duration.ofMinutes(5)).until(() -> {
                planes.forEach(plane -> pods(plane).forEach(pod -> {
                    namespaces.add(pod.getMetadata().getNamespace());
                    finishIfOfAJob(plane, pod);
                }));
                return !demo.process().isAlive();
            });

            assertThat(demo.awaitExit(0))
                    .doesNotContain("simulated")
                    .containsPattern("hello-job.yaml +east +Succeeded")
                    .containsPattern("failing-job.yaml +west +Failed .*exit code 3")
                    .containsPattern("web.yaml +east +Running")
                    .containsPattern("(?s)gated is Waiting.*gated.yaml +east +Running");
        }

        assertThat(namespaces).singleElement().asString().startsWith("federation-demo-");
        for (KubeControlPlane plane : planes) {
            assertThat(pods(plane)).isEmpty();
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> plane.client()
                                    .namespaces()
                                    .withName(namespaces.iterator().next())
                                    .get()
                            == null);
        }
    }

    @Test
    void anUnknownContextIsNamedBeforeAnythingStarts() throws IOException {
        assertThat(Command.run(1, environment, List.of(DEMO, "--once", "--context", "north")))
                .contains("no context named north")
                .doesNotContain("Starting", "Exception");
    }

    private static List<Pod> pods(KubeControlPlane plane) {
        return plane.client().pods().inAnyNamespace().list().getItems();
    }

    private static void finishIfOfAJob(KubeControlPlane plane, Pod pod) {
        if (pod.getStatus().getPhase().equals("Running")
                && pod.getSpec().getRestartPolicy().equals("Never")) {
            plane.kubelet().finish(pod, pod.getMetadata().getName().startsWith("failing") ? 3 : 0);
        }
    }
}
