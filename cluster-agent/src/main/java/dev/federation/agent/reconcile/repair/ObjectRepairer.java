package dev.federation.agent.reconcile.repair;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.document.DocumentRenderer;
import dev.federation.agent.document.Drift;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.reconcile.apply.AutoscalerDetector;
import dev.federation.agent.reconcile.apply.ObjectUpdater;
import dev.federation.agent.reconcile.apply.OwnerPolicyEnforcer;
import dev.federation.agent.reconcile.shared.MemberCluster;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.agent.reconcile.shared.RefusedException;
import dev.federation.agent.reconcile.shared.RepairRules;
import dev.federation.agent.reconcile.shared.RetryLaterException;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Delegation.Item;
import java.util.List;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;

/** Puts back a service's objects that someone has deleted or edited, as a live read shows them. */
public final class ObjectRepairer {
    private static final int TRIES = 5;

    private static final int INVALID = 422;
    private static final int MAX_PATHS = 5;

    public enum Result {
        /** There is nothing to do. */
        INTACT,
        PUT_BACK,
        /** The object cannot be checked or repaired yet. */
        LATER,
        /** The cluster refuses to let the agent read or patch the object. */
        REFUSED,
        /** The object cannot be recreated, or someone else's has its name. The revision no longer counts as applied. */
        LOST
    }

    private final ReconcilePass pass;
    private final MemberCluster cluster;
    private final DocumentRenderer renderer;
    private final ObjectUpdater updater;
    private final AutoscalerDetector autoscalerDetector;
    private final boolean applied;

    /** Until the revision is applied, only the objects that already have its documents are repaired. */
    public ObjectRepairer(ReconcilePass pass, Delegation delegation, boolean applied) {
        this.pass = pass;
        this.cluster = pass.cluster();
        this.renderer = new DocumentRenderer(cluster.federationId(), delegation);
        this.updater = new ObjectUpdater(pass, delegation);
        this.autoscalerDetector = new AutoscalerDetector(pass, delegation);
        this.applied = applied;
    }

    public Result run(Item item) {
        try {
            return repairWithRetries(item);
        } catch (RetryLaterException e) {
            return Result.LATER;
        } catch (RefusedException e) {
            pass.addEvent(
                    item.ref(),
                    RepairRules.PUT_BACK_FAILED,
                    "cannot be put back: " + e.refusal().message());
            return Result.REFUSED;
        }
    }

    /** Retries conflicts: an edit makes the object's controller write the status, which conflicts with our patch. */
    private Result repairWithRetries(Item item) {
        for (int tries = 1; ; tries++) {
            try {
                return repairOnce(item);
            } catch (KubeApiException e) {
                if (!e.conflict() || tries == TRIES) {
                    throw RefusedException.ofUpdate(item.ref().toString(), item.document(), e);
                }
            }
        }
    }

    private Result repairOnce(Item item) {
        ObjectRef ref = item.ref();
        ResourceType type = cluster.catalog().get().admit(pass.namespace(), ref);
        ObjectNode live = pass.read(type, ref).orElse(null);
        ObservedMetadata found = live == null ? null : ObservedMetadata.of(live);
        boolean current = found != null && found.digest().equals(item.digest());
        if (!applied && !current) {
            return Result.INTACT;
        }
        if (live == null || found == null) {
            return recreate(item, type);
        }
        if (!pass.recognises(item, live)) {
            return applied ? Result.LOST : Result.INTACT;
        }
        if (found.terminating()) {
            return Result.LATER;
        }
        pass.memory().recordUid(ref, found.uid());
        if (current) {
            pass.markCurrent(item);
        } else if (RunnableKind.of(ref).isEmpty() && !found.digest().isEmpty() && belongsToOtherAttempt(found)) {
            // A shared companion has the content of another workload's revision, which is not an edit.
            return Result.INTACT;
        } else {
            cluster.companions().requireNoNewerRepairer(pass.attempt(), pass.namespace(), item);
            if (!found.digest().isEmpty() && !DocumentRenderer.isClaim(ref)) {
                new OwnerPolicyEnforcer(pass).admit(item);
                updater.run(item, type, live);
                return reportRepair(item, RepairRules.REPLACED);
            }
        }
        return revertEdits(item, type, live);
    }

    private boolean belongsToOtherAttempt(ObservedMetadata found) {
        return found.attempt() != null && !pass.attempt().equals(found.attempt());
    }

    private Result recreate(Item item, ResourceType type) {
        cluster.companions().requireNoNewerRepairer(pass.attempt(), pass.namespace(), item);
        try {
            new OwnerPolicyEnforcer(pass).admit(item);
            ObjectNode made = pass.recreate(type, item, renderer.forCreate(item));
            if (!pass.recognises(item, made)) {
                return Result.LOST;
            }
            pass.memory().recordUid(item.ref(), ObservedMetadata.of(made).uid());
            if (ObservedMetadata.of(made).digest().equals(item.digest())) {
                pass.markCurrent(item);
            }
        } catch (RefusedException e) {
            return Result.LOST;
        } catch (RetryLaterException e) {
            return cluster.kubeApi()
                            .get(ResourceType.NAMESPACE, "", pass.namespace())
                            .isEmpty()
                    ? Result.LOST
                    : Result.LATER;
        }
        return Result.PUT_BACK;
    }

    private Result revertEdits(Item item, ResourceType type, ObjectNode live) {
        String version = item.digest() + "/" + ObservedMetadata.of(live).resourceVersion();
        if (version.equals(pass.memory().intact.get(item.ref()))) {
            return Result.INTACT;
        }
        updater.reportOverwrittenKeys(item, live);
        Drift drift =
                new Drift(renderer.forRepair(item, live, autoscalerDetector.isAutoscaled(item.ref(), live)), live);
        List<String> paths;
        try {
            paths = dryRun(type, drift);
        } catch (KubeApiException e) {
            if (e.code() != INVALID) {
                throw e;
            }
            drift = drift.replacingWhole();
            paths = dryRun(type, drift);
        }
        if (paths.isEmpty()) {
            pass.memory().intact.put(item.ref(), version);
            return Result.INTACT;
        }
        new OwnerPolicyEnforcer(pass).admit(item);
        String more = paths.size() > MAX_PATHS ? " and " + (paths.size() - MAX_PATHS) + " more" : "";
        String named = paths.stream().limit(MAX_PATHS).collect(Collectors.joining(", "));
        pass.requireCurrentOrder();
        pass.memory()
                .recordGeneration(cluster.kubeApi()
                        .patch(type, pass.namespace(), item.ref().name(), drift.patch()));
        return reportRepair(item, "was edited in the cluster; put back " + named + more);
    }

    private List<String> dryRun(ResourceType type, Drift drift) {
        return drift.edits().isEmpty()
                ? List.of()
                : drift.revertedIn(cluster.kubeApi().dryRun(type, pass.namespace(), drift.patch()));
    }

    private Result reportRepair(Item item, String what) {
        pass.markCurrent(item);
        pass.addEvent(item.ref(), RepairRules.PUT_BACK, what);
        return Result.PUT_BACK;
    }
}
