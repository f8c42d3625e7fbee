package dev.federation.agent.cache;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.loop.AgentLoop;
import dev.federation.api.facts.Marks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import tools.jackson.databind.node.ObjectNode;

/**
 * Signals when a companion may have been changed or deleted. A kind is watched, for the metadata of this federation's
 * objects only, while any companion of that kind has a callback. Secrets, and kinds that cannot be watched, are polled
 * instead: their callbacks run in turn. Used only on the loop. A broken watch here is no
 * {@link ClusterCache#problem()}.
 */
public final class CompanionWatches implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CompanionWatches.class);
    private static final Duration POLL_PERIOD = Duration.ofSeconds(5);
    private static final Duration MIN_POLL_GAP = Duration.ofMillis(50);
    private static final Duration WATCH_AGAIN_AFTER = Duration.ofMinutes(1);

    private record Name(String namespace, String name) {}

    private final AgentLoop loop;
    private final KubeApi kubeApi;
    private final String federationId;
    private final Map<ListQuery, KindWatch> kinds = new HashMap<>();

    /** The callbacks of the companions that no watch covers, in the order in which they are polled. */
    private final Set<Runnable> polled = new LinkedHashSet<>();

    private boolean polling;

    public CompanionWatches(AgentLoop loop, KubeApi kubeApi, String federationId) {
        this.loop = loop;
        this.kubeApi = kubeApi;
        this.federationId = federationId;
    }

    /**
     * Registers a callback for one companion, and returns a task that unregisters it.
     *
     * @param scope the namespace to watch; empty for all
     * @param callback runs when the companion may have changed; must not be registered for any other object
     */
    public Runnable watch(ResourceType type, String scope, String namespace, String name, Runnable callback) {
        ListQuery query = new ListQuery(type, scope, Map.of(Marks.FEDERATION, federationId), Map.of(), true);
        KindWatch kind = kinds.computeIfAbsent(query, KindWatch::new);
        Name key = new Name(namespace, name);
        kind.add(key, callback);
        return () -> kind.remove(key, callback);
    }

    @Override
    public void close() {
        List.copyOf(kinds.values()).forEach(KindWatch::close);
        polled.clear();
    }

    private void scheduleNextPoll() {
        if (polling || polled.isEmpty()) {
            return;
        }
        polling = true;
        loop.postAfter(Collections.max(List.of(MIN_POLL_GAP, POLL_PERIOD.dividedBy(polled.size()))), () -> {
            polling = false;
            polled.stream().findFirst().ifPresent(callback -> {
                polled.remove(callback);
                polled.add(callback);
                callback.run();
            });
            scheduleNextPoll();
        });
    }

    private final class KindWatch implements WatchCache.Projection<Name, String> {
        private final ListQuery query;
        private final Map<Name, List<Runnable>> callbacks = new LinkedHashMap<>();
        private @Nullable WatchCache<Name, String> watchCache;
        private KubeApi.@Nullable Watch watch;
        private boolean warned;

        KindWatch(ListQuery query) {
            this.query = query;
            // The right to watch Secrets is the right to read them all, so the agent does not ask for it.
            if (!query.type().kind().equals("Secret")) {
                open();
            }
        }

        @Override
        public Name key(ObjectNode object) {
            ObservedMetadata metadata = ObservedMetadata.of(object);
            return new Name(metadata.namespace(), metadata.name());
        }

        @Override
        public String project(ObjectNode object) {
            return ObservedMetadata.of(object).resourceVersion();
        }

        @Override
        public void changed(Name key, @Nullable String before, @Nullable String now) {
            callbacks.getOrDefault(key, List.of()).forEach(Runnable::run);
        }

        void add(Name key, Runnable callback) {
            callbacks.computeIfAbsent(key, unused -> new ArrayList<>()).add(callback);
            if (watchCache == null || watchCache.problem() != null) {
                polled.add(callback);
                scheduleNextPoll();
            }
        }

        void remove(Name key, Runnable callback) {
            polled.remove(callback);
            callbacks.computeIfPresent(key, (unused, all) -> all.remove(callback) && all.isEmpty() ? null : all);
            if (callbacks.isEmpty()) {
                close();
            }
        }

        void close() {
            kinds.remove(query);
            stopWatching();
        }

        private void open() {
            watchCache = new WatchCache<>(loop, this, this::problemChanged);
            watch = kubeApi.watch(query, watchCache);
        }

        private void stopWatching() {
            if (watch != null) {
                watch.close();
            }
            watch = null;
            watchCache = null;
        }

        private void problemChanged() {
            if (watchCache == null) {
                return;
            }
            String problem = watchCache.problem();
            List<Runnable> all =
                    callbacks.values().stream().flatMap(List::stream).toList();
            if (problem == null) {
                all.forEach(polled::remove);
                // Check every companion, since a list does not show what was deleted before it.
                all.forEach(Runnable::run);
                return;
            }
            LOG.atLevel(warned ? Level.DEBUG : Level.INFO).log("Reading companions in turns, as the agent {}", problem);
            warned = true;
            stopWatching();
            polled.addAll(all);
            scheduleNextPoll();
            loop.postAfter(WATCH_AGAIN_AFTER, () -> {
                if (equals(kinds.get(query))) {
                    open();
                }
            });
        }
    }
}
