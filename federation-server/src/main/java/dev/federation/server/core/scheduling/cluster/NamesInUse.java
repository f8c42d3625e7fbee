package dev.federation.server.core.scheduling.cluster;

import dev.federation.api.facts.ObjectRef;
import dev.federation.server.core.scheduling.request.NamedObject;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Which workloads have which objects in one cluster. */
public final class NamesInUse {
    /** For each object, the digest that each of its workloads wants. */
    private final Map<Name, Map<User, String>> users = new HashMap<>();

    /** By workload, the objects of the revision that is waiting to update the workload here. */
    private final Map<User, Set<NamedObject>> next = new HashMap<>();

    private record Name(String namespace, String object) {
        static Name of(String workloadNamespace, ObjectRef ref) {
            return new Name(
                    ref.namespaceOr(workloadNamespace), ref.withoutNamespace().id());
        }
    }

    /** A workload that has an object. The object may be in another namespace than the workload. */
    public record User(String namespace, String workload) {
        private static final Comparator<User> ORDER =
                Comparator.comparing(User::namespace).thenComparing(User::workload);

        /** How a message to a workload of the given namespace names this workload. */
        public String nameFrom(String readersNamespace) {
            return namespace.equals(readersNamespace) ? workload : namespace + "/" + workload;
        }
    }

    public void add(String namespace, String workload, List<NamedObject> objects) {
        for (NamedObject object : objects) {
            users.computeIfAbsent(Name.of(namespace, object.ref()), unused -> new TreeMap<>(User.ORDER))
                    .put(new User(namespace, workload), object.digest());
        }
    }

    public void remove(String namespace, String workload, List<NamedObject> objects) {
        for (NamedObject object : objects) {
            users.computeIfPresent(
                    Name.of(namespace, object.ref()),
                    (name, digests) -> digests.remove(new User(namespace, workload)) != null && digests.isEmpty()
                            ? null
                            : digests);
        }
    }

    /**
     * Records the objects of the revision that is waiting to update the workload; none if no revision waits. Returns
     * whether there are objects, and they differ from those recorded before.
     */
    public boolean await(String namespace, String workload, Set<NamedObject> objects) {
        User key = new User(namespace, workload);
        Set<NamedObject> before = objects.isEmpty() ? next.remove(key) : next.put(key, objects);
        return !objects.isEmpty() && !objects.equals(before);
    }

    /** Whether the user's waiting revision has this object, which a workload of the given namespace names. */
    public boolean isAwaited(String namespace, NamedObject object, User user) {
        String actual = object.ref().namespaceOr(namespace);
        ObjectRef ref = object.ref().withOtherNamespace(actual.equals(user.namespace()) ? null : actual);
        return next.getOrDefault(user, Set.of()).contains(new NamedObject(ref, object.digest()));
    }

    /** The digest that each user wants for this object, which a workload of the given namespace names. */
    public Map<User, String> usersOf(String namespace, ObjectRef object) {
        return users.getOrDefault(Name.of(namespace, object), Map.of());
    }
}
