package dev.federation.lab.kube;

import io.fabric8.kubernetes.api.model.APIResource;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.util.List;
import org.awaitility.Awaitility;

/** Empties a control plane. It does the namespace controller's work itself, since that one first waits 5 s. */
final class ControlPlaneCleaner {
    /** Owners come before what they would create again. */
    private static final List<String> GROUPS = List.of(
            "autoscaling/v2",
            "batch/v1",
            "apps/v1",
            "policy/v1",
            "networking.k8s.io/v1",
            "rbac.authorization.k8s.io/v1",
            "v1");

    private static final String AT_ONCE = "{\"gracePeriodSeconds\": 0, \"propagationPolicy\": \"Background\"}";

    private final KubernetesClient client;

    ControlPlaneCleaner(KubernetesClient client) {
        this.client = client;
    }

    void run() {
        // An object can vanish or change under the sweep's hands, and is then met again in the next round.
        Awaitility.await("an empty control plane")
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .atMost(Duration.ofMinutes(1))
                .ignoreException(KubernetesClientException.class)
                .until(this::sweepOnce);
    }

    private boolean sweepOnce() {
        for (Namespace namespace : made()) {
            String name = namespace.getMetadata().getName();
            client.namespaces().withName(name).delete();
            if (empty(name)) {
                client.raw(
                        "/api/v1/namespaces/" + name + "/finalize",
                        "PUT",
                        new NamespaceBuilder()
                                .withNewMetadata()
                                .withName(name)
                                .endMetadata()
                                .build());
            }
        }
        client.raw("/api/v1/nodes", "DELETE", AT_ONCE);
        return empty("default") && made().isEmpty();
    }

    private List<Namespace> made() {
        return client.namespaces().list().getItems().stream()
                .filter(namespace ->
                        !namespace.getMetadata().getName().matches("default|kube-(system|public|node-lease)"))
                .toList();
    }

    /** Returns whether its pods are gone. */
    private boolean empty(String namespace) {
        for (String group : GROUPS) {
            String path = (group.equals("v1") ? "/api/" : "/apis/") + group + "/namespaces/" + namespace + "/";
            for (APIResource type : client.getApiResources(group).getResources()) {
                if (type.getNamespaced() && type.getVerbs().contains("deletecollection")) {
                    String spare = namespace.equals("default") && type.getName().equals("serviceaccounts")
                            ? "?fieldSelector=metadata.name%21%3Ddefault"
                            : "";
                    client.raw(path + type.getName() + spare, "DELETE", AT_ONCE);
                }
            }
        }
        for (Pod pod : client.pods().inNamespace(namespace).list().getItems()) {
            client.resource(pod).patch(PatchContext.of(PatchType.JSON_MERGE), "{\"metadata\": {\"finalizers\": null}}");
        }
        return client.pods().inNamespace(namespace).list().getItems().isEmpty()
                && client.persistentVolumeClaims()
                        .inNamespace(namespace)
                        .list()
                        .getItems()
                        .isEmpty();
    }
}
