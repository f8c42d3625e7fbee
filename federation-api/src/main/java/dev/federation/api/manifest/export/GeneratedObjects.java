package dev.federation.api.manifest.export;

import dev.federation.api.facts.Marks;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.model.projection.ObjectRefs;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Recognizes objects that a cluster creates by itself, such as a Deployment's Pods. If they were sent too, the output
 * of {@code kubectl get all} would run everything twice.
 */
final class GeneratedObjects {
    private static final Set<String> IN_EVERY_NAMESPACE =
            Set.of("ConfigMap/kube-root-ca.crt", "ServiceAccount/default");

    private final Set<String> inBundle;

    GeneratedObjects(List<ObjectNode> objects) {
        inBundle = objects.stream().map(object -> ObjectRefs.of(object).id()).collect(Collectors.toSet());
    }

    Optional<String> reasonToSkip(ObjectNode object) {
        ObjectRef ref = ObjectRefs.of(object);
        JsonNode labels = object.at("/metadata/labels");
        if (labels.has(Marks.STAND_IN)) {
            return Optional.of("it only held room for another pod");
        }
        if (IN_EVERY_NAMESPACE.contains(ref.id())
                || (ref.id().equals("Service/kubernetes")
                        && ExportedObject.text(labels.path("component")).equals("apiserver"))
                || (ref.groupKind().equals("Endpoints") && labels.has("endpoints.kubernetes.io/managed-by"))
                || Set.of("Event", "Event.events.k8s.io").contains(ref.groupKind())) {
            return Optional.of("every cluster makes its own");
        }
        return controllerOf(object)
                .filter(owner -> !owner.id().equals(ref.id()) && isMadeAgain(object, owner))
                .map(owner -> "its controller is in the bundle, and makes it again");
    }

    static Optional<ObjectRef> controllerOf(JsonNode object) {
        return object.at("/metadata/ownerReferences")
                .valueStream()
                .filter(owner -> owner.path("controller").equals(BooleanNode.TRUE))
                .map(owner -> new ObjectRef(
                        ExportedObject.text(owner.path("apiVersion")),
                        ExportedObject.text(owner.path("kind")),
                        ExportedObject.text(owner.path("name"))))
                .findFirst();
    }

    private boolean isMadeAgain(ObjectNode object, ObjectRef owner) {
        // Tools make a runnable the owner of these only to have them deleted with it. No runnable creates them.
        if (Set.of("ConfigMap", "Secret", "Service")
                        .contains(ObjectRefs.of(object).groupKind())
                && RunnableKind.of(owner).isPresent()) {
            return false;
        }
        String suffix = "-" + ExportedObject.text(object.at("/metadata/labels/pod-template-hash"));
        if (owner.kind().equals("ReplicaSet") && owner.name().endsWith(suffix)) {
            String deployment = owner.name().substring(0, owner.name().length() - suffix.length());
            if (inBundle.contains(RunnableKind.DEPLOYMENT.named(deployment).id())) {
                return true;
            }
        }
        return inBundle.contains(owner.id());
    }
}
