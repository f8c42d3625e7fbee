package dev.federation.agent.request;

import static java.util.Objects.requireNonNull;

import dev.federation.agent.loop.Loop;
import dev.federation.agent.member.Member;
import dev.federation.agent.member.Query;
import dev.federation.agent.member.ResourceType;
import dev.federation.api.wire.Reply;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** The KeptnWorkloadVersions of one namespace, of which only the status is kept, and who asks about them. */
final class KeptnNamespace {
    private final Loop loop;
    private final Member member;
    private final String namespace;
    private final Map<String, List<Consumer<Reply>>> askers = new HashMap<>();
    private Map<String, String> evaluations = new HashMap<>();
    /** Null while {@link #evaluations} is current. */
    private @Nullable String problem;

    private @Nullable Listener listener;
    private Member.@Nullable Watch watch;

    KeptnNamespace(Loop loop, Member member, String namespace) {
        this.loop = loop;
        this.member = member;
        this.namespace = namespace;
    }

    void add(String name, Consumer<Reply> asker) {
        askers.computeIfAbsent(name, unused -> new ArrayList<>()).add(asker);
        asker.accept(replyOn(name));
    }

    void remove(String name, Consumer<Reply> asker) {
        askers.computeIfPresent(name, (unused, all) -> all.remove(asker) && all.isEmpty() ? null : all);
    }

    boolean isIdle() {
        return askers.isEmpty();
    }

    void watch(ResourceType type) {
        if (listener == null || !listener.type.equals(type)) {
            suspend("its agent is listing the namespace");
            listener = new Listener(type);
            watch = member.watch(new Query(type, namespace, Map.of(), Map.of()), listener);
        }
    }

    void suspend(String why) {
        close();
        outOfSight(why);
    }

    void close() {
        if (watch != null) {
            watch.close();
        }
        watch = null;
        listener = null;
    }

    private void outOfSight(String why) {
        if (!why.equals(problem)) {
            problem = why;
            askers.keySet().forEach(this::tell);
        }
    }

    private void tell(String name) {
        askers.getOrDefault(name, List.of()).forEach(asker -> asker.accept(replyOn(name)));
    }

    private Reply replyOn(String name) {
        if (problem != null) {
            return new Reply.Unavailable(problem);
        }
        String evaluation = evaluations.get(name);
        return evaluation == null ? new Reply.Unavailable("it does not exist yet") : new Reply.KeptnStatus(evaluation);
    }

    /** Objects are cut down on the watch's thread. What a closed watch still says has no effect. */
    private final class Listener implements Member.Watcher {
        private final ResourceType type;
        /** The list that is coming in, which takes effect whole. */
        private @Nullable Map<String, String> listing;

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
                evaluations = requireNonNull(listing);
                listing = null;
                problem = null;
                askers.keySet().forEach(KeptnNamespace.this::tell);
            });
        }

        @Override
        public void changed(ObjectNode object) {
            String name = object.at("/metadata/name").stringValue("");
            String evaluation =
                    object.at("/status/preDeploymentEvaluationStatus").stringValue("");
            post(() -> {
                if (listing != null) {
                    listing.put(name, evaluation);
                } else if (!evaluation.equals(evaluations.put(name, evaluation))) {
                    tell(name);
                }
            });
        }

        @Override
        public void deleted(ObjectNode object) {
            String name = object.at("/metadata/name").stringValue("");
            post(() -> {
                evaluations.remove(name);
                tell(name);
            });
        }

        @Override
        public void broken(String why) {
            post(() -> outOfSight("its agent " + why));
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
