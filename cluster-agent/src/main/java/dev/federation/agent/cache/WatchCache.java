package dev.federation.agent.cache;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.loop.AgentLoop;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Follows one watch, and keeps a small value for each object that matters. Each object is reduced to that value on the
 * watch's thread, so that whole objects never wait in the loop's queue. Everything else happens on the loop.
 */
final class WatchCache<K, V> implements KubeApi.Watcher {
    private static final Logger LOG = LoggerFactory.getLogger(WatchCache.class);

    /** Says what to keep of each object, and is told of changes. */
    interface Projection<K, V> {
        K key(ObjectNode object);

        /** Null if the object does not matter. */
        @Nullable
        V project(ObjectNode object);

        void changed(K key, @Nullable V before, @Nullable V now);
    }

    private final AgentLoop loop;
    private final Projection<K, V> projection;
    private final Runnable problemChanged;
    private final Map<K, V> values = new HashMap<>();
    private Set<K> notListedYet = new HashSet<>();
    private @Nullable String problem = ClusterCache.STILL_LISTING;

    WatchCache(AgentLoop loop, Projection<K, V> projection, Runnable problemChanged) {
        this.loop = loop;
        this.projection = projection;
        this.problemChanged = problemChanged;
    }

    @Nullable
    String problem() {
        return problem;
    }

    Collection<V> values() {
        return values.values();
    }

    @Override
    public void listing() {
        loop.post(() -> notListedYet = new HashSet<>(values.keySet()));
    }

    @Override
    public void listed() {
        loop.post(() -> {
            Set<K> gone = notListedYet;
            notListedYet = new HashSet<>();
            gone.forEach(key -> put(key, null));
            setProblem(null);
        });
    }

    @Override
    public void changed(ObjectNode object) {
        onEvent(object, false);
    }

    @Override
    public void deleted(ObjectNode object) {
        onEvent(object, true);
    }

    @Override
    public void broken(String why) {
        loop.post(() -> setProblem(why));
    }

    private void onEvent(ObjectNode object, boolean deleted) {
        K key = projection.key(object);
        V value = project(key, object);
        loop.post(() -> {
            notListedYet.remove(key);
            put(key, value); // Also for a deleted object, because its last state may show how it ended.
            if (deleted) {
                put(key, null);
            }
        });
    }

    /** An object that cannot be read is left out, so that it does not break the watch for all others. */
    private @Nullable V project(K key, ObjectNode object) {
        try {
            return projection.project(object);
        } catch (RuntimeException e) {
            LOG.warn("Leaving out {}, which cannot be read: {}", key, e.toString());
            return null;
        }
    }

    private void put(K key, @Nullable V value) {
        V before = value == null ? values.remove(key) : values.put(key, value);
        if (!Objects.equals(before, value)) {
            projection.changed(key, before, value);
        }
    }

    private void setProblem(@Nullable String now) {
        if (!Objects.equals(problem, now)) {
            problem = now;
            problemChanged.run();
        }
    }
}
