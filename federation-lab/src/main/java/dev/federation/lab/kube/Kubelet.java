package dev.federation.lab.kube;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateBuilder;
import io.fabric8.kubernetes.api.model.ContainerStatusBuilder;
import io.fabric8.kubernetes.api.model.DeleteOptionsBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes what the kubelets of a control plane would write. No container runs. */
public final class Kubelet {
    private static final Logger LOG = LoggerFactory.getLogger(Kubelet.class);
    /** How often a write that failed is tried again. */
    private static final long RESYNC_MILLIS = 2_000;

    private final KubernetesClient client;
    private final SharedIndexInformer<Pod> pods;
    private volatile boolean confirmsDeletions = true;
    private volatile boolean startsPods;

    Kubelet(KubernetesClient client) {
        this.client = client;
        pods = client.pods().inAnyNamespace().runnableInformer(RESYNC_MILLIS);
        pods.addEventHandler(new ResourceEventHandler<>() {
            @Override
            public void onAdd(Pod pod) {
                tend(pod);
            }

            @Override
            public void onUpdate(Pod before, Pod pod) {
                tend(pod);
            }

            @Override
            public void onDelete(Pod pod, boolean finalStateUnknown) {}
        });
        pods.exceptionHandler((started, failure) -> true).run();
    }

    /** On at first. While it is off, a bound pod that is deleted stays terminating. */
    public void confirmDeletions(boolean on) {
        confirmsDeletions = on;
        pods.getStore().list().forEach(this::tend);
    }

    /** Off at first. While it is on, every bound pod turns running and ready. */
    public void startPods(boolean on) {
        startsPods = on;
        pods.getStore().list().forEach(this::tend);
    }

    /** Marks the pod running and ready. */
    public void run(Pod pod) {
        report(pod, "Running", running(), Map.of());
    }

    /** Ends every container of the pod with this code: it has succeeded if that is 0, and failed otherwise. */
    public void finish(Pod pod, int exitCode) {
        ContainerState ended = new ContainerStateBuilder()
                .withNewTerminated()
                .withExitCode(exitCode)
                .withReason(exitCode == 0 ? "Completed" : "Error")
                .withFinishedAt(now())
                .endTerminated()
                .build();
        report(pod, exitCode == 0 ? "Succeeded" : "Failed", ended, Map.of());
    }

    void close() {
        pods.close();
    }

    private void tend(Pod pod) {
        if (pod.getSpec().getNodeName() == null) {
            return;
        }
        try {
            if (pod.isMarkedForDeletion()) {
                if (confirmsDeletions && !Objects.equals(pod.getMetadata().getDeletionGracePeriodSeconds(), 0L)) {
                    confirmDeletion(pod);
                }
            } else if (startsPods && pod.getStatus().getPhase().equals("Pending")) {
                // Only this version of it, lest a pod that has finished meanwhile run again.
                report(
                        pod,
                        "Running",
                        running(),
                        Map.of("resourceVersion", pod.getMetadata().getResourceVersion()));
            }
        } catch (KubernetesClientException e) {
            LOG.debug(
                    "Pod {} has changed or cannot be reached", pod.getMetadata().getName(), e);
        }
    }

    private void confirmDeletion(Pod pod) {
        client.raw(
                "/api/v1/namespaces/" + pod.getMetadata().getNamespace() + "/pods/"
                        + pod.getMetadata().getName(),
                "DELETE",
                new DeleteOptionsBuilder()
                        .withGracePeriodSeconds(0L)
                        .withNewPreconditions(null, pod.getMetadata().getUid())
                        .build());
    }

    private void report(Pod pod, String phase, ContainerState state, Map<String, String> preconditions) {
        boolean ready = state.getRunning() != null;
        PodStatusBuilder status = new PodStatusBuilder().withPhase(phase).withStartTime(now());
        for (String condition : List.of("ContainersReady", "Ready")) {
            status.addNewCondition()
                    .withType(condition)
                    .withStatus(ready ? "True" : "False")
                    .withLastTransitionTime(now())
                    .endCondition();
        }
        for (Container container : pod.getSpec().getContainers()) {
            status.addToContainerStatuses(new ContainerStatusBuilder()
                    .withName(container.getName())
                    .withImage(container.getImage())
                    .withReady(ready)
                    .withState(state)
                    .build());
        }
        String patch =
                client.getKubernetesSerialization().asJson(Map.of("metadata", preconditions, "status", status.build()));
        client.pods()
                .inNamespace(pod.getMetadata().getNamespace())
                .withName(pod.getMetadata().getName())
                .subresource("status")
                .patch(PatchContext.of(PatchType.STRATEGIC_MERGE), patch);
    }

    private static ContainerState running() {
        return new ContainerStateBuilder().withNewRunning(now()).build();
    }

    private static String now() {
        return Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    }
}
