package dev.federation.api.model.policy;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSecurityCheck;
import dev.federation.api.facts.PodSecurityLevel;
import dev.federation.api.facts.Privileges;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.facts.ServiceFact;
import dev.federation.api.text.Excerpt;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Finds the privileges that a document asks for and a cluster's owner may forbid. Accepts any JSON, valid or not. */
public final class RequestedPrivileges {
    /** Kubernetes keeps this prefix for the classes that outrank all others. */
    private static final String SYSTEM_CLASS = "system-";

    private static final int LONGEST_NAME = 253;

    /**
     * A JSON object with none of these fields cannot fail a baseline check, so most of a custom resource is skipped.
     */
    private static final Set<String> POD_FIELDS = Set.of(
            "annotations",
            "hostIPC",
            "hostNetwork",
            "hostPID",
            "lifecycle",
            "livenessProbe",
            "ports",
            "priorityClassName",
            "readinessProbe",
            "securityContext",
            "startupProbe",
            "volumes");

    /** Kinds that make no pods, whatever fields they have. */
    private static final Set<String> PODLESS = Set.of("ConfigMap", "Secret", ServiceFact.KIND);

    private final Set<PodSecurityCheck> failed = EnumSet.noneOf(PodSecurityCheck.class);
    private final Set<String> systemClasses = new TreeSet<>();

    private RequestedPrivileges() {}

    /** The kind is taken from {@code ref}, whatever the document says. */
    public static Privileges of(ObjectRef ref, JsonNode document) {
        if (ref.isNamespace()) {
            return NewNamespace.privileges(ref.name(), document);
        }
        RequestedPrivileges found = new RequestedPrivileges();
        Optional<RunnableKind> runnable = RunnableKind.of(ref);
        if (runnable.isPresent()) {
            JsonNode template = document.at(runnable.get().templatePointer());
            found.addPod(template.path("metadata"), template.path("spec"));
        } else if (!PODLESS.contains(ref.groupKind())) {
            found.search(document, document.path("metadata"));
        }
        boolean externalIps = ref.groupKind().equals(ServiceFact.KIND)
                && !document.at("/spec/externalIPs").isEmpty();
        Privileges privileges = new Privileges(
                List.copyOf(found.failed), List.copyOf(found.systemClasses), externalIps, List.of(), List.of(), false);
        return privileges.equals(Privileges.NONE) ? Privileges.NONE : privileges;
    }

    /**
     * Searches a kind whose schema is unknown. Any object with a list of containers counts as a pod's spec. Elsewhere,
     * a field counts if it has a pod field's name and a value that {@code baseline} forbids, because operators copy
     * such fields into their pods.
     */
    private void search(JsonNode node, JsonNode metadataBeside) {
        if (listsContainers(node)) {
            addPod(metadataBeside, node);
        }
        if (node.propertyNames().stream().anyMatch(POD_FIELDS::contains)) {
            add(PodSecurityStandards.ofFragment(node), PodSecurityLevel.BASELINE, node);
        }
        for (JsonNode child : node) {
            if (child.isContainer()) {
                search(child, node.path("metadata"));
            }
        }
    }

    private static boolean listsContainers(JsonNode node) {
        return PodSecurityStandards.CONTAINER_LISTS.stream()
                .map(node::path)
                .anyMatch(list -> list.isArray() && list.valueStream().anyMatch(JsonNode::isObject));
    }

    private void addPod(JsonNode metadata, JsonNode spec) {
        add(PodSecurityStandards.ofPod(metadata, spec), PodSecurityLevel.RESTRICTED, spec);
    }

    private void add(PodSecurityStandards pod, PodSecurityLevel upTo, JsonNode spec) {
        Stream.of(PodSecurityCheck.values())
                .filter(check -> check.appliesAt(upTo, Integer.MAX_VALUE) && pod.fails(check))
                .forEach(failed::add);
        String priorityClass = spec.path("priorityClassName").stringValue("");
        if (priorityClass.startsWith(SYSTEM_CLASS)) {
            systemClasses.add(Excerpt.of(priorityClass, LONGEST_NAME));
        }
    }
}
