package dev.federation.agent.reconcile.shared;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.ServerMessage;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the server wants of an attempt.
 *
 * @param delegation for a removal, a delegation that lists every object as dropped
 * @param within for a reservation, how long the server waits for it
 * @param reason for a removal, why the objects go
 */
public record AttemptOrder(Verb verb, Delegation delegation, Duration within, RemovalReason reason) {
    public enum Verb {
        RESERVE,
        ALLOW,
        RUN,
        WITHDRAW,
        REMOVE;

        public boolean ends() {
            return this == WITHDRAW || this == REMOVE;
        }
    }

    private AttemptOrder(Verb verb, Delegation delegation) {
        this(verb, delegation, Duration.ZERO, RemovalReason.WITHDRAWN);
    }

    public static Optional<AttemptOrder> of(ServerMessage message) {
        if (message instanceof ServerMessage.Reserve reserve) {
            return Optional.of(
                    new AttemptOrder(Verb.RESERVE, reserve.delegation(), reserve.within(), RemovalReason.WITHDRAWN));
        }
        if (message instanceof ServerMessage.Allow allow) {
            return Optional.of(new AttemptOrder(Verb.ALLOW, allow.delegation()));
        }
        if (message instanceof ServerMessage.Run run) {
            return Optional.of(new AttemptOrder(Verb.RUN, run.delegation()));
        }
        if (message instanceof ServerMessage.Withdraw withdraw) {
            return Optional.of(new AttemptOrder(Verb.WITHDRAW, withdraw.delegation()));
        }
        if (message instanceof ServerMessage.Remove remove) {
            return Optional.of(new AttemptOrder(
                    Verb.REMOVE,
                    new Delegation(remove.attempt(), 0, remove.namespace(), List.of(), Set.of(), remove.objects()),
                    Duration.ZERO,
                    RemovalReason.of(remove.cause())));
        }
        return Optional.empty();
    }

    /** Whether the attempt needs its companions. A CronJob that is moved needs them until its runs have ended. */
    public boolean usesCompanions() {
        return verb == Verb.REMOVE ? reason.letsRunsEnd() : verb != Verb.RESERVE;
    }

    /** Whether both orders ask for the same documents. A new share of replicas changes a document within a revision. */
    public boolean hasSameDocuments(AttemptOrder other) {
        return delegation.revision() == other.delegation.revision() && digests().equals(other.digests());
    }

    public Set<String> digests() {
        return delegation.objects().stream().map(Delegation.Item::digest).collect(Collectors.toSet());
    }

    /** Whether the item changes an existing object, and the server has not yet heard that the change was applied. */
    public static boolean isChanged(Delegation.Item item) {
        return item.tenure() == Delegation.Tenure.REVISED || item.tenure() == Delegation.Tenure.RESIZED;
    }

    /** The revision's objects, and those of earlier ones that may still be there. */
    public static List<ObjectRef> allObjects(Delegation delegation) {
        return Stream.concat(delegation.objects().stream().map(Delegation.Item::ref), delegation.dropped().stream())
                .toList();
    }
}
