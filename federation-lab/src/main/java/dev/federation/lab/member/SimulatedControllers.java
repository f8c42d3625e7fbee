package dev.federation.lab.member;

import dev.federation.api.facts.PodTemplate;
import dev.federation.api.json.Field;
import dev.federation.api.model.projection.PodTemplates;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes the pods of Jobs and of the kinds that keep replicas. Only a Deployment replaces its pods gradually. */
final class SimulatedControllers {
    private static final String TEMPLATE_HASH = "pod-template-hash";

    private final SimulatedStore store;
    private final SimulatedDeployments deployments;
    private final SimulatedStatefulSets statefulSets;
    private final Set<String> due = new HashSet<>();

    SimulatedControllers(SimulatedStore store) {
        this.store = store;
        deployments = new SimulatedDeployments(store, this::wake);
        statefulSets = new SimulatedStatefulSets(store);
    }

    void changed(SimulatedStore.Change change) {
        ObjectNode object = change.object();
        if (change.is("Pod")) {
            JsonNode owner = object.at("/metadata/ownerReferences/0");
            store.get(
                            owner.path("kind").asString(""),
                            ObjectTrees.namespace(object),
                            owner.path("name").asString(""))
                    .ifPresent(this::wake);
            // Even a pod without an owner matters: a StatefulSet may be waiting for its name to be free.
            if (change.gone()) {
                store.list("StatefulSet").forEach(this::wake);
            }
        } else if (change.is("Node")) {
            store.list("DaemonSet").forEach(this::wake);
        } else if (object.path("spec").has("template")) {
            wake(object);
        }
    }

    private void wake(ObjectNode controller) {
        if (due.add(ObjectTrees.uid(controller))) {
            store.after(Duration.ZERO, () -> {
                due.remove(ObjectTrees.uid(controller));
                store.current(controller)
                        .ifPresentOrElse(
                                this::reconcile,
                                () -> store.dependentsOf(controller).forEach(store::delete));
            });
        }
    }

    private void reconcile(ObjectNode controller) {
        switch (controller.path("kind").asString()) {
            case "Job" -> runJob(controller);
            case "DaemonSet" -> keepOnEachNode(controller);
            case "Deployment" -> deployments.reconcile(controller);
            default -> keepReplicas(controller);
        }
    }

    private void runJob(ObjectNode job) {
        if (job.path("status").has("conditions")) {
            return;
        }
        JsonNode spec = job.path("spec");
        List<ObjectNode> pods = store.podsOf(job);
        List<ObjectNode> active =
                pods.stream().filter(pod -> !ObjectTrees.finished(pod)).toList();
        int succeeded = count(pods, "Succeeded");
        int failed = count(pods, "Failed");
        int parallelism = spec.path("parallelism").asInt(1);
        int left = spec.path("completions").asInt(Math.max(1, parallelism)) - succeeded;
        Map<String, Object> status = new HashMap<>(Map.of(
                "succeeded", succeeded, "failed", failed, "active", active.size(), "ready", count(pods, "Running")));
        if (failed > spec.path("backoffLimit").asInt(6)) {
            active.forEach(store::delete);
            status.put("conditions", condition("Failed", "BackoffLimitExceeded"));
        } else if (left <= 0) {
            status.put("conditions", condition("Complete", "CompletionsReached"));
        } else if (!spec.path("suspend").asBoolean(false)) {
            for (int i = active.size(); i < Math.min(parallelism, left); i++) {
                store.create(podOf(job));
            }
        }
        store.setStatus(job, status);
    }

    private void keepReplicas(ObjectNode controller) {
        int wanted = controller.at("/spec/replicas").asInt(1);
        List<ObjectNode> pods = dropOutdatedPods(controller);
        if (controller.path("kind").asString().equals("StatefulSet")) {
            statefulSets.scale(controller);
        } else {
            pods.stream().skip(wanted).forEach(store::delete);
            for (int i = pods.size(); i < wanted; i++) {
                store.create(podOf(controller));
            }
        }
        long ready = pods.stream().filter(ObjectTrees::ready).count();
        store.setStatus(
                controller,
                Map.of(
                        "observedGeneration", controller.at("/metadata/generation"),
                        "replicas", pods.size(),
                        "updatedReplicas", pods.size(),
                        "readyReplicas", ready,
                        "availableReplicas", ready,
                        "currentRevision", templateHash(controller),
                        "updateRevision", templateHash(controller)));
    }

    private void keepOnEachNode(ObjectNode daemonSet) {
        PodTemplate template =
                PodTemplates.read(Field.of(daemonSet.at("/spec/template")), ObjectTrees.namespace(daemonSet));
        List<ObjectNode> pods = dropOutdatedPods(daemonSet);
        Set<String> served = pods.stream().map(ObjectTrees::node).collect(Collectors.toSet());
        List<String> nodes = store.list("Node").stream()
                .filter(node -> SimulatedScheduler.allows(SimulatedScheduler.fact(node), template))
                .map(ObjectTrees::name)
                .toList();
        for (String node : nodes) {
            if (!served.contains(node)) {
                ObjectNode pod = podOf(daemonSet);
                pod.withObjectProperty("spec").put("nodeName", node);
                store.create(pod);
            }
        }
        long ready = pods.stream().filter(ObjectTrees::ready).count();
        store.setStatus(
                daemonSet,
                Map.of(
                        "observedGeneration",
                        daemonSet.at("/metadata/generation"),
                        "desiredNumberScheduled",
                        nodes.size(),
                        "currentNumberScheduled",
                        pods.size(),
                        "updatedNumberScheduled",
                        pods.size(),
                        "numberReady",
                        ready,
                        "numberAvailable",
                        ready));
    }

    /** Returns the live pods that are left. */
    private List<ObjectNode> dropOutdatedPods(ObjectNode controller) {

        List<ObjectNode> current = new ArrayList<>();
        for (ObjectNode pod : store.podsOf(controller)) {
            if (!isCurrent(pod, controller)) {
                store.delete(pod);
            } else if (!ObjectTrees.terminating(pod)) {
                current.add(pod);
            }
        }
        return current;
    }

    static boolean isCurrent(ObjectNode pod, ObjectNode controller) {
        return pod.at("/metadata/labels").path(TEMPLATE_HASH).asString("").equals(templateHash(controller));
    }

    static ObjectNode podOf(ObjectNode controller) {
        ObjectNode pod = controller.at("/spec/template").asObject().deepCopy();
        pod.put("apiVersion", "v1").put("kind", "Pod");
        ObjectNode metadata = pod.withObjectProperty("metadata");
        metadata.remove("name");
        metadata.put("namespace", ObjectTrees.namespace(controller))
                .put("generateName", ObjectTrees.name(controller) + "-");
        metadata.withObjectProperty("labels").put(TEMPLATE_HASH, templateHash(controller));
        metadata.putArray("ownerReferences")
                .add(ObjectTrees.of(Map.of(
                        "apiVersion", controller.path("apiVersion"),
                        "kind", controller.path("kind"),
                        "name", ObjectTrees.name(controller),
                        "uid", ObjectTrees.uid(controller),
                        "controller", true)));
        return pod;
    }

    static String templateHash(ObjectNode controller) {
        return Integer.toHexString(hash(controller.at("/spec/template")));
    }

    /**
     * Does not use the tree's own hash. That is a plain sum, in which the changes of two fields can cancel each other.
     */
    private static int hash(JsonNode tree) {
        int sum = tree.isContainer() ? 0 : tree.hashCode();
        for (Map.Entry<String, JsonNode> field : tree.properties()) {
            sum += scrambled(31 * field.getKey().hashCode() + hash(field.getValue()));
        }
        for (int i = 0; tree.isArray() && i < tree.size(); i++) {
            sum = 31 * sum + hash(tree.get(i));
        }
        return scrambled(sum);
    }

    private static int scrambled(int bits) {
        int product = (bits ^ (bits >>> 16)) * 0x9E3779B9;
        return product ^ (product >>> 15);
    }

    private List<?> condition(String type, String reason) {
        return List.of(Map.of("type", type, "status", "True", "reason", reason, "lastTransitionTime", store.now()));
    }

    private static int count(List<ObjectNode> pods, String phase) {
        return (int) pods.stream()
                .filter(pod -> ObjectTrees.phase(pod).equals(phase))
                .count();
    }
}
