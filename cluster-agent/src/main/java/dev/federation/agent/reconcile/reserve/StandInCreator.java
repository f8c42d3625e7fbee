package dev.federation.agent.reconcile.reserve;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.document.StandInRenderer;
import dev.federation.agent.document.StandInSettings;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.reconcile.apply.BundleApplier;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.agent.reconcile.shared.RefusedException;
import dev.federation.agent.reconcile.shared.RetryLaterException;
import dev.federation.api.wire.Delegation;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/** Creates a candidate's stand-ins, after a dry run has shown that the cluster would accept the real pods. */
public final class StandInCreator {
    private static final Logger LOG = LoggerFactory.getLogger(StandInCreator.class);
    private static final ResourceType PRIORITY_CLASS =
            new ResourceType("scheduling.k8s.io/v1", "PriorityClass", "priorityclasses");

    private final ReconcilePass pass;
    private final Delegation delegation;
    private final StandInRenderer renderer;
    private final String priorityClass;

    public StandInCreator(ReconcilePass pass, Delegation delegation) {
        StandInSettings settings = pass.cluster().catalog().get().standIns();
        this.pass = pass;
        this.delegation = delegation;
        this.renderer = new StandInRenderer(pass.cluster().federationId(), delegation, settings);
        this.priorityClass = settings.priorityClass();
    }

    /** Returns once all stand-ins exist. Otherwise throws {@link RefusedException} or {@link RetryLaterException}. */
    public void run(Instant releaseBy) {
        Set<String> existing = pass.standIns().stream()
                .map(standIn -> standIn.metadata().name())
                .collect(Collectors.toSet());
        // Only before the first stand-in: later the dry run could exceed a quota that the stand-ins themselves use.
        if (existing.isEmpty()) {
            new BundleApplier(pass, delegation, Set.of()).dryRun();
        }
        for (ObjectNode pod :
                renderer.pods(namespaceUid(), pass.cluster().clock().instant(), releaseBy)) {
            if (!existing.contains(ObservedMetadata.of(pod).name())) {
                create(pod);
            }
        }
    }

    private String namespaceUid() {
        return pass.kubeApi()
                .get(ResourceType.NAMESPACE, "", pass.namespace())
                .map(namespace -> ObservedMetadata.of(namespace).uid())
                .orElseThrow(() -> {
                    pass.cluster().namespaces().remove(pass.namespace());
                    return new RetryLaterException("the namespace " + pass.namespace() + " has just been deleted");
                });
    }

    /** If an unanswered create succeeds, the next pass finds the stand-in, or else its deadline releases it. */
    private void create(ObjectNode pod) {
        pass.requireCurrentOrder();
        try {
            pass.kubeApi().create(ResourceType.POD, pass.namespace(), pod);
        } catch (KubeApiException e) {
            if (e.getMessage().contains("no PriorityClass with name")) {
                createPriorityClass();
                throw new RetryLaterException("the PriorityClass " + priorityClass + " has just been created");
            }
            if (e.getMessage().contains("PreemptionPolicy")) {
                throw RefusedException.inThisCluster(
                        "Forbidden",
                        "the PriorityClass " + priorityClass + " lacks preemptionPolicy: Never, which stand-ins need");
            }
            // The real pod passed its dry run, so this refusal says nothing about other clusters.
            throw RefusedException.ofUpdate("a stand-in pod", pod, e);
        }
    }

    /**
     * Uses the default priority, so pods without a class cannot evict a stand-in, and a stand-in does not overtake
     * them.
     */
    private void createPriorityClass() {
        try {
            int value = pass.kubeApi().list(ListQuery.all(PRIORITY_CLASS)).stream()
                    .filter(other -> other.path("globalDefault").booleanValue(false))
                    .mapToInt(other -> other.path("value").intValue(0))
                    .min()
                    .orElse(0);
            pass.requireCurrentOrder();
            pass.kubeApi().create(PRIORITY_CLASS, "", renderer.priorityClass(value));
            LOG.info("Created the PriorityClass {} for stand-in pods", priorityClass);
        } catch (KubeApiException e) {
            if (!e.isTransient()) {
                throw RefusedException.inThisCluster(
                        "Forbidden",
                        "stand-ins need a PriorityClass " + priorityClass + " with preemptionPolicy: Never. There is"
                                + " none, and the agent cannot create it: " + e.getMessage());
            }
        }
    }
}
