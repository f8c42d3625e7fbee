package dev.federation.agent.reconcile.shared;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.cache.ObservedStandIn;
import dev.federation.agent.cache.StatusCause;
import dev.federation.agent.cache.WarningEvent;
import dev.federation.agent.document.ManagedFields;
import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Json;
import dev.federation.api.wire.Delegation;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * One try at carrying out an attempt's order, in blocking calls off the loop. An attempt has one pass at a time. If a
 * pass fails, the next starts again from the beginning.
 *
 * @param orderIsCurrent false once the order is replaced, the server disconnects or a watch breaks
 */
public record ReconcilePass(
        MemberCluster cluster,
        AttemptId attempt,
        String namespace,
        AttemptMemory memory,
        BooleanSupplier orderIsCurrent) {
    /** Call before each write. Ends the pass if its order is no longer current. */
    public void requireCurrentOrder() {
        if (!orderIsCurrent.getAsBoolean()) {
            throw new RetryLaterException("the order to be confirmed");
        }
    }

    public KubeApi kubeApi() {
        return cluster.kubeApi();
    }

    public boolean owns(ObservedMetadata object) {
        return object.belongsTo(cluster.federationId(), attempt);
    }

    /**
     * Whether the object is the attempt's, or a companion of this federation. An object that has lost its marks is
     * recognised by its UID or, after a restart, by our entry in its {@code managedFields}.
     */
    public boolean recognises(Delegation.Item item, ObjectNode object) {
        ObservedMetadata found = ObservedMetadata.of(object);
        boolean companion = RunnableKind.of(item.ref()).isEmpty();
        boolean federated = found.federation().equals(cluster.federationId());
        if (owns(found) || (companion && federated) || found.uid().equals(memory.uids.get(item.ref()))) {
            return true;
        }
        return (item.tenure() == Delegation.Tenure.HELD || item.tenure() == Delegation.Tenure.RESIZED)
                && (federated || found.federation().isEmpty())
                && (companion || found.attempt() == null || attempt.equals(found.attempt()))
                && !ManagedFields.of(object).ours().isEmpty();
    }

    /** Records that a service's object now has the item's content. */
    public void markCurrent(Delegation.Item item) {
        if (RunnableKind.of(item.ref()).isPresent()) {
            memory.created.add(item.digest());
        } else {
            cluster.companions().markCurrent(attempt, namespace, item);
        }
    }

    /** As {@link #createOrGet}, for an object that someone has deleted. */
    public ObjectNode recreate(ResourceType type, Delegation.Item item, ObjectNode document) {
        ObjectNode object = createOrGet(type, item.ref(), document);
        if (owns(ObservedMetadata.of(object))) {
            addEvent(item.ref(), RepairRules.PUT_BACK, "was deleted in the cluster, and is put back");
        }
        return object;
    }

    /** Queues an event for the workload. */
    public void addEvent(ObjectRef ref, String reason, String message) {
        Instant now = cluster.clock().instant();
        String uid = eventUid(attempt + "/" + ref + "/" + now + "/" + message);
        memory.pendingEvents.add(new WarningEvent(uid, now, namespace, ref, "", new StatusCause(reason, message)));
    }

    /** The same key gives the same UID, so that the event is reported once. */
    public static String eventUid(String key) {
        return UUID.nameUUIDFromBytes(key.getBytes(StandardCharsets.UTF_8)).toString();
    }

    /** Fails with {@link RefusedException} or {@link RetryLaterException}. */
    public ObjectNode patch(ResourceType type, ObjectRef ref, ObjectNode patch) {
        requireCurrentOrder();
        try {
            return kubeApi().patch(type, namespace, ref.name(), patch);
        } catch (KubeApiException e) {
            throw RefusedException.ofUpdate(ref.toString(), patch, e);
        }
    }

    public List<ObservedPod> pods() {
        return cluster.pods(namespace, attempt);
    }

    public List<ObservedStandIn> standIns() {
        return cluster.standIns(namespace, attempt);
    }

    /** Creates the object. If the name is taken, returns the existing object, which may be anyone's. */
    public ObjectNode createOrGet(ResourceType type, ObjectRef ref, ObjectNode document) {
        requireCurrentOrder();
        Optional.ofNullable(memory.unansweredCreates.get(ref)).ifPresent(earlier -> markDuplicateCreate(ref, earlier));
        Instant deadline = cluster.clock().instant().plus(KubeApi.CALL_TIMEOUT);
        try {
            ObjectNode created = kubeApi().create(type, namespace, document);
            markPreRestartAsDuplicate(ref);
            resolveCreate(ref);
            return created;
        } catch (KubeApiException e) {
            if (e.code() == KubeApiException.NO_ANSWER
                    || (e.code() >= 500 && !e.getMessage().contains("calling webhook"))) {
                markPreRestartAsDuplicate(ref);
                memory.unansweredCreates.put(ref, deadline);
                memory.awaitsReadAfterCreate.set(true);
            }
            // Quota and validation are checked before the name is, so any error may hide that the object exists.
            return read(type, ref).orElseThrow(() -> RefusedException.ofCreate(ref.toString(), document, e));
        }
    }

    /** A live read. If it finds the object, it also resolves an unanswered create. */
    public Optional<ObjectNode> read(ResourceType type, ObjectRef ref) {
        try {
            Optional<ObjectNode> object = kubeApi().get(type, namespace, ref.name());
            memory.awaitsReadAfterCreate.set(false);
            object.map(ObservedMetadata::of).ifPresent(found -> {
                Instant deadline = memory.unansweredCreates.get(ref);
                if (deadline != null && (!owns(found) || found.terminating())) {
                    markDuplicateCreate(ref, deadline);
                }
                resolveCreate(ref);
            });
            object.ifPresent(found -> resolvePreRestartCreate(ref, found));
            return object;
        } catch (KubeApiException e) {
            throw RefusedException.ofCreate(ref.toString(), Json.MAPPER.createObjectNode(), e);
        }
    }

    /** Throws while an unanswered create is in flight, because an object that is absent now may still appear. */
    public void requireNoCreateUnderWay(ObjectRef ref) {
        requirePassed(memory.unansweredCreates.get(ref), ref);
        if (isInFuture(memory.preRestartCreates.get(ref))) {
            throw new RetryLaterException("a request from before the agent's restart may still create " + ref);
        }
    }

    /**
     * Call before deleting an object. Throws while a second create for it may be in flight: that create fails only as
     * long as the name is taken.
     */
    public void requireNoDuplicateCreate(ObjectRef ref) {
        requirePassed(memory.duplicateCreates.get(ref), ref);
    }

    private void requirePassed(@Nullable Instant deadline, ObjectRef ref) {
        if (isInFuture(deadline)) {
            throw new RetryLaterException("an unanswered request may still create " + ref);
        }
    }

    private boolean isInFuture(@Nullable Instant deadline) {
        return deadline != null && cluster.clock().instant().isBefore(deadline);
    }

    private void markDuplicateCreate(ObjectRef ref, Instant deadline) {
        memory.duplicateCreates.merge(ref, deadline, (a, b) -> a.isAfter(b) ? a : b);
    }

    private void markPreRestartAsDuplicate(ObjectRef ref) {
        Optional.ofNullable(memory.preRestartCreates.remove(ref))
                .ifPresent(deadline -> markDuplicateCreate(ref, deadline));
    }

    /**
     * The previous process may have sent a create twice, and one may still be in flight. It sent none
     * after the object existed, unless that was terminating. So only a recently created object must keep its name for a
     * while.
     */
    private void resolvePreRestartCreate(ObjectRef ref, ObjectNode object) {
        Instant deadline = memory.preRestartCreates.remove(ref);
        if (deadline == null) {
            return;
        }
        // One more second, because the timestamp is rounded down.
        Instant settled = Instant.parse(object.at("/metadata/creationTimestamp").stringValue(deadline.toString()))
                .plus(KubeApi.CALL_TIMEOUT)
                .plusSeconds(1);
        markDuplicateCreate(
                ref, ObservedMetadata.of(object).terminating() || deadline.isBefore(settled) ? deadline : settled);
    }

    private void resolveCreate(ObjectRef ref) {
        memory.unansweredCreates.remove(ref);
        memory.awaitsReadAfterCreate.set(false);
    }
}
