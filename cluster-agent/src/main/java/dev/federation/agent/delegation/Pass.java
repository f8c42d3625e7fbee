package dev.federation.agent.delegation;

import dev.federation.agent.document.Authors;
import dev.federation.agent.inventory.Cause;
import dev.federation.agent.inventory.Metadata;
import dev.federation.agent.inventory.SeenPod;
import dev.federation.agent.inventory.SeenStandIn;
import dev.federation.agent.inventory.Warning;
import dev.federation.agent.member.Member;
import dev.federation.agent.member.MemberException;
import dev.federation.agent.member.ResourceType;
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
 * One go at an attempt's order, in blocking calls off the loop. An attempt has one pass at a time. A pass that ends
 * early is simply run again from the top.
 *
 * @param orderStands false once the order was replaced, or the server or the cluster is out of sight
 */
record Pass(Site site, AttemptId attempt, String namespace, History history, BooleanSupplier orderStands) {
    /** To be called before each step that writes. */
    void proceed() {
        if (!orderStands.getAsBoolean()) {
            throw new NotYet("the order to be confirmed");
        }
    }

    Member member() {
        return site.member();
    }

    boolean owns(Metadata object) {
        return object.belongsTo(site.federationId(), attempt);
    }

    /**
     * Whether the object is the attempt's, or a companion of this federation. One that has lost its marks is known by
     * its UID or, after a restart, by the API server's record that we wrote it.
     */
    boolean recognises(Delegation.Item item, ObjectNode object) {
        Metadata found = Metadata.of(object);
        boolean companion = RunnableKind.of(item.ref()).isEmpty();
        boolean federated = found.federation().equals(site.federationId());
        if (owns(found) || (companion && federated) || found.uid().equals(history.uids.get(item.ref()))) {
            return true;
        }
        return (item.tenure() == Delegation.Tenure.HELD || item.tenure() == Delegation.Tenure.RESIZED)
                && (federated || found.federation().isEmpty())
                && (companion || found.attempt() == null || attempt.equals(found.attempt()))
                && !Authors.of(object).ours().isEmpty();
    }

    /** A service's object has the item's content. */
    void confirm(Delegation.Item item) {
        if (RunnableKind.of(item.ref()).isPresent()) {
            history.created.add(item.digest());
        } else {
            site.companions().confirm(attempt, namespace, item);
        }
    }

    /** As {@link #createOrGet}, for an object that someone has deleted. */
    ObjectNode recreate(ResourceType type, Delegation.Item item, ObjectNode document) {
        ObjectNode object = createOrGet(type, item.ref(), document);
        if (owns(Metadata.of(object))) {
            note(item.ref(), RepairRules.PUT_BACK, "was deleted in the cluster, and is put back");
        }
        return object;
    }

    /** For the workload's events. */
    void note(ObjectRef ref, String reason, String message) {
        Instant now = site.clock().instant();
        String uid = eventUid(attempt + "/" + ref + "/" + now + "/" + message);
        history.notes.add(new Warning(uid, now, namespace, ref, "", new Cause(reason, message)));
    }

    /** Events with the same key are one. */
    static String eventUid(String key) {
        return UUID.nameUUIDFromBytes(key.getBytes(StandardCharsets.UTF_8)).toString();
    }

    /** Fails with {@link Refused} or {@link NotYet}. */
    ObjectNode patch(ResourceType type, ObjectRef ref, ObjectNode patch) {
        proceed();
        try {
            return member().patch(type, namespace, ref.name(), patch);
        } catch (MemberException e) {
            throw Refused.ofUpdate(ref.toString(), patch, e);
        }
    }

    List<SeenPod> pods() {
        return site.pods(namespace, attempt);
    }

    List<SeenStandIn> standIns() {
        return site.standIns(namespace, attempt);
    }

    /** Creates the object, or returns the one that has its name, which may be anyone's. */
    ObjectNode createOrGet(ResourceType type, ObjectRef ref, ObjectNode document) {
        proceed();
        Optional.ofNullable(history.inDoubt.get(ref)).ifPresent(earlier -> overtake(ref, earlier));
        Instant deadline = site.clock().instant().plus(Member.CALL_TIMEOUT);
        try {
            ObjectNode created = member().create(type, namespace, document);
            overtakeInherited(ref);
            settle(ref);
            return created;
        } catch (MemberException e) {
            if (e.code() == MemberException.NO_ANSWER
                    || (e.code() >= 500 && !e.getMessage().contains("calling webhook"))) {
                overtakeInherited(ref);
                history.inDoubt.put(ref, deadline);
                history.unsettled.set(true);
            }
            // Quota and validation are checked before the name is, so any error may hide that the object exists.
            return read(type, ref).orElseThrow(() -> Refused.ofCreate(ref.toString(), document, e));
        }
    }

    /** A live read, which also settles an earlier create. */
    Optional<ObjectNode> read(ResourceType type, ObjectRef ref) {
        try {
            Optional<ObjectNode> object = member().get(type, namespace, ref.name());
            history.unsettled.set(false);
            object.map(Metadata::of).ifPresent(found -> {
                Instant deadline = history.inDoubt.get(ref);
                if (deadline != null && (!owns(found) || found.terminating())) {
                    overtake(ref, deadline);
                }
                settle(ref);
            });
            object.ifPresent(found -> settleInherited(ref, found));
            return object;
        } catch (MemberException e) {
            throw Refused.ofCreate(ref.toString(), Json.MAPPER.createObjectNode(), e);
        }
    }

    /** An object that is absent now may still appear, while a create that was not answered is under way. */
    void requireNoCreateUnderWay(ObjectRef ref) {
        requirePassed(history.inDoubt.get(ref), ref);
        if (isAhead(history.inherited.get(ref))) {
            throw new NotYet("a request from before the agent's restart may still create " + ref);
        }
    }

    /** To be called before freeing a name: only while it is taken is an overtaken create sure to fail. */
    void requireNoCreateOvertaken(ObjectRef ref) {
        requirePassed(history.overtaken.get(ref), ref);
    }

    private void requirePassed(@Nullable Instant deadline, ObjectRef ref) {
        if (isAhead(deadline)) {
            throw new NotYet("an unanswered request may still create " + ref);
        }
    }

    private boolean isAhead(@Nullable Instant deadline) {
        return deadline != null && site.clock().instant().isBefore(deadline);
    }

    private void overtake(ObjectRef ref, Instant deadline) {
        history.overtaken.merge(ref, deadline, (a, b) -> a.isAfter(b) ? a : b);
    }

    private void overtakeInherited(ObjectRef ref) {
        Optional.ofNullable(history.inherited.remove(ref)).ifPresent(deadline -> overtake(ref, deadline));
    }

    /**
     * The previous process may have sent a Pod or Job twice, with one create still under way. It sent none once the
     * object was there, unless that was terminating. So only a young one has to keep its name for a while.
     */
    private void settleInherited(ObjectRef ref, ObjectNode object) {
        Instant deadline = history.inherited.remove(ref);
        if (deadline == null
                || RunnableKind.of(ref).filter(RunnableKind::runsOnce).isEmpty()) {
            return;
        }
        // The timestamp is cut to whole seconds.
        Instant settled = Instant.parse(object.at("/metadata/creationTimestamp").stringValue(deadline.toString()))
                .plus(Member.CALL_TIMEOUT)
                .plusSeconds(1);
        overtake(ref, Metadata.of(object).terminating() || deadline.isBefore(settled) ? deadline : settled);
    }

    private void settle(ObjectRef ref) {
        history.inDoubt.remove(ref);
        history.unsettled.set(false);
    }
}
