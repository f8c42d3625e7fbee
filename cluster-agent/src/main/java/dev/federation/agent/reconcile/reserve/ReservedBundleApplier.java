package dev.federation.agent.reconcile.reserve;

import static java.util.Objects.requireNonNull;

import dev.federation.agent.cache.ObservedStandIn;
import dev.federation.agent.document.DocumentRenderer;
import dev.federation.agent.document.StandInRenderer;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.reconcile.apply.BundleApplier;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.agent.reconcile.shared.RefusedException;
import dev.federation.agent.reconcile.shared.RetryLaterException;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Applies the attempt that won its race, in a way that lets {@link HandoverPlanner} give its pods the reserved room.
 */
public final class ReservedBundleApplier {
    /** How long a quota gets to stop counting a deleted stand-in. */
    private static final Duration QUOTA_LAG = Duration.ofSeconds(15);

    private final ReconcilePass pass;
    private final Delegation delegation;

    public ReservedBundleApplier(ReconcilePass pass, Delegation delegation) {
        this.pass = pass;
        this.delegation = delegation;
    }

    /**
     * Returns once all is applied. Otherwise throws {@link RefusedException} or {@link RetryLaterException}.
     *
     * @param onlyIfReserved whether to refuse an attempt that holds no room and has created no runnable
     * @param released whether its reservation has been given up, even if some stand-ins still exist
     */
    public void run(boolean onlyIfReserved, boolean released) {
        List<ObservedStandIn> standIns = pass.standIns().stream()
                .filter(standIn -> !released && !standIn.metadata().terminating())
                .toList();
        if (!pass.memory().allowed.get()) {
            boolean reserved = !standIns.isEmpty() || (!released && StandInRenderer.count(delegation) == 0);
            if (onlyIfReserved && !reserved && !hasRunnable()) {
                throw RefusedException.inThisCluster(
                        "NotReserved", "it was allowed when it held no room in this cluster any more");
            }
            pass.memory().allowed.set(true);
            expectQuotaToLag();
        }
        try {
            new BundleApplier(pass, delegation, prepare(standIns)).run();
        } catch (RefusedException e) {
            if (!e.refusal().message().contains("exceeded quota")) {
                throw e;
            }
            release(standIns);
            if (now().isBefore(requireNonNull(pass.memory().quotaSettlesBy.get()))) {
                throw new RetryLaterException("the quota still counts the stand-ins: " + e.getMessage());
            }
            throw e;
        }
    }

    private boolean hasRunnable() {
        return !pass.memory().created.isEmpty()
                || delegation.objects().stream()
                        .anyMatch(item -> RunnableKind.of(item.ref())
                                .flatMap(kind -> pass.cluster()
                                        .runnable(
                                                kind,
                                                pass.namespace(),
                                                item.ref().name(),
                                                pass.attempt()))
                                .isPresent());
    }

    /**
     * Returns the Pods to create with a scheduling gate. Without it, a Pod that can preempt would evict a local pod
     * while its stand-in still holds its room. A gate cannot be removed from a Job's template, and a pod with
     * {@code nodeName} cannot wait, so in those cases the stand-ins are deleted first.
     */
    private Set<ObjectRef> prepare(List<ObservedStandIn> standIns) {
        Set<ObjectRef> gated = new HashSet<>();
        for (Delegation.Item item : delegation.objects()) {
            List<ObservedStandIn> own = standIns.stream()
                    .filter(standIn -> standIn.runnable().equals(item.ref().id()))
                    .toList();
            if (own.isEmpty() || pass.memory().created.contains(item.digest())) {
                continue;
            }
            RunnableKind kind = RunnableKind.of(item.ref()).orElseThrow();
            admitted(item, kind).ifPresent(spec -> {
                boolean preempts = spec.path("priority").intValue(0)
                                > own.get(0).priority()
                        && !spec.path("preemptionPolicy").stringValue("").equals("Never");
                if (!spec.path("nodeName").stringValue("").isEmpty() || (preempts && kind != RunnableKind.POD)) {
                    release(own);
                } else if (preempts) {
                    gated.add(item.ref());
                }
            });
        }
        return gated;
    }

    /** The spec of the item's pod as the API server would store it; empty if the Pod exists already. */
    private Optional<JsonNode> admitted(Delegation.Item item, RunnableKind kind) {
        ObjectNode pod =
                new DocumentRenderer(pass.cluster().federationId(), delegation).podWithoutCompanions(item, kind);
        try {
            return Optional.of(pass.kubeApi()
                    .dryRun(ResourceType.POD, pass.namespace(), pod)
                    .path("spec"));
        } catch (KubeApiException e) {
            if (e.conflict()) {
                return Optional.empty();
            }
            throw RefusedException.ofCreate("a pod of " + item.ref(), pod, e);
        }
    }

    private void release(List<ObservedStandIn> standIns) {
        for (ObservedStandIn standIn : standIns) {
            pass.requireCurrentOrder();
            pass.cluster().delete(ResourceType.POD, standIn.metadata());
            expectQuotaToLag();
        }
    }

    private void expectQuotaToLag() {
        pass.memory().quotaSettlesBy.set(now().plus(QUOTA_LAG));
    }

    private Instant now() {
        return pass.cluster().clock().instant();
    }
}
