package dev.federation.agent.document;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSecurityLevel;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Json;
import dev.federation.api.label.Requirement;
import dev.federation.api.model.policy.NewNamespace;
import dev.federation.api.wire.Delegation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Turns a delegation's items into the documents that are sent to the API server. It never modifies the items. */
public final class DocumentRenderer {
    /** Keeps a bare Pod from disappearing before the server has stored that it was created. */
    public static final String FINALIZER = "federation.dev/unrecorded";

    /** Annotation: the {@link FieldHashes} of the document that the object was last written from. */
    static final String FIELDS = "federation.dev/fields";

    private static final String RESTARTED_AT = "kubectl.kubernetes.io/restartedAt";

    private final String federationId;
    private final Delegation delegation;

    public DocumentRenderer(String federationId, Delegation delegation) {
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

    public ObjectNode namespace(PodSecurityLevel podSecurity) {
        ObjectNode written = delegation.objects().stream()
                .filter(item -> item.ref().isNamespace())
                .findFirst()
                .map(Delegation.Item::document)
                .orElseGet(Json.MAPPER::createObjectNode);
        ObjectNode namespace = NewNamespace.document(delegation.namespace(), written, podSecurity);
        namespace.withObject("/metadata/labels").put(Marks.FEDERATION, federationId);
        return namespace;
    }

    /** Whether the live object was written from this item, and no removal has changed it since. */
    public static boolean isCurrent(Delegation.Item item, ObjectNode live) {
        return ObservedMetadata.of(live).digest().equals(item.digest())
                && !RetentionAnnotations.isReleased(live)
                && !RetentionAnnotations.isBeingRemoved(live);
    }

    public ObjectNode forCreate(Delegation.Item item) {
        ObjectNode document = marked(item);
        if (RunnableKind.of(item.ref()).filter(RunnableKind::runsOnce).isEmpty()) {
            // A Secret's values are not hashed. Many tools hide them but show annotations, and a hash lets them be
            // guessed.
            ObjectNode recorded = SecretValues.isSecret(item.ref())
                    ? document.deepCopy().remove(List.of("data", "stringData"))
                    : document;
            FieldHashes.of(recorded)
                    .text()
                    .ifPresent(
                            text -> document.withObject("/metadata/annotations").put(FIELDS, text));
        }
        return document;
    }

    /** The document as the API server would store it, for comparing with a live object. */
    ObjectNode asStored(Delegation.Item item) {
        return SecretValues.isSecret(item.ref()) ? SecretValues.asStored(marked(item)) : marked(item);
    }

    AttemptId attempt() {
        return delegation.attempt();
    }

    private ObjectNode marked(Delegation.Item item) {
        ObjectRef ref = item.ref();
        // The owner's limits were checked against the ref, so the ref's type and name override the document's.
        ObjectNode document =
                item.document().deepCopy().put("apiVersion", ref.apiVersion()).put("kind", ref.kind());
        ObjectNode metadata = mark(document).put("name", ref.name()).put("namespace", delegation.namespace());
        // The annotations removed here come with a document that was exported from a federation's object.
        metadata.withObjectProperty("annotations")
                .put(Marks.DIGEST, item.digest())
                .remove(List.of(FIELDS, RetentionAnnotations.KEPT_BY, RetentionAnnotations.REMOVING));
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
                    // A ReplicaSet's status does not say which pods have an earlier template, so the pods are marked.
                    template.withObject("/metadata/annotations").put(Marks.TEMPLATE, digest);
                }
            }
        });
        return document;
    }

    /** The keys of a Secret for which someone else has written a different value. Empty for any other kind. */
    public List<String> overwrittenKeys(Delegation.Item item, ObjectNode live) {
        return SecretValues.isSecret(item.ref()) ? SecretValues.overwritten(asStored(item), live) : List.of();
    }

    /** The fields that are put back if someone changes them in the live object. */
    public ObjectNode forRepair(Delegation.Item item, ObjectNode live, boolean autoscaled) {
        ObjectRef ref = item.ref();
        ObjectNode wanted = asStored(item).remove(List.of("apiVersion", "kind", "status"));
        ObjectNode metadata = wanted.withObjectProperty("metadata").retain("labels", "annotations");
        Optional<RunnableKind> kind = RunnableKind.of(ref);
        JsonNode marks = live.at("/metadata/labels");
        if (kind.isPresent()) {
            wanted.withObject(kind.get().templatePointer() + "/metadata/annotations")
                    .remove(RESTARTED_AT);
        } else if (marks.has(Marks.WORKLOAD)
                && marks.has(Marks.ATTEMPT)
                && live.at("/metadata/annotations").has(Marks.DIGEST)) {
            // A shared companion has the labels of the workload that wrote it last, which is not an edit.
            metadata.withObjectProperty("labels").remove(List.of(Marks.WORKLOAD, Marks.ATTEMPT));
        }
        if (autoscaled) {
            wanted.withObjectProperty("spec").remove("replicas");
        }
        overwrittenKeys(item, live).forEach(key -> SecretValues.accept(wanted, live, key));
        return isClaim(ref) ? wanted.retain("metadata") : wanted;
    }

    /** A pod such as this controller would make, for a dry run. */
    public ObjectNode samplePod(Delegation.Item item, RunnableKind kind) {
        ObjectNode controller = marked(item);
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

    /** The runnable's pod without the bundle's ServiceAccount, for a dry run before that exists. */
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

    /** The Pod with a scheduling gate, so that it is not scheduled until its stand-in's room is handed over. */
    public ObjectNode withSchedulingGate(Delegation.Item item) {
        ObjectNode pod = forCreate(item);
        pod.withArray("/spec/schedulingGates").addObject().put("name", Marks.HANDOVER);
        return pod;
    }

    private static String digest(ObjectNode template) {
        return UUID.nameUUIDFromBytes(Json.MAPPER
                        .writer()
                        .with(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
                        .writeValueAsBytes(template))
                .toString();
    }

    /** Adds the attempt's labels to the object, and returns its metadata. */
    private ObjectNode mark(ObjectNode object) {
        ObjectNode metadata = object.withObjectProperty("metadata");
        labels(federationId, delegation.attempt()).forEach(metadata.withObjectProperty("labels")::put);
        metadata.withObjectProperty("labels").remove(Marks.STAND_IN);
        return metadata;
    }

    /**
     * Adds a required node label. A node needs to match only one term, so every term gets the requirement. An empty
     * term matches no node, and is left empty.
     */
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

    /** Adds a preferred node. Each node needs its own term, because a term on a node's name takes a single value. */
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
