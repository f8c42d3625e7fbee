package dev.federation.agent.document;

import dev.federation.api.facts.Marks;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Json;
import dev.federation.api.text.Quantities;
import dev.federation.api.wire.Delegation;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Builds the patch that brings a live object to a new document. The patch has only our own fields that have changed.
 */
public final class UpdatePatch {
    private final DocumentRenderer renderer;
    private final Delegation.Item item;
    private final ObjectNode live;
    private final Delegation.@Nullable Item earlier;
    private final boolean autoscaled;

    /**
     * An update of one object.
     *
     * @param earlier the item that the live object was written from, if this process has had it
     * @param autoscaled whether an autoscaler decides its replicas
     */
    public UpdatePatch(
            DocumentRenderer renderer,
            Delegation.Item item,
            ObjectNode live,
            Delegation.@Nullable Item earlier,
            boolean autoscaled) {
        this.renderer = renderer;
        this.item = item;
        this.live = live;
        this.earlier = earlier;
        this.autoscaled = autoscaled;
    }

    public ObjectNode patch() {
        return patch(false);
    }

    /** For when the API server rejects the document's entries in a changed list next to those that others added. */
    public ObjectNode patchReplacingLists() {
        return patch(true);
    }

    private ObjectNode patch(boolean replacesLists) {
        ObjectNode wanted = renderer.asStored(item);
        if (SecretValues.isSecret(item.ref())) {
            keepOverwrittenValues(wanted);
        }
        ObjectNode result = new ThreeWayMerge(written(), replacesLists).merge(wanted, live, managers());
        if (DocumentRenderer.isClaim(item.ref())) {
            keepLargerSize(result);
        }
        mark(result);
        RunnableKind.of(item.ref()).ifPresent(kind -> {
            keepUnchangedTemplate(kind, wanted, result);
            setReplicas(wanted, result);
        });
        return MergePatch.between(live, result);
    }

    /**
     * The hashes of the document that the live object was written from. The annotation has none for a Secret's values,
     * so only the earlier item can tell which of those change.
     */
    private FieldHashes written() {
        if (RetentionAnnotations.isBeingRemoved(live)) {
            return FieldHashes.UNKNOWN;
        }
        FieldHashes recorded =
                FieldHashes.parse(annotation(live, DocumentRenderer.FIELDS).stringValue(""));
        return earlier != null && (!recorded.isKnown() || SecretValues.isSecret(item.ref()))
                ? FieldHashes.of(renderer.asStored(earlier))
                : recorded;
    }

    /**
     * A Secret's value that someone else wrote is replaced only if this revision is known to change that value, and
     * never by an empty placeholder.
     */
    private void keepOverwrittenValues(ObjectNode wanted) {
        for (String key : SecretValues.overwritten(wanted, live)) {
            String value = SecretValues.text(wanted.path("data").path(key));
            JsonNode before = earlier == null
                    ? Json.MAPPER.missingNode()
                    : renderer.asStored(earlier).path("data").path(key);
            // A key that the earlier revision lacked may be coming back with its old placeholder, as in a rollback.
            if (before.isMissingNode() || value.isEmpty() || value.equals(SecretValues.text(before))) {
                SecretValues.accept(wanted, live, key);
            }
        }
    }

    /** A PVC cannot shrink. The refusal would stop a rollback before it reached the objects after its PVCs. */
    private void keepLargerSize(ObjectNode result) {
        String requests = "/spec/resources/requests";
        JsonNode present = live.at(requests).path("storage");
        JsonNode asked = result.at(requests).path("storage");
        if (present.isValueNode()
                && asked.isValueNode()
                && Quantities.parse("storage", asked.asString()) < Quantities.parse("storage", present.asString())) {
            result.withObject(requests).set("storage", present);
        }
    }

    /**
     * Without {@code managedFields}, every field counts as ours except the metadata, the status and a Secret's keys.
     */
    private ManagedFields managers() {
        if (!live.at("/metadata/managedFields").isEmpty() || SecretValues.isSecret(item.ref())) {
            return ManagedFields.of(live);
        }
        ObjectNode fields = Json.MAPPER.createObjectNode();
        live.propertyNames().forEach(name -> fields.putObject("f:" + name));
        return new ManagedFields(List.of(fields.remove(List.of("f:metadata", "f:status"))), List.of());
    }

    /**
     * Sets our marks even if the earlier document had the same, since a shared companion may have another workload's.
     */
    private void mark(ObjectNode result) {
        ObjectNode created = renderer.forCreate(item);
        ObjectNode labels = result.withObject("/metadata/labels");
        List.of(Marks.FEDERATION, Marks.WORKLOAD, Marks.ATTEMPT)
                .forEach(name -> labels.set(name, created.at("/metadata/labels").path(name)));
        ObjectNode annotations = result.withObject("/metadata/annotations");
        for (String name :
                List.of(Marks.DIGEST, Marks.TEMPLATE, DocumentRenderer.FIELDS, RetentionAnnotations.REMOVING)) {
            setOrRemove(annotations, name, annotation(created, name));
        }
        JsonNode keptBy = annotation(live, RetentionAnnotations.KEPT_BY);
        boolean takenUp = !keptBy.stringValue("").equals(renderer.attempt().toString());
        setOrRemove(annotations, RetentionAnnotations.KEPT_BY, takenUp ? keptBy : Json.MAPPER.missingNode());
    }

    /**
     * Keeps the live pod template if its digest is unchanged. For an object without {@link FieldHashes}, the merge
     * would otherwise undo what a webhook rewrote, and so replace the pods.
     */
    private void keepUnchangedTemplate(RunnableKind kind, ObjectNode wanted, ObjectNode result) {
        JsonNode digest = annotation(wanted, Marks.TEMPLATE);
        if (digest.isString() && digest.equals(annotation(live, Marks.TEMPLATE))) {
            JsonPointer template = JsonPointer.compile(kind.templatePointer());
            setOrRemove(result.withObject(template.head()), "template", live.at(template));
        }
    }

    /**
     * Keeps an autoscaler's replica count, unless this cluster's new share is larger. Without an autoscaler, sets the
     * document's count.
     */
    private void setReplicas(ObjectNode wanted, ObjectNode result) {
        JsonNode asked = wanted.at("/spec/replicas");
        JsonNode present = live.at("/spec/replicas");
        boolean raised = item.tenure() == Delegation.Tenure.RESIZED && asked.intValue(1) > present.intValue(1);
        ManagedFields managers = ManagedFields.of(live).field("spec").field("replicas");
        // A HorizontalPodAutoscaler does nothing for a target that has no replicas.
        boolean stoppedByUs = present.intValue(1) == 0 && !managers.ours().isEmpty();
        // After scaling to 0 the field has no manager, so an autoscaler may have done that.
        boolean credited = !managers.ours().isEmpty() || !managers.theirs().isEmpty();
        if (autoscaled && !raised && !stoppedByUs) {
            setOrRemove(result.withObjectProperty("spec"), "replicas", present);
        } else if (asked.isNumber() && credited) {
            result.withObjectProperty("spec").set("replicas", asked);
        }
    }

    private static JsonNode annotation(JsonNode object, String name) {
        return object.at("/metadata/annotations").path(name);
    }

    private static void setOrRemove(ObjectNode object, String name, JsonNode value) {
        if (value.isMissingNode()) {
            object.remove(name);
        } else {
            object.set(name, value);
        }
    }
}
