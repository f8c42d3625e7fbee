package dev.federation.api.model.projection;

import dev.federation.api.facts.HostPort;
import dev.federation.api.facts.NodeSelector;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PeerRules;
import dev.federation.api.facts.PodResources;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.PodTraits;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Field;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Selectors;
import dev.federation.api.text.Names;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads a pod as its user wrote it. Only the fields that affect scheduling are read. */
public final class PodTemplates {
    private static final List<String> HOST_SWITCHES = List.of("hostNetwork", "hostPID", "hostIPC");

    private PodTemplates() {}

    /**
     * Reads the pod of a runnable.
     *
     * @param template the object that holds the pod's {@code metadata} and {@code spec}; for a Pod, itself
     * @param claimTemplates a StatefulSet's {@code volumeClaimTemplates}; otherwise empty
     * @throws InvalidField for a wrong type or value
     */
    public static PodTemplate read(Field template, String namespace, ObjectRef runnable, List<Field> claimTemplates) {
        Field spec = template.get("spec");
        Field nodeName = spec.get("nodeName");
        if (!nodeName.text("").isEmpty()) {
            nodeName.checked(Names::dnsSubdomainProblem);
        }
        Map<String, String> labels = new HashMap<>(GeneratedLabels.of(runnable, template));
        labels.putAll(Selectors.readLabels(template.get("metadata").get("labels")));
        NodeSelector nodeSelector = new NodeSelector(
                LabelSelector.of(Selectors.readLabels(spec.get("nodeSelector"))),
                NodeSelectors.terms(spec.get("affinity")
                        .get("nodeAffinity")
                        .get("requiredDuringSchedulingIgnoredDuringExecution")));
        PodResources resources = ResourceFields.read(spec);
        List<HostPort> hostPorts = HostPorts.read(spec);
        HostPorts.check(spec);
        PeerRules peers = new PeerFields(namespace, labels).read(spec);
        boolean stored = template.get("metadata").get("uid").present();
        PeerValidation.check(spec, stored ? Set.of() : labels.keySet());
        PodTraits traits = new PodTraits(
                spec.get("runtimeClassName").text(""),
                spec.get("priorityClassName").text(""),
                spec.get("activeDeadlineSeconds").present(),
                spec.get("resources").present(),
                PeerValidation.terms(spec).anyMatch(PodTemplates::namesNamespaces),
                !hostPorts.isEmpty() || touchesHost(spec));
        return new PodTemplate(
                namespace,
                labels,
                resources,
                nodeName.text(""),
                nodeSelector,
                LabelSelector.EVERYTHING,
                Taints.readTolerations(spec.get("tolerations")),
                peers,
                hostPorts,
                PvcFields.mounted(spec, runnable.name(), claimTemplates),
                traits);
    }

    /** Reads a Pod. */
    public static PodTemplate read(Field pod, String namespace) {
        return read(
                pod,
                namespace,
                RunnableKind.POD.named(pod.get("metadata").get("name").text("")),
                List.of());
    }

    private static boolean namesNamespaces(Field term) {
        return !term.get("namespaces").items().isEmpty()
                || term.get("namespaceSelector").present();
    }

    /**
     * May give false positives, which are harmless: the answer only decides whether Pod Security is listed as
     * unchecked.
     */
    private static boolean touchesHost(Field spec) {
        return HOST_SWITCHES.stream().anyMatch(name -> spec.get(name).bool(false))
                || spec.get("volumes").node().findValue("hostPath") != null
                || spec.node().findValues("securityContext").stream().anyMatch(context -> !context.isEmpty());
    }
}
