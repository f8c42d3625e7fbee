package dev.federation.agent.reconcile.apply;

import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.agent.reconcile.shared.RefusedException;
import dev.federation.agent.reconcile.shared.ResourceCatalog;
import dev.federation.agent.reconcile.shared.RetryLaterException;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSecurityLevel;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Json;
import dev.federation.api.model.policy.OwnerLimits;
import dev.federation.api.model.policy.RequestedPrivileges;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Labels a namespace that this federation created, so that the API server enforces {@code baseline} there. That also
 * covers pods that the agent never sees, such as an operator's. The label overrides the cluster's default level, which
 * no client can read. So it is written only once a dry run has shown that the default is not {@code restricted}.
 */
final class PodSecurityLabeler {
    private static final ObjectRef PROBE = RunnableKind.POD.named("federation-pod-security-probe");

    private static final Logger LOG = LoggerFactory.getLogger(PodSecurityLabeler.class);

    private final ReconcilePass pass;
    private final ResourceCatalog catalog;

    PodSecurityLabeler(ReconcilePass pass, ResourceCatalog catalog) {
        this.pass = pass;
        this.catalog = catalog;
    }

    /**
     * Throws {@link RetryLaterException} until the namespace can take pods. A namespace that the agent may not label
     * stays as it is.
     */
    void addIfDue(ObjectNode namespace) {
        JsonNode labels = namespace.at("/metadata/labels");
        if (catalog.podSecurity() != PodSecurityLevel.BASELINE
                || labels.has(PodSecurityLevel.ENFORCE_LABEL)
                || !labels.path(Marks.FEDERATION)
                        .stringValue("")
                        .equals(pass.cluster().federationId())) {
            return;
        }
        ObjectNode probe = probe();
        try {
            if (isBelowRestricted(pass.kubeApi().dryRun(ResourceType.POD, pass.namespace(), probe))) {
                pass.requireCurrentOrder();
                pass.kubeApi().patch(ResourceType.NAMESPACE, "", pass.namespace(), patch(namespace));
            }
        } catch (KubeApiException e) {
            if (RefusedException.ofCreate("Namespace " + pass.namespace(), probe, e)
                    instanceof RetryLaterException later) {
                throw later;
            }
            if (!e.getMessage().contains("violates PodSecurity")) {
                LOG.warn(
                        "Namespace {} gets no Pod Security label, so only the pods"
                                + " that this agent sees are held to baseline. Set {} there yourself. The cause: {}",
                        pass.namespace(),
                        PodSecurityLevel.ENFORCE_LABEL,
                        e.getMessage());
            }
        }
    }

    /** Checks the probe as admitted: if a webhook hardened it to {@code restricted}, its admission proves nothing. */
    private static boolean isBelowRestricted(ObjectNode admitted) {
        return !OwnerLimits.reported(
                        RequestedPrivileges.of(PROBE, admitted), PodSecurityLevel.RESTRICTED, Integer.MAX_VALUE)
                .isEmpty();
    }

    /** A pod that meets {@code baseline} but not {@code restricted}. */
    private ObjectNode probe() {
        ObjectNode pod = Json.MAPPER.createObjectNode().put("apiVersion", "v1").put("kind", "Pod");
        pod.putObject("metadata").put("generateName", PROBE.name() + "-");
        pod.putObject("spec")
                .putArray("containers")
                .addObject()
                .put("name", "probe")
                .put("image", catalog.standIns().image());
        return pod;
    }

    /** The resource version keeps the patch from overwriting a level that the owner has just set. */
    private static ObjectNode patch(ObjectNode namespace) {
        ObjectNode patch = Json.MAPPER.createObjectNode();
        patch.putObject("metadata")
                .put(
                        "resourceVersion",
                        namespace.at("/metadata/resourceVersion").asString())
                .putObject("labels")
                .put(PodSecurityLevel.ENFORCE_LABEL, PodSecurityLevel.BASELINE.label());
        return patch;
    }
}
