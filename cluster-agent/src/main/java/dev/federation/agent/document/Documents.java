package dev.federation.agent.document;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Json;
import dev.federation.api.label.Requirement;
import dev.federation.api.projection.Autoscalers;
import dev.federation.api.wire.Delegation;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Turns a delegation's items into what the member is sent. The items themselves stay as they are. */
public final class Documents {
    /** Keeps a bare Pod from being collected before the server has stored that it was created. */
    public static final String FINALIZER = "federation.dev/unrecorded";

    private static final String RESTARTED_AT = "kubectl.kubernetes.io/restartedAt";
    private static final String POD_SECURITY = "pod-security.kubernetes.io/enforce";
    private static final List<String> LEVELS_BY_STRICTNESS = List.of("privileged", "baseline", "restricted");

    private final String federationId;
    private final Delegation delegation;

    public Documents(String federationId, Delegation delegation) {
        this.federationId = federationId;
        this.delegation = delegation;
    }

    /** The labels on all of an attempt's objects and pods. */
    public static Map<String, String> labels(String federationId, AttemptId attempt) {
        return new TreeMap<>(Map.of(
                Marks.FEDERATION, federationId,
                Marks.WORKLOAD, attempt.workload().toString(),
                Marks.ATTEMPT, String.valueOf(attempt.number())));
    }

    public static boolean isClaim(ObjectRef ref) {
        return ref.groupKind().equals("PersistentVolumeClaim");
    }

    /** The bundle may ask for a stricter Pod Security level than the owner's, but not for a laxer or an older one. */
    public ObjectNode namespace(String podSecurity) {
        ObjectNode namespace = delegation.objects().stream()
                .filter(item -> item.ref().isNamespace())
                .findFirst()
                .map(item -> item.document().deepCopy())
                .orElseGet(Json.MAPPER::createObjectNode)
                .put("apiVersion", "v1")
                .put("kind", "Namespace");
        ObjectNode labels = namespace
                .withObjectProperty("metadata")
                .put("name", delegation.namespace())
                .withObjectProperty("labels");
        String asked = labels.path(POD_SECURITY).stringValue("");
        if (LEVELS_BY_STRICTNESS.indexOf(asked) < LEVELS_BY_STRICTNESS.indexOf(podSecurity)) {
            labels.put(POD_SECURITY, podSecurity);
        }
        labels.put(Marks.FEDERATION, federationId).remove(POD_SECURITY + "-version");
        return namespace;
    }

    public ObjectNode forCreate(Delegation.Item item) {
        ObjectRef ref = item.ref();
        // The owner's limits were checked against the ref, so the document may not say otherwise.
        ObjectNode document =
                item.document().deepCopy().put("apiVersion", ref.apiVersion()).put("kind", ref.kind());
        ObjectNode metadata = mark(document).put("name", ref.name()).put("namespace", delegation.namespace());
        metadata.withObjectProperty("annotations").put(Marks.DIGEST, item.digest());
        RunnableKind.of(ref).ifPresent(kind -> {
            ObjectNode template = document.withObject(kind.templatePointer());
            mark(template).withObjectProperty("annotations").put(Marks.RUNNABLE, ref.id());
            if (kind == RunnableKind.POD) {
                metadata.withArrayProperty("finalizers").add(FINALIZER);
            } else if (kind == RunnableKind.JOB) {
                document.withObjectProperty("spec").remove("ttlSecondsAfterFinished");
            }
            item.requiredNodeLabels().forEach(label -> require(template, label));
            if (kind.runsOnce()) {
                item.preferredNodes().forEach(node -> prefer(template, node));
            } else {
                String digest = digest(template);
                metadata.withObjectProperty("annotations").put(Marks.TEMPLATE, digest);
                if (kind == RunnableKind.REPLICA_SET) {
                    // Its status does not say which of its pods are of an earlier template.
                    template.withObject("/metadata/annotations").put(Marks.TEMPLATE, digest);
                }
            }
        });
        return document;
    }

    /** A merge patch that brings the live object to this item. */
    public ObjectNode forUpdate(Delegation.Item item, ObjectNode live) {
        ObjectNode patch = MergePatch.between(live, forCreate(item));
        JsonNode template = patch.at("/metadata/annotations").path(Marks.TEMPLATE);
        RunnableKind.of(item.ref())
                .filter(kind -> template.isString()
                        && template.equals(live.at("/metadata/annotations").path(Marks.TEMPLATE)))
                // Sending it again would drop what others have added to its lists, and so replace every pod.
                .ifPresent(kind -> patch.withObject(
                                JsonPointer.compile(kind.templatePointer()).head())
                        .remove("template"));
        if (isAutoscaled(item.ref())) {
            ObjectNode spec = patch.withObjectProperty("spec");
            if (item.tenure() != Delegation.Tenure.RESIZED
                    || spec.path("replicas").intValue(1)
                            <= live.at("/spec/replicas").intValue(1)) {
                spec.remove("replicas");
            }
        }
        return patch;
    }

    /** The fields that are put back if someone changes them in the live object. */
    public ObjectNode forRepair(Delegation.Item item, ObjectNode live) {
        ObjectRef ref = item.ref();
        ObjectNode wanted = forCreate(item).remove(List.of("apiVersion", "kind", "status"));
        ObjectNode metadata = wanted.withObjectProperty("metadata").retain("labels", "annotations");
        Optional<RunnableKind> kind = RunnableKind.of(ref);
        JsonNode marks = live.at("/metadata/labels");
        if (kind.isPresent()) {
            wanted.withObject(kind.get().templatePointer() + "/metadata/annotations")
                    .remove(RESTARTED_AT);
        } else if (marks.has(Marks.WORKLOAD)
                && marks.has(Marks.ATTEMPT)
                && live.at("/metadata/annotations").has(Marks.DIGEST)) {
            // A shared companion names the workload that wrote it last.
            metadata.withObjectProperty("labels").remove(List.of(Marks.WORKLOAD, Marks.ATTEMPT));
        }
        if (isAutoscaled(ref)) {
            wanted.withObjectProperty("spec").remove("replicas");
        }
        if (ref.groupKind().equals("Secret")) {
            wanted.path("stringData")
                    .forEachEntry((key, value) -> wanted.withObjectProperty("data")
                            .put(
                                    key,
                                    Base64.getEncoder()
                                            .encodeToString(
                                                    value.stringValue("").getBytes(StandardCharsets.UTF_8))));
            wanted.remove("stringData");
        }
        return isClaim(ref) ? wanted.retain("metadata") : wanted;
    }

    /** A pod such as this controller would make, for a dry run. */
    public ObjectNode samplePod(Delegation.Item item, RunnableKind kind) {
        ObjectNode controller = forCreate(item);
        ObjectNode pod = controller
                .withObject(kind.templatePointer())
                .put("apiVersion", "v1")
                .put("kind", "Pod");
        pod.withObjectProperty("metadata")
                .put("generateName", item.ref().name() + "-")
                .put("namespace", delegation.namespace())
                .remove("name");
        for (JsonNode claim : controller.at("/spec/volumeClaimTemplates")) {
            String name = claim.at("/metadata/name").stringValue("");
            ArrayNode volumes = pod.withArray("/spec/volumes");
            volumes.removeIf(volume -> volume.path("name").stringValue("").equals(name));
            volumes.addObject()
                    .put("name", name)
                    .putObject("persistentVolumeClaim")
                    .put("claimName", name + "-" + item.ref().name() + "-0");
        }
        return pod;
    }

    /** The runnable's pod, for a dry run before the bundle's ServiceAccount exists. */
    public ObjectNode podWithoutCompanions(Delegation.Item item, RunnableKind kind) {
        ObjectNode pod = kind == RunnableKind.POD ? forCreate(item) : samplePod(item, kind);
        ObjectNode spec = pod.withObjectProperty("spec");
        for (String field : List.of("serviceAccountName", "serviceAccount")) {
            ObjectRef account =
                    new ObjectRef("v1", "ServiceAccount", spec.path(field).stringValue(""));
            if (delegation.objects().stream().anyMatch(other -> other.ref().equals(account))) {
                spec.remove(field);
            }
        }
        return pod;
    }

    /** A Pod that no scheduler looks at until its stand-in's room is handed over. */
    public ObjectNode behindGate(Delegation.Item item) {
        ObjectNode pod = forCreate(item);
        pod.withArray("/spec/schedulingGates").addObject().put("name", Marks.HANDOVER);
        return pod;
    }

    private boolean isAutoscaled(ObjectRef ref) {
        return delegation.objects().stream().anyMatch(item -> Autoscalers.scales(item.ref(), item.document(), ref));
    }

    private static String digest(ObjectNode template) {
        return UUID.nameUUIDFromBytes(Json.MAPPER
                        .writer()
                        .with(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
                        .writeValueAsBytes(template))
                .toString();
    }

    /** Returns the metadata. */
    private ObjectNode mark(ObjectNode object) {
        ObjectNode metadata = object.withObjectProperty("metadata");
        labels(federationId, delegation.attempt()).forEach(metadata.withObjectProperty("labels")::put);
        metadata.withObjectProperty("labels").remove(Marks.STAND_IN);
        return metadata;
    }

    /** A node need match only one term, so each term gets the requirement. An empty term matches none, and stays so. */
    private static void require(ObjectNode template, Requirement label) {
        ArrayNode terms = template.withArray(
                "/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms");
        JsonNode expression = Json.MAPPER.valueToTree(label);
        if (terms.isEmpty()) {
            terms.addObject().putArray("matchExpressions").add(expression);
            return;
        }
        for (JsonNode term : terms) {
            if (!term.path("matchExpressions").isEmpty()
                    || !term.path("matchFields").isEmpty()) {
                term.withArrayProperty("matchExpressions").add(expression);
            }
        }
    }

    /** One term for each node, as a term on a node's name takes a single value. */
    private static void prefer(ObjectNode template, String node) {
        template.withArray("/spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution")
                .addObject()
                .put("weight", 100)
                .putObject("preference")
                .putArray("matchFields")
                .addObject()
                .put("key", "metadata.name")
                .put("operator", "In")
                .putArray("values")
                .add(node);
    }
}
