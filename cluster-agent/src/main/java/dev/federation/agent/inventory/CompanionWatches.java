package dev.federation.agent.inventory;

import dev.federation.agent.loop.Loop;
import dev.federation.agent.member.Member;
import dev.federation.agent.member.Query;
import dev.federation.agent.member.ResourceType;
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
 * Tells when a companion may have been changed or deleted. A kind is watched while one of it is followed, for the
 * metadata of this federation's objects alone. Secrets, and kinds that cannot be watched, take turns instead. It
 * belongs to the loop, and has no bearing on whether the cluster is in sight.
 */
public final class CompanionWatches implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CompanionWatches.class);
    private static final Duration ROUND = Duration.ofSeconds(5);
    private static final Duration SHORTEST_TURN = Duration.ofMillis(50);
    private static final Duration WATCH_AGAIN_AFTER = Duration.ofMinutes(1);

    private record Name(String namespace, String name) {}

    private final Loop loop;
    private final Member member;
    private final String federationId;
    private final Map<Query, Kind> kinds = new HashMap<>();

    /** Those that no watch serves, in the order of their turns. */
    private final Set<Runnable> unwatched = new LinkedHashSet<>();

    private boolean takingTurns;

    public CompanionWatches(Loop loop, Member member, String federationId) {
        this.loop = loop;
        this.member = member;
        this.federationId = federationId;
    }

    /**
     * Returns what stops it.
     *
     * @param scope the namespace to watch; empty for all
     * @param suspect serves this object alone
     */
    public Runnable follow(ResourceType type, String scope, String namespace, String name, Runnable suspect) {
        Query query = new Query(type, scope, Map.of(Marks.FEDERATION, federationId), Map.of(), true);
        Kind kind = kinds.computeIfAbsent(query, Kind::new);
        Name key = new Name(namespace, name);
        kind.add(key, suspect);
        return () -> kind.remove(key, suspect);
    }

    @Override
    public void close() {
        List.copyOf(kinds.values()).forEach(Kind::close);
        unwatched.clear();
    }

    private void awaitNextTurn() {
        if (takingTurns || unwatched.isEmpty()) {
            return;
        }
        takingTurns = true;
        loop.postAfter(Collections.max(List.of(SHORTEST_TURN, ROUND.dividedBy(unwatched.size()))), () -> {
            takingTurns = false;
            unwatched.stream().findFirst().ifPresent(suspect -> {
                unwatched.remove(suspect);
                unwatched.add(suspect);
                suspect.run();
            });
            awaitNextTurn();
        });
    }

    private final class Kind implements Mirror.Subject<Name, String> {
        private final Query query;
        private final Map<Name, List<Runnable>> followers = new LinkedHashMap<>();
        private @Nullable Mirror<Name, String> mirror;
        private Member.@Nullable Watch watch;
        private boolean warned;

        Kind(Query query) {
            this.query = query;
            // The right to watch Secrets is the right to read them all, so the agent does not ask for it.
            if (!query.type().kind().equals("Secret")) {
                open();
            }
        }

        @Override
        public Name key(ObjectNode object) {
            Metadata metadata = Metadata.of(object);
            return new Name(metadata.namespace(), metadata.name());
        }

        @Override
        public String cutDown(ObjectNode object) {
            return Metadata.of(object).resourceVersion();
        }

        @Override
        public void changed(Name key, @Nullable String before, @Nullable String now) {
            followers.getOrDefault(key, List.of()).forEach(Runnable::run);
        }

        void add(Name key, Runnable suspect) {
            followers.computeIfAbsent(key, unused -> new ArrayList<>()).add(suspect);
            if (mirror == null || mirror.problem() != null) {
                unwatched.add(suspect);
                awaitNextTurn();
            }
        }

        void remove(Name key, Runnable suspect) {
            unwatched.remove(suspect);
            followers.computeIfPresent(key, (unused, all) -> all.remove(suspect) && all.isEmpty() ? null : all);
            if (followers.isEmpty()) {
                close();
            }
        }

        void close() {
            kinds.remove(query);
            stopWatching();
        }

        private void open() {
            mirror = new Mirror<>(loop, this, this::problemChanged);
            watch = member.watch(query, mirror);
        }

        private void stopWatching() {
            if (watch != null) {
                watch.close();
            }
            watch = null;
            mirror = null;
        }

        private void problemChanged() {
            if (mirror == null) {
                return;
            }
            String problem = mirror.problem();
            List<Runnable> all =
                    followers.values().stream().flatMap(List::stream).toList();
            if (problem == null) {
                all.forEach(unwatched::remove);
                all.forEach(Runnable::run); // A list does not name what went before it.
                return;
            }
            LOG.atLevel(warned ? Level.DEBUG : Level.INFO).log("Reading companions in turns, as the agent {}", problem);
            warned = true;
            stopWatching();
            unwatched.addAll(all);
            awaitNextTurn();
            loop.postAfter(WATCH_AGAIN_AFTER, () -> {
                if (equals(kinds.get(query))) {
                    open();
                }
            });
        }
    }
}
