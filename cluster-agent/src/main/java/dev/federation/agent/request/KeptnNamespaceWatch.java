package dev.federation.agent.request;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.loop.AgentLoop;
import dev.federation.api.wire.AgentReply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Watches the KeptnWorkloadVersions of one namespace, and answers the requests about them. */
final class KeptnNamespaceWatch {
    private static final Duration REREAD_AFTER = Duration.ofSeconds(5);

    private final AgentLoop loop;
    private final KubeApi kubeApi;
    private final String namespace;
    private final Map<String, List<Consumer<AgentReply>>> askers = new HashMap<>();
    private Map<String, KeptnVersion> versions = new HashMap<>();

    /** The names of the versions whose owners are still to be read. They are read one at a time. */
    private final Set<String> unread = new LinkedHashSet<>();

    private final Set<String> retrying = new HashSet<>();
    private boolean reading;

    /** Null while {@link #versions} is current. */
    private @Nullable String problem;

    private @Nullable Listener listener;
    private KubeApi.@Nullable Watch watch;

    KeptnNamespaceWatch(AgentLoop loop, KubeApi kubeApi, String namespace) {
        this.loop = loop;
        this.kubeApi = kubeApi;
        this.namespace = namespace;
    }

    void add(String name, Consumer<AgentReply> asker) {
        askers.computeIfAbsent(name, unused -> new ArrayList<>()).add(asker);
        reply(name, List.of(asker));
    }

    void remove(String name, Consumer<AgentReply> asker) {
        askers.computeIfPresent(name, (unused, all) -> all.remove(asker) && all.isEmpty() ? null : all);
    }

    boolean isIdle() {
        return askers.isEmpty();
    }

    void watch(ResourceType type) {
        if (listener == null || !listener.type.equals(type)) {
            suspend("its agent is listing the namespace");
            listener = new Listener(type);
            watch = kubeApi.watch(new ListQuery(type, namespace, Map.of(), Map.of()), listener);
        }
    }

    void suspend(String why) {
        close();
        setProblem(why);
    }

    void close() {
        if (watch != null) {
            watch.close();
        }
        watch = null;
        unread.clear();
        listener = null;
    }

    private void setProblem(String why) {
        if (!why.equals(problem)) {
            problem = why;
            askers.keySet().forEach(this::reply);
        }
    }

    private void reply(String name) {
        reply(name, askers.getOrDefault(name, List.of()));
    }

    /** A success is sent only together with the images of the version's owner, which are read afresh each time. */
    private void reply(String name, List<Consumer<AgentReply>> whom) {
        KeptnVersion version = versions.get(name);
        if (problem == null && version != null && version.hasSucceeded()) {
            if (!whom.isEmpty()) {
                unread.add(name);
                readNext();
            }
            return;
        }
        AgentReply reply = problem != null || version == null
                ? new AgentReply.Unavailable(requireNonNullElse(problem, "it does not exist yet"))
                : new AgentReply.KeptnStatus(version.evaluation());
        whom.forEach(asker -> asker.accept(reply));
    }

    private void readNext() {
        while (!reading && !unread.isEmpty()) {
            String name = unread.iterator().next();
            unread.remove(name);
            KeptnVersion version = versions.get(name);
            if (version != null && version.hasSucceeded() && askers.containsKey(name)) {
                reading = true;
                loop.offload(() -> {
                    AgentReply reply = version.readOwner(kubeApi, namespace);
                    loop.post(() -> read(name, version, reply));
                });
            }
        }
    }

    private void read(String name, KeptnVersion version, AgentReply reply) {
        reading = false;
        if (listener != null && problem == null && version.equals(versions.get(name))) {
            askers.getOrDefault(name, List.of()).forEach(asker -> asker.accept(reply));
            if (reply instanceof AgentReply.Unavailable && retrying.add(name)) {
                loop.postAfter(REREAD_AFTER, () -> {
                    retrying.remove(name);
                    if (listener != null) {
                        reply(name);
                    }
                });
            }
        }
        readNext();
    }

    /** Reduces each object on the watch's thread. Events from a watch that has been closed have no effect. */
    private final class Listener implements KubeApi.Watcher {
        private final ResourceType type;
        /** The list that is being received. It replaces the versions only when it is complete. */
        private @Nullable Map<String, KeptnVersion> listing;

        Listener(ResourceType type) {
            this.type = type;
        }

        @Override
        public void listing() {
            post(() -> listing = new HashMap<>());
        }

        @Override
        public void listed() {
            post(() -> {
                versions = requireNonNull(listing);
                listing = null;
                problem = null;
                askers.keySet().forEach(KeptnNamespaceWatch.this::reply);
            });
        }

        @Override
        public void changed(ObjectNode object) {
            String name = object.at("/metadata/name").stringValue("");
            KeptnVersion version = KeptnVersion.of(object);
            post(() -> {
                if (listing != null) {
                    listing.put(name, version);
                } else if (!version.equals(versions.put(name, version))) {
                    reply(name);
                }
            });
        }

        @Override
        public void deleted(ObjectNode object) {
            String name = object.at("/metadata/name").stringValue("");
            post(() -> {
                versions.remove(name);
                reply(name);
            });
        }

        @Override
        public void broken(String why) {
            post(() -> setProblem("its agent " + why));
        }

        private void post(Runnable task) {
            loop.post(() -> {
                if (equals(listener)) {
                    task.run();
                }
            });
        }
    }
}
