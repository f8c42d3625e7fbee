package dev.federation.agent.delegation;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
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

    private final Map<Key, Set<AttemptId>> users = new HashMap<>();
    private final Map<AttemptId, List<Key>> listed = new HashMap<>();
    private final Set<Key> changing = new HashSet<>();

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

    synchronized void leave(AttemptId attempt, String namespace, ObjectRef ref) {
        leave(attempt, new Key(namespace, ref.id()));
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
    }
}
