package dev.federation.agent.reconcile.remove;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.cache.ObservedStandIn;
import dev.federation.agent.document.DocumentRenderer;
import dev.federation.agent.document.RetentionAnnotations;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.reconcile.shared.AttemptOrder;
import dev.federation.agent.reconcile.shared.MemberCluster;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.agent.reconcile.shared.RefusedException;
import dev.federation.agent.reconcile.shared.RemovalReason;
import dev.federation.agent.reconcile.shared.ResourceCatalog;
import dev.federation.agent.reconcile.shared.RetryLaterException;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Report.Ending;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/** Deletes named objects that carry our marks, and nothing else. */
public final class ObjectRemover {
    private final ReconcilePass pass;
    private final MemberCluster cluster;
    private final RemovalReason reason;
    private final List<ObjectRef> runnables;
    private final List<ObjectRef> companions;

    ObjectRemover(ReconcilePass pass, List<ObjectRef> objects, RemovalReason reason) {
        this.pass = pass;
        this.cluster = pass.cluster();
        this.reason = reason;
        this.runnables =
                objects.stream().filter(ref -> RunnableKind.of(ref).isPresent()).toList();
        this.companions =
                objects.stream().filter(ref -> RunnableKind.of(ref).isEmpty()).toList();
    }

    /**
     * Carries out a {@code Withdraw} or {@code Remove}.
     *
     * @param started whether all was applied, with no pod waiting to be bound
     * @param raced whether the attempt may have stand-ins
     */
    public static Ending carryOut(ReconcilePass pass, AttemptOrder order, boolean started, boolean raced) {
        Ending ending = Ending.REMOVED;
        if (order.verb() == AttemptOrder.Verb.WITHDRAW) {
            ending = new AttemptWithdrawer(pass, order.delegation()).run(started);
        } else {
            new ObjectRemover(pass, order.delegation().dropped(), order.reason()).removeAll();
        }
        // Stand-ins go last, or a pod that is to be withdrawn could be bound in the room that they free.
        if (raced) {
            removeStandIns(pass);
        }
        return ending;
    }

    /** Returns once the objects and their pods are gone. */
    void removeAll() {
        removeObjects(companion -> {});
        new RemainingPods(pass, runnables, !reason.isFinal()).requireGone();
    }

    /**
     * Returns once the runnables are gone and the companions are deleted, or left to their other users.
     *
     * @param requireUnused throws {@link RetryLaterException} for a companion that has to wait
     */
    void removeObjects(Consumer<ObjectRef> requireUnused) {
        List<ObjectRef> deleted = new ArrayList<>();
        RetryLaterException.tryEach(runnables, ref -> {
            if (removeRunnable(ref)) {
                deleted.add(ref);
            }
        });
        RetryLaterException.tryEach(companions, ref -> {
            requireUnused.accept(ref);
            removeCompanion(ref);
        });
        RetryLaterException.tryEach(
                deleted,
                ref -> find(ref).filter(this::isOwn).ifPresent(live -> {
                    throw new RetryLaterException(RemainingPods.stillThere(ref.toString(), live));
                }));
    }

    /** Returns once the attempt has no stand-ins. */
    static void removeStandIns(ReconcilePass pass) {
        List<ObservedStandIn> standIns = pass.standIns();
        for (ObservedStandIn standIn : standIns) {
            pass.requireCurrentOrder();
            pass.cluster().delete(ResourceType.POD, standIn.metadata());
        }
        if (!standIns.isEmpty() && !pass.standIns().isEmpty()) {
            throw new RetryLaterException("stand-ins are still being deleted");
        }
    }

    /** Returns whether a delete was sent, after which the runnable may still exist for a while. */
    private boolean removeRunnable(ObjectRef ref) {
        ObjectNode live = find(ref).filter(this::isOwn).orElse(null);
        pass.requireNoDuplicateCreate(ref);
        if (live == null) {
            pass.requireNoCreateUnderWay(ref);
            return false;
        }
        RunnableKind kind = RunnableKind.of(ref).orElseThrow();
        ObservedMetadata found = ObservedMetadata.of(live);
        if (!found.terminating() && isRetained(live)) {
            leaveInCluster(ref, kind, live);
            return false;
        }
        if (!found.terminating() && kind == RunnableKind.CRON_JOB) {
            new CronJobRemover(pass).prepareDeletion(live, reason.letsRunsEnd());
        }
        pass.requireCurrentOrder();
        if (!found.terminating() && kind == RunnableKind.STATEFUL_SET && reason != RemovalReason.DELETED) {
            StatefulSetRemover.deleteKeepingClaims(pass, live);
        } else {
            cluster.delete(ResourceType.of(kind), found);
        }
        return true;
    }

    /**
     * Whether the runnable stays in the cluster. Helm's {@code keep} policy applies only if the user is done with the
     * object, since work that is stopped or moved must not go on running here. A withdrawal leaves only a kept runnable
     * that its attempt had adopted.
     */
    private boolean isRetained(ObjectNode live) {
        return RetentionAnnotations.isReleased(live)
                || (reason.isFinal() && RetentionAnnotations.asksToBeKept(live))
                || (reason == RemovalReason.WITHDRAWN && RetentionAnnotations.wasKept(live));
    }

    private void leaveInCluster(ObjectRef ref, RunnableKind kind, ObjectNode live) {
        ObjectNode released = RetentionAnnotations.isReleased(live)
                ? live
                : pass.patch(ResourceType.of(kind), ref, RetentionAnnotations.release(live, pass.attempt()));
        if (kind == RunnableKind.POD) {
            cluster.removeFinalizer(ObservedMetadata.of(released));
        }
    }

    private void removeCompanion(ObjectRef ref) {
        cluster.companions().unregister(pass, ref);
        if (!DocumentRenderer.isClaim(ref) && !ref.isNamespace()) {
            cluster.companions().changeIfUnshared(pass.attempt(), pass.namespace(), ref, () -> {
                deleteCompanion(ref);
                cluster.companions().deleted(pass.namespace(), ref);
            });
        }
    }

    private void deleteCompanion(ObjectRef ref) {
        ObjectNode live = find(ref)
                .filter(object -> ObservedMetadata.of(object).federation().equals(cluster.federationId()))
                .orElse(null);
        pass.requireNoDuplicateCreate(ref);
        if (live == null) {
            pass.requireNoCreateUnderWay(ref);
            return;
        }
        ObservedMetadata found = ObservedMetadata.of(live);
        if (RetentionAnnotations.asksToBeKept(live)
                || (!reason.isFinal() && RetentionAnnotations.holdsOthersSecret(ref, live))
                || isUsedByItsWriter(ref, found)
                || cluster.companions().withoutOrder().anyPodUses(cluster, pass.namespace(), ref)) {
            return;
        }
        pass.requireCurrentOrder();
        cluster.companions().deleting(pass.namespace(), ref, found.uid());
        cluster.delete(cluster.catalog().get().find(ref).orElseThrow(), found);
    }

    /** A writer that is ending too may have left the companion to this attempt. */
    private boolean isUsedByItsWriter(ObjectRef ref, ObservedMetadata found) {
        AttemptId writer = found.attempt();
        return writer != null
                && !pass.owns(found)
                && !cluster.endingAttempts().contains(writer)
                && cluster.companions().isUsedByItsWriter(ref, found);
    }

    private boolean isOwn(ObjectNode live) {
        return pass.owns(ObservedMetadata.of(live));
    }

    private Optional<ObjectNode> find(ObjectRef ref) {
        ResourceCatalog catalog = cluster.catalog().get();
        try {
            Optional<ResourceType> type = catalog.find(ref);
            if (type.isPresent()) {
                return pass.read(type.get(), ref);
            }
        } catch (RefusedException e) {
            // An object that we cannot name or read is not ours, so it counts as absent. But a runnable that we may
            // create must be readable, so Forbidden is an error there.
            boolean forbidden = e.refusal().reason().equals("Forbidden");
            if (forbidden && runnables.contains(ref) && catalog.allows(pass.namespace(), ref)) {
                throw e;
            }
        }
        pass.memory().preRestartCreates.remove(ref);
        return Optional.empty();
    }
}
