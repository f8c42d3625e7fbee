package dev.federation.agent.delegation;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Which wanted attempts list which companion. An attempt is entered before it looks at the cluster, and a companion is
 * removed or taken over only while nobody else is entered. So a newcomer either prevents the change, or waits and sees
 * its result.
 */
final class Companions {
    private record Key(String namespace, String id) {}

    /** The content that a companion was last seen with, and who would put that back. */
    private record Content(String digest, Set<AttemptId> keepers) {}

    private final Map<Key, Content> contents = new HashMap<>();
    private final Map<Key, Set<AttemptId>> users = new HashMap<>();
    private final Map<AttemptId, List<Key>> listed = new HashMap<>();
    private final Set<Key> changing = new HashSet<>();

    /** The UIDs of those whose deletion was asked for and not confirmed, and so may yet happen. */
    private final Map<Key, String> doomed = new HashMap<>();

    /** Replaces what the attempt lists. */
    synchronized void enter(AttemptId attempt, String namespace, List<ObjectRef> objects) {
        leave(attempt);
        List<Key> keys = objects.stream()
                .filter(ref -> RunnableKind.of(ref).isEmpty())
                .map(ref -> new Key(namespace, ref.id()))
                .toList();
        listed.put(attempt, keys);
        keys.forEach(
                key -> users.computeIfAbsent(key, unused -> new HashSet<>()).add(attempt));
    }

    synchronized void leave(AttemptId attempt) {
        requireNonNullElse(listed.remove(attempt), List.<Key>of()).forEach(key -> leave(attempt, key));
    }

    /** Only while the pass's order stands, since the next may list the companion again. */
    synchronized void leave(Pass pass, ObjectRef ref) {
        pass.proceed();
        leave(pass.attempt(), new Key(pass.namespace(), ref.id()));
    }

    synchronized List<AttemptId> users(String namespace, ObjectRef ref) {
        return List.copyOf(users.getOrDefault(new Key(namespace, ref.id()), Set.of()));
    }

    /** To be called before reading a companion in order to rely on it. */
    synchronized void requireSettled(String namespace, ObjectRef ref) {
        if (changing.contains(new Key(namespace, ref.id()))) {
            throw new NotYet("another workload is changing " + ref);
        }
    }

    synchronized void deleting(String namespace, ObjectRef ref, String uid) {
        doomed.put(new Key(namespace, ref.id()), uid);
    }

    synchronized void deleted(String namespace, ObjectRef ref) {
        doomed.remove(new Key(namespace, ref.id()));
    }

    synchronized boolean isDoomed(String namespace, ObjectRef ref, String uid) {
        return uid.equals(doomed.computeIfPresent(
                new Key(namespace, ref.id()), (unused, known) -> known.equals(uid) ? known : null));
    }

    /** The companion has this attempt's content now, and the attempt looks after it. */
    synchronized void confirm(AttemptId attempt, String namespace, Delegation.Item item) {
        Key key = new Key(namespace, item.ref().id());
        if (users(namespace, item.ref()).contains(attempt)) {
            contents.compute(
                            key,
                            (unused, known) -> known != null && known.digest().equals(item.digest())
                                    ? known
                                    : new Content(item.digest(), new HashSet<>()))
                    .keepers()
                    .add(attempt);
        }
    }

    /** To be called before putting a companion back, which is for the workload whose revision changed it last. */
    synchronized void requireNoNewerKeeper(AttemptId attempt, String namespace, Delegation.Item item) {
        Content content = contents.get(new Key(namespace, item.ref().id()));
        if (content != null
                && !content.digest().equals(item.digest())
                && users(namespace, item.ref()).stream()
                        .anyMatch(user ->
                                !user.equals(attempt) && content.keepers().contains(user))) {
            throw new NotYet("another workload is to put back " + item.ref());
        }
    }

    /** Makes the change and returns true, unless another attempt lists the companion. */
    boolean changeIfAlone(AttemptId attempt, String namespace, ObjectRef ref, Runnable change) {
        return change(namespace, ref, attempt::equals, change);
    }

    /** Makes the change, whoever else lists the companion. */
    void change(String namespace, ObjectRef ref, Runnable change) {
        change(namespace, ref, user -> true, change);
    }

    private boolean change(String namespace, ObjectRef ref, Predicate<AttemptId> agrees, Runnable change) {
        Key key = new Key(namespace, ref.id());
        synchronized (this) {
            if (!users(namespace, ref).stream().allMatch(agrees)) {
                return false;
            }
            requireSettled(namespace, ref);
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

    private void leave(AttemptId attempt, Key key) {
        users.computeIfPresent(key, (unused, attempts) -> {
            attempts.remove(attempt);
            return attempts.isEmpty() ? null : attempts;
        });
        if (!users.containsKey(key)) {
            contents.remove(key);
        }
    }
}
