package dev.federation.server.core.scheduling.cluster;

import dev.federation.api.facts.ObjectRef;
import dev.federation.server.core.scheduling.request.NamedObject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Which workloads have which objects in one cluster. */
public final class NamesInUse {
    /** For each object, the digest that each of its workloads wants. */
    private final Map<Name, Map<String, String>> users = new HashMap<>();

    /** By namespace and workload, the objects of the revision that is waiting to update the workload here. */
    private final Map<String, Set<NamedObject>> next = new HashMap<>();

    private record Name(String namespace, String object) {}

    public void add(String namespace, String workload, List<NamedObject> objects) {
        for (NamedObject object : objects) {
            users.computeIfAbsent(new Name(namespace, object.ref().id()), unused -> new TreeMap<>())
                    .put(workload, object.digest());
        }
    }

    public void remove(String namespace, String workload, List<NamedObject> objects) {
        for (NamedObject object : objects) {
            users.computeIfPresent(
                    new Name(namespace, object.ref().id()),
                    (name, digests) -> digests.remove(workload) != null && digests.isEmpty() ? null : digests);
        }
    }

    /**
     * Records the objects of the revision that is waiting to update the workload; none if no revision waits. Returns
     * whether there are objects, and they differ from those recorded before.
     */
    public boolean await(String namespace, String workload, Set<NamedObject> objects) {
        String key = namespace + "/" + workload;
        Set<NamedObject> before = objects.isEmpty() ? next.remove(key) : next.put(key, objects);
        return !objects.isEmpty() && !objects.equals(before);
    }

    public boolean isAwaited(String namespace, String workload, NamedObject object) {
        return next.getOrDefault(namespace + "/" + workload, Set.of()).contains(object);
    }

    /** The digest of the object in each workload that has it, by the workload's name. */
    public Map<String, String> usersOf(String namespace, ObjectRef object) {
        return users.getOrDefault(new Name(namespace, object.id()), Map.of());
    }
}
