package dev.federation.agent.reconcile.shared;

import static java.util.Objects.requireNonNullElse;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.document.PodSpecReferences;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Tracks which attempts use which companion, since workloads can share one. An attempt registers before it reads the
 * cluster. A companion is removed only while no other attempt is registered for it, and changed only while no other
 * wants different content. So a newly registered attempt either prevents a change, or waits and sees its result.
 */
public final class CompanionRegistry {
    private record Key(String namespace, String id) {}

    /** The digest that a companion was last seen with, and the attempts that would put that content back. */
    private record Content(String digest, Set<AttemptId> repairers) {}

    /**
     * What an attempt wants of a companion.
     *
     * @param digest empty if the attempt only needs the companion to stay as it is
     * @param newcomer whether the attempt has not yet applied this companion
     */
    private record Use(String digest, boolean newcomer) {}

    private final Map<Key, Content> contents = new HashMap<>();
    private final Map<Key, Map<AttemptId, Use>> users = new HashMap<>();
    private final Map<AttemptId, List<Delegation.Item>> itemsByAttempt = new HashMap<>();
    private final Map<AttemptId, List<Key>> listed = new HashMap<>();
    private final AttemptsWithoutOrder withoutOrder = new AttemptsWithoutOrder();
    private final Set<Key> changing = new HashSet<>();

    /** The UIDs of the companions whose delete was sent but not confirmed, and so may still take effect. */
    private final Map<Key, String> pendingDeletes = new HashMap<>();

    public AttemptsWithoutOrder withoutOrder() {
        return withoutOrder;
    }

    /** Replaces what the attempt uses: the items of its revision, and the dropped objects that are still there. */
    public synchronized void register(
            AttemptId attempt, String namespace, List<Delegation.Item> items, List<ObjectRef> dropped) {
        unregister(attempt);
        Map<ObjectRef, Use> uses = new LinkedHashMap<>();
        dropped.forEach(ref -> uses.put(ref, new Use("", false)));
        items.forEach(item -> uses.put(item.ref(), new Use(item.digest(), item.tenure() == Delegation.Tenure.NEW)));
        uses.keySet().removeIf(ref -> RunnableKind.of(ref).isPresent());
        itemsByAttempt.put(attempt, items);
        listed.put(
                attempt,
                uses.keySet().stream().map(ref -> new Key(namespace, ref.id())).toList());
        uses.forEach((ref, use) -> users.computeIfAbsent(new Key(namespace, ref.id()), unused -> new HashMap<>())
                .put(attempt, use));
    }

    public synchronized void unregister(AttemptId attempt) {
        itemsByAttempt.remove(attempt);
        requireNonNullElse(listed.remove(attempt), List.<Key>of()).forEach(key -> unregister(attempt, key));
    }

    /** Throws if the pass's order has been replaced, because the new order may list the companion again. */
    public synchronized void unregister(ReconcilePass pass, ObjectRef ref) {
        pass.requireCurrentOrder();
        unregister(pass.attempt(), new Key(pass.namespace(), ref.id()));
    }

    public synchronized List<AttemptId> users(String namespace, ObjectRef ref) {
        return List.copyOf(uses(namespace, ref).keySet());
    }

    /**
     * Whether the pods of the attempt that wrote the companion name it. That attempt may no longer list it, as with an
     * install hook.
     */
    public synchronized boolean isUsedByItsWriter(ObjectRef ref, ObservedMetadata found) {
        return PodSpecReferences.uses(itemsByAttempt.getOrDefault(found.attempt(), List.of()), ref);
    }

    /** Whether another attempt wants content other than the item's in this companion, and may be relying on that. */
    public synchronized boolean isContested(
            AttemptId attempt, String namespace, Delegation.Item item, String liveDigest) {
        return uses(namespace, item.ref()).entrySet().stream()
                .filter(entry -> !entry.getKey().equals(attempt))
                .map(Map.Entry::getValue)
                .filter(use -> !use.digest().equals(item.digest()))
                // Ignore a new attempt that does not match the live content either, since it is refused itself.
                .anyMatch(use ->
                        !use.newcomer() || liveDigest.isEmpty() || use.digest().equals(liveDigest));
    }

    /** Whether another attempt would create the companion with other content. One that has dropped it would not. */
    public synchronized boolean hasRival(ReconcilePass pass, Delegation.Item item) {
        return uses(pass.namespace(), item.ref()).entrySet().stream()
                .filter(entry -> !entry.getKey().equals(pass.attempt()))
                .map(entry -> entry.getValue().digest())
                .anyMatch(digest -> !digest.isEmpty() && !digest.equals(item.digest()));
    }

    /** Call before reading a companion to rely on it. Throws while another attempt is changing or deleting it. */
    public synchronized void requireNotChanging(String namespace, ObjectRef ref) {
        if (changing.contains(new Key(namespace, ref.id()))) {
            throw new RetryLaterException("another workload is changing " + ref);
        }
    }

    public synchronized void deleting(String namespace, ObjectRef ref, String uid) {
        pendingDeletes.put(new Key(namespace, ref.id()), uid);
    }

    public synchronized void deleted(String namespace, ObjectRef ref) {
        pendingDeletes.remove(new Key(namespace, ref.id()));
    }

    public synchronized boolean isDeletePending(String namespace, ObjectRef ref, String uid) {
        return uid.equals(pendingDeletes.computeIfPresent(
                new Key(namespace, ref.id()), (unused, known) -> known.equals(uid) ? known : null));
    }

    /** Records that the companion now has this attempt's content, and that the attempt will put that content back. */
    synchronized void markCurrent(AttemptId attempt, String namespace, Delegation.Item item) {
        Key key = new Key(namespace, item.ref().id());
        if (users(namespace, item.ref()).contains(attempt)) {
            contents.compute(
                            key,
                            (unused, known) -> known != null && known.digest().equals(item.digest())
                                    ? known
                                    : new Content(item.digest(), new HashSet<>()))
                    .repairers()
                    .add(attempt);
        }
    }

    /**
     * Call before putting a companion back. Throws if another attempt's revision changed it last, since that attempt
     * does the repair.
     */
    public synchronized void requireNoNewerRepairer(AttemptId attempt, String namespace, Delegation.Item item) {
        Content content = contents.get(new Key(namespace, item.ref().id()));
        if (content != null
                && !content.digest().equals(item.digest())
                && users(namespace, item.ref()).stream()
                        .anyMatch(user ->
                                !user.equals(attempt) && content.repairers().contains(user))) {
            throw new RetryLaterException("another workload is to put back " + item.ref());
        }
    }

    /** Makes the change and returns true, unless another attempt lists the companion. */
    public boolean changeIfUnshared(AttemptId attempt, String namespace, ObjectRef ref, Runnable change) {
        return change(namespace, ref, () -> users(namespace, ref).stream().allMatch(attempt::equals), change);
    }

    /** Makes the change and returns true, unless the companion {@link #isContested}. */
    public boolean changeIfUncontested(
            AttemptId attempt, String namespace, Delegation.Item item, String liveDigest, Runnable change) {
        return change(namespace, item.ref(), () -> !isContested(attempt, namespace, item, liveDigest), change);
    }

    private boolean change(String namespace, ObjectRef ref, BooleanSupplier allowed, Runnable change) {
        Key key = new Key(namespace, ref.id());
        synchronized (this) {
            if (!allowed.getAsBoolean()) {
                return false;
            }
            requireNotChanging(namespace, ref);
            changing.add(key);
        }
        try {
            change.run();
            return true;
        } finally {
            synchronized (this) {
                changing.remove(key);
            }
        }
    }

    private Map<AttemptId, Use> uses(String namespace, ObjectRef ref) {
        return users.getOrDefault(new Key(namespace, ref.id()), Map.of());
    }

    private void unregister(AttemptId attempt, Key key) {
        users.computeIfPresent(key, (unused, attempts) -> {
            attempts.remove(attempt);
            return attempts.isEmpty() ? null : attempts;
        });
        if (!users.containsKey(key)) {
            contents.remove(key);
        }
    }
}
