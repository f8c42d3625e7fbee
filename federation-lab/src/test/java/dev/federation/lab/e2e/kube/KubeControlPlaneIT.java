package dev.federation.lab.e2e.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.kube.SharedPlanes;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedPlanes.class)
class KubeControlPlaneIT {
    private static final String JOB = """
            apiVersion: batch/v1
            kind: Job
            metadata: {name: build, namespace: lab}
            spec:
              backoffLimit: 0
              template:
                spec:
                  restartPolicy: Never
                  containers: [{name: main, image: busybox}]
            """;

    private final KubeControlPlane plane = SharedPlanes.east();
    private final ConditionFactory soon = await().atMost(Duration.ofMinutes(1));

    @BeforeEach
    void startAJob() {
        plane.reset();
        plane.addNode(Machine.named("n1"));
        plane.client()
                .resource(new NamespaceBuilder()
                        .withNewMetadata()
                        .withName("lab")
                        .endMetadata()
                        .build())
                .create();
        plane.client().resource(JOB).create();
    }

    @Test
    void aJobFailsWithItsPod() {
        plane.kubelet().startPods(true);
        soon.until(() -> boundPod().getStatus().getPhase().equals("Running"));

        plane.kubelet().finish(boundPod(), 3);

        soon.untilAsserted(() -> assertThat(plane.client()
                        .batch()
                        .v1()
                        .jobs()
                        .inNamespace("lab")
                        .withName("build")
                        .get()
                        .getStatus()
                        .getConditions())
                .anyMatch(condition -> condition.getType().equals("Failed")));
    }

    @Test
    void aDeletedPodTerminatesUntilTheKubeletConfirms() {
        plane.kubelet().confirmDeletions(false);
        plane.client().resource(boundPod()).delete();
        assertThat(boundPod().isMarkedForDeletion()).isTrue();

        plane.kubelet().confirmDeletions(true);

        soon.until(() -> plane.pods("lab").isEmpty());
    }

    @Test
    void aResetLeavesNoNodePodOrNamespace() {
        boundPod();

        plane.reset();

        assertThat(plane.client().nodes().list().getItems()).isEmpty();
        assertThat(plane.client().pods().inAnyNamespace().list().getItems()).isEmpty();
        assertThat(plane.client().namespaces().withName("lab").get()).isNull();
    }

    @Test
    void objectsSurviveARestartOfTheApiServer() {
        String uid = boundPod().getMetadata().getUid();

        plane.restartApiServer();

        assertThat(boundPod().getMetadata().getUid()).isEqualTo(uid);
    }

    private Pod boundPod() {
        return soon.until(
                        () -> plane.pods("lab"),
                        pods -> pods.size() == 1 && pods.get(0).getSpec().getNodeName() != null)
                .get(0);
    }
}
