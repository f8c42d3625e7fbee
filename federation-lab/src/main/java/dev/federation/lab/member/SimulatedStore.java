package dev.federation.lab.member;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A simulated cluster's objects, which are never changed in place. Every access holds this store's monitor, and so do
 * the steps given to {@link #after}.
 */
final class SimulatedStore {
    private final String member;
    private final Timeline timeline;
    private final Map<String, Map<String, ObjectNode>> byKind = new HashMap<>();
    private final Map<String, Map<String, ObjectNode>> podsByOwner = new HashMap<>();
    private final List<Consumer<Change>> observers = new ArrayList<>();
    private long version;

    /** One write. For a deleted object, it has the object's last state. */
    record Change(ObjectNode object, boolean gone) {
        boolean is(String kind) {
            return object.path("kind").asString("").equals(kind);
        }
    }

    SimulatedStore(String member, Timeline timeline) {
        this.member = member;
        this.timeline = timeline;
    }

    /** The observer is called during the write, so it must leave its own writes to a later step. */
    void observe(Consumer<Change> observer) {
        observers.add(observer);
    }

    void stopObserving(Consumer<Change> observer) {
        observers.remove(observer);
    }

    void after(Duration delay, Runnable step) {
        timeline.after(delay, () -> {
            synchronized (this) {
                step.run();
            }
        });
    }

    String now() {
        return timeline.instant().truncatedTo(ChronoUnit.SECONDS).toString();
    }

    Optional<ObjectNode> get(String kind, String namespace, String name) {
        return Optional.ofNullable(ofKind(kind).get(namespace + "/" + name));
    }

    /** The object as it is now; empty if it is gone, even if another has taken its name. */
    Optional<ObjectNode> current(ObjectNode object) {
        return Optional.ofNullable(ofKind(object).get(key(object)))
                .filter(found -> ObjectTrees.uid(found).equals(ObjectTrees.uid(object)));
    }

    List<ObjectNode> list(String kind) {
        return List.copyOf(ofKind(kind).values());
    }

    /** The owner's pods, oldest first. */
    List<ObjectNode> podsOf(ObjectNode owner) {
        return List.copyOf(
                podsByOwner.getOrDefault(ObjectTrees.uid(owner), Map.of()).values());
    }

    /** The owner's pods and PVCs, which are deleted with it. */
    List<ObjectNode> dependentsOf(ObjectNode owner) {
        List<ObjectNode> dependents = new ArrayList<>(podsOf(owner));
        list(SimulatedVolumes.CLAIM).stream()
                .filter(claim -> ObjectTrees.ownerUid(claim).equals(ObjectTrees.uid(owner)))
                .forEach(dependents::add);
        return dependents;
    }

    /** Stores the object under its name, or under its {@code generateName} and a suffix. */
    ObjectNode create(ObjectNode document) {
        ObjectNode object = document.deepCopy();
        ObjectNode metadata = object.withObjectProperty("metadata");
        // The same run gives the same ids, so that a simulation can be repeated.
        UUID uid = UUID.nameUUIDFromBytes((member + "/" + version).getBytes(StandardCharsets.UTF_8));
        if (ObjectTrees.name(object).isEmpty()) {
            metadata.put(
                    "name",
                    metadata.path("generateName").asString("")
                            + Long.toString(version, 36)
                            + uid.toString().substring(0, 3));
        }
        metadata.put("uid", uid.toString()).put("generation", 1).put("creationTimestamp", now());
        if (object.path("kind").asString("").equals("Pod")) {
            object.putObject("status").put("phase", "Pending");
            object.at("/spec/containers").forEach(SimulatedStore::requestLimits);
            object.at("/spec/initContainers").forEach(SimulatedStore::requestLimits);
        }
        return write(object);
    }

    /**
     * Defaults each request to its limit, as an API server does. A pod that asks for GPUs often names only the limit.
     */
    private static void requestLimits(JsonNode container) {
        container
                .at("/resources/limits")
                .forEachEntry((resource, limit) ->
                        container.withObject("/resources/requests").putIfAbsent(resource, limit));
    }

    /** Writes nothing if the patch changes nothing. */
    ObjectNode patch(ObjectNode object, JsonNode mergePatch) {
        ObjectNode patched = ObjectTrees.merged(object, mergePatch);
        if (patched.equals(object)) {
            return object;
        }
        if (!patched.path("spec").equals(object.path("spec"))) {
            patched = withMetadata(
                    patched, "generation", object.at("/metadata/generation").asInt() + 1);
        }
        return write(patched);
    }

    void disown(ObjectNode object) {
        ObjectNode patch = ObjectTrees.of(Map.of());
        patch.putObject("metadata").putNull("ownerReferences");
        patch(object, patch);
    }

    ObjectNode setStatus(ObjectNode object, Map<String, ?> status) {
        return patch(object, ObjectTrees.of(Map.of("status", status)));
    }

    /** The object is removed once it has no finalizer. A bound pod with a grace period must also have ended. */
    void delete(ObjectNode object) {
        if (!ObjectTrees.terminating(object)) {
            write(withMetadata(object, "deletionTimestamp", now()));
        }
    }

    private ObjectNode write(ObjectNode content) {
        ObjectNode object = withMetadata(content, "resourceVersion", Long.toString(++version));
        boolean running = !ObjectTrees.node(object).isEmpty()
                && !ObjectTrees.finished(object)
                && object.at("/spec/terminationGracePeriodSeconds").asInt(1) > 0;
        boolean gone = ObjectTrees.terminating(object)
                && object.at("/metadata/finalizers").isEmpty()
                && !running;
        Change change = new Change(object, gone);
        ObjectNode before =
                gone ? ofKind(object).remove(key(object)) : ofKind(object).put(key(object), object);
        if (change.is("Pod")) {
            index(before, change);
        }
        observers.forEach(observer -> observer.accept(change));
        return object;
    }

    private void index(@Nullable ObjectNode before, Change change) {
        String owner = change.gone() ? "" : ObjectTrees.ownerUid(change.object());
        if (before != null && !ObjectTrees.ownerUid(before).equals(owner)) {
            podsByOwner.computeIfPresent(ObjectTrees.ownerUid(before), (uid, pods) -> {
                pods.remove(key(before));
                return pods.isEmpty() ? null : pods;
            });
        }
        if (!owner.isEmpty()) {
            podsByOwner.computeIfAbsent(owner, uid -> new LinkedHashMap<>()).put(key(change.object()), change.object());
        }
    }

    private Map<String, ObjectNode> ofKind(ObjectNode object) {
        return ofKind(object.path("kind").asString(""));
    }

    private Map<String, ObjectNode> ofKind(String kind) {
        return byKind.computeIfAbsent(kind, any -> new LinkedHashMap<>());
    }

    private static ObjectNode withMetadata(ObjectNode object, String field, Object value) {
        return ObjectTrees.merged(object, ObjectTrees.of(Map.of("metadata", Map.of(field, value))));
    }

    private static String key(ObjectNode object) {
        return ObjectTrees.namespace(object) + "/" + ObjectTrees.name(object);
    }
}
