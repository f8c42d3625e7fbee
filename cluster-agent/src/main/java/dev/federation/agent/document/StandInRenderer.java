package dev.federation.agent.document;

import dev.federation.agent.status.RunnableProgress;
import dev.federation.api.facts.JobLabels;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Json;
import dev.federation.api.wire.Delegation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Builds stand-in pods. To a scheduler each looks like the real pod, but it runs none of the real pod's code. */
public final class StandInRenderer {
    private static final List<String> POD_FIELDS = List.of(
            "affinity",
            "nodeName",
            "nodeSelector",
            "os",
            "overhead",
            "resourceClaims",
            "resources",
            "runtimeClassName",
            "schedulerName",
            "tolerations",
            "topologySpreadConstraints");
    private static final List<String> CONTAINER_FIELDS = List.of("name", "ports", "resources");

    /** How long after the agent's own deadline the kubelet ends a stand-in, in case the agent is gone. */
    private static final Duration BACKSTOP = Duration.ofMinutes(10);

    private final Delegation delegation;
    private final DocumentRenderer renderer;
    private final StandInSettings settings;

    public StandInRenderer(String federationId, Delegation delegation, StandInSettings settings) {
        this.delegation = delegation;
        this.renderer = new DocumentRenderer(federationId, delegation);
        this.settings = settings;
    }

    public static int count(Delegation delegation) {
        return delegation.objects().stream().mapToInt(StandInRenderer::count).sum();
    }

    /** One stand-in for each pod that a Pod or Job starts with. The names are the same on every call. */
    public List<ObjectNode> pods(String namespaceUid, Instant now, Instant releaseBy) {
        List<ObjectNode> pods = new ArrayList<>();
        for (Delegation.Item item : delegation.objects()) {
            if (count(item) == 0) {
                continue;
            }
            ObjectNode pod = standIn(item, namespaceUid);
            pod.withObject("/metadata/annotations").put(Marks.RELEASE_BY, releaseBy.toString());
            pod.withObjectProperty("spec")
                    .put(
                            "activeDeadlineSeconds",
                            Duration.between(now, releaseBy).plus(BACKSTOP).toSeconds());
            for (int i = 0; i < count(item); i++) {
                ObjectNode copy = pod.deepCopy();
                String name = "stand-in-" + delegation.attempt().workload() + "-"
                        + delegation.attempt().number() + "-" + pods.size();
                copy.withObjectProperty("metadata").put("name", name);
                pods.add(copy);
            }
        }
        return pods;
    }

    public ObjectNode priorityClass(int value) {
        ObjectNode document = Json.MAPPER
                .createObjectNode()
                .put("apiVersion", "scheduling.k8s.io/v1")
                .put("kind", "PriorityClass")
                .put("value", value)
                .put("preemptionPolicy", "Never")
                .put("description", "For the pods with which Federation reserves room. They evict nothing.");
        document.putObject("metadata").put("name", settings.priorityClass());
        return document;
    }

    private static int count(Delegation.Item item) {
        return RunnableKind.of(item.ref())
                .filter(RunnableKind::runsOnce)
                .map(kind -> RunnableProgress.initialPods(kind, item.document()))
                .orElse(0);
    }

    private ObjectNode standIn(Delegation.Item item, String namespaceUid) {
        RunnableKind kind = RunnableKind.of(item.ref()).orElseThrow();
        ObjectNode real = renderer.forCreate(item).withObject(kind.templatePointer());
        ObjectNode pod = Json.MAPPER.createObjectNode().put("apiVersion", "v1").put("kind", "Pod");
        ObjectNode metadata = copy(real.path("metadata"), List.of("labels", "annotations"));
        metadata.withObjectProperty("labels").put(Marks.STAND_IN, "true");
        metadata.withObjectProperty("annotations")
                .put(Marks.STAND_INS, String.valueOf(count(item)))
                .remove(Marks.DIGEST);
        if (kind == RunnableKind.JOB) {
            addJobLabels(metadata.withObjectProperty("labels"), item, real.path("spec"));
        }
        // The Namespace is the controller, because a ReplicaSet adopts any matching pod that has none, and a pod whose
        // owner does not exist is garbage collected.
        metadata.put("namespace", delegation.namespace())
                .putArray("ownerReferences")
                .addObject()
                .put("apiVersion", "v1")
                .put("kind", "Namespace")
                .put("name", delegation.namespace())
                .put("uid", namespaceUid)
                .put("controller", true);
        return pod.set("metadata", metadata).set("spec", spec(real.path("spec")));
    }

    /** Adds the labels that the Job controller would add, if the pod's affinity or spread constraints mention them. */
    private void addJobLabels(ObjectNode labels, Delegation.Item job, JsonNode spec) {
        String rules = spec.path("affinity").toString() + spec.path("topologySpreadConstraints");
        String uid =
                delegation.attempt().workload() + "-" + delegation.objects().indexOf(job);
        JobLabels.of(job.ref().name(), uid).forEach((key, value) -> {
            if (rules.contains('"' + key + '"')) {
                labels.put(key, value);
            }
        });
    }

    private ObjectNode spec(JsonNode real) {
        // The API server refuses Never unless the PriorityClass has it too, so no setting can make a stand-in preempt.
        ObjectNode spec = copy(real, POD_FIELDS)
                .put("priorityClassName", settings.priorityClass())
                .put("preemptionPolicy", "Never")
                .put("automountServiceAccountToken", false)
                .put("enableServiceLinks", false)
                .put("terminationGracePeriodSeconds", 0);
        // Nobody sets this condition, so no Service that selects the real pod's labels sends traffic here.
        spec.putArray("readinessGates").addObject().put("conditionType", Marks.STAND_IN);
        ObjectNode security = spec.putObject("securityContext").put("runAsNonRoot", true);
        if (isLinux(real)) {
            security.putObject("seccompProfile").put("type", "RuntimeDefault");
        }
        // One container for each real one, so that init containers, sidecars and a LimitRange's defaults add up the
        // same.
        for (String list : List.of("initContainers", "containers")) {
            real.path(list).forEach(container -> spec.withArrayProperty(list).add(container(container, real)));
        }
        return spec;
    }

    private ObjectNode container(JsonNode real, JsonNode realSpec) {
        ObjectNode container = copy(real, CONTAINER_FIELDS).put("image", settings.image());
        if (real.path("restartPolicy").stringValue("").equals("Always")) {
            container.put("restartPolicy", "Always");
        }
        if (realSpec.path("hostNetwork").booleanValue(false)) {
            container.path("ports").forEach(port -> port.asObject().set("hostPort", port.path("containerPort")));
        }
        if (isLinux(realSpec)) {
            container
                    .putObject("securityContext")
                    .put("allowPrivilegeEscalation", false)
                    .put("readOnlyRootFilesystem", true)
                    .putObject("capabilities")
                    .putArray("drop")
                    .add("ALL");
        }
        return container;
    }

    /** A Windows pod is refused if it has Linux's security settings. */
    private static boolean isLinux(JsonNode spec) {
        return !spec.at("/os/name").stringValue("").equals("windows");
    }

    private static ObjectNode copy(JsonNode source, List<String> fields) {
        ObjectNode copy = Json.MAPPER.createObjectNode();
        fields.stream()
                .filter(source::hasNonNull)
                .forEach(field -> copy.set(field, source.path(field).deepCopy()));
        return copy;
    }
}
