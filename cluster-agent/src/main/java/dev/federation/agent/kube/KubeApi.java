package dev.federation.agent.kube;

import dev.federation.api.facts.Marks;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * One cluster's API server. Calls block, come from many threads at once, and fail with {@link KubeApiException}. A
 * write is never retried automatically; a read is retried after a short 429. The namespace is empty for a
 * cluster-scoped type.
 *
 * <p>Neither the caller nor the implementation modifies a JSON tree after passing it to the other. Every stored object
 * has {@code metadata.uid} and a {@code metadata.resourceVersion} that changes with each write.
 */
public interface KubeApi {
    /** The name under which the API server records the fields that the agent has set. */
    String FIELD_MANAGER = Marks.FIELD_MANAGER;

    /** A write that has not taken effect this long after it was sent never will. */
    Duration CALL_TIMEOUT = Duration.ofSeconds(30);

    /** The UID of the {@code kube-system} namespace. It is read live, as the agent also uses it as a probe. */
    String clusterUid();

    Discovery discover();

    /** A live read, not one from a cache. */
    Optional<ObjectNode> get(ResourceType type, String namespace, String name);

    /** A live read, for results that are small. */
    List<ObjectNode> list(ListQuery query);

    /** Returns the object as stored. Fails with 409 if the name is taken, and with 404 if the namespace is missing. */
    ObjectNode create(ResourceType type, String namespace, ObjectNode document);

    /**
     * Answers as {@link #create} would, and stores nothing. The document may have only a {@code generateName}. A
     * document with a {@code metadata.resourceVersion} is treated as a {@link #patch} of the object that it names.
     */
    ObjectNode dryRun(ResourceType type, String namespace, ObjectNode document);

    /**
     * Applies a JSON Merge Patch (RFC 7386) and returns the result. A {@code metadata.resourceVersion} in it is a
     * precondition, and fails with 409. A terminating object goes away with its last finalizer.
     */
    ObjectNode patch(ResourceType type, String namespace, String name, ObjectNode mergePatch);

    /** As {@link #patch}, for the object's {@code status}. */
    void patchStatus(ResourceType type, String namespace, String name, ObjectNode mergePatch);

    /**
     * Fails with 404 if the object is missing, and with 409 if a precondition does not hold. An object with finalizers
     * only gets its {@code deletionTimestamp}.
     */
    void delete(ResourceType type, String namespace, String name, Deletion deletion);

    /** Lists and then watches until closed, recovering by itself. Returns at once. */
    Watch watch(ListQuery query, Watcher watcher);

    /** Makes one request for a container's log. Returns at once. */
    LogStream readLog(PodLogQuery query, LogListener listener);

    /**
     * What the cluster serves.
     *
     * @param types the namespaced types, in every served version
     */
    record Discovery(String kubernetesVersion, List<ResourceType> types) {}

    /**
     * The options of a delete.
     *
     * @param uid a precondition
     * @param resourceVersion a precondition, unless null
     */
    record Deletion(String uid, @Nullable String resourceVersion, Propagation propagation) {}

    /** What becomes of a deleted controller's pods. */
    enum Propagation {
        /** The garbage collector deletes the pods after the controller. */
        BACKGROUND,
        /** The pods stay. */
        ORPHAN
    }

    /**
     * Receives a watch's events, one call at a time and in order, on any thread. Calls must return quickly. The
     * sequence is {@link #listing}, {@link #changed} for each object, {@link #listed}, then changes; it may start over
     * at any point.
     */
    interface Watcher {
        /** A full list begins. */
        void listing();

        /** The list is complete: whatever it did not name is gone. This also ends {@link #broken}. */
        void listed();

        /** The object is new or has changed. Listed objects may lack {@code apiVersion} and {@code kind}. */
        void changed(ObjectNode object);

        /** The object is gone, and this was its last state. */
        void deleted(ObjectNode object);

        /** The watch has failed. A new list follows as soon as the API server answers. */
        void broken(String problem);
    }

    /** A running watch. */
    interface Watch extends AutoCloseable {
        @Override
        void close();
    }

    /**
     * Receives the response to a log request, one call at a time and in order, on any thread. Calls must return
     * quickly.
     */
    interface LogListener {
        void opened();

        /** Called once for each {@link LogStream#more}. The bytes may end in the middle of a line. */
        void received(byte[] bytes);

        /** The failure is null if the response came to its end. */
        void ended(@Nullable KubeApiException failure);
    }

    /** A request for a log. */
    interface LogStream extends AutoCloseable {
        /** Asks for the next bytes. Call it only after {@link LogListener#opened}. */
        void more();

        @Override
        void close();
    }
}
