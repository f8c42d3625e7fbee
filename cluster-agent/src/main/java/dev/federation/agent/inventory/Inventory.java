package dev.federation.agent.inventory;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.federation.agent.loop.Loop;
import dev.federation.agent.member.Member;
import dev.federation.agent.member.Query;
import dev.federation.agent.member.ResourceType;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Fact;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.projection.FactSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The cluster as its watches show it. It belongs to the loop. */
public final class Inventory implements AutoCloseable {
    /** The problem until every watch has listed once. */
    public static final String STILL_LISTING = "the agent is still listing the cluster";

    private static final int MAX_UNOBSERVED_PODS = 100;

    /** Hears of changes, on the loop. A pod's fact always comes before the pod itself. */
    public interface Listener {
        /** The fact is null when it is gone. */
        void factChanged(Fact.Key key, @Nullable Fact fact);

        void seen(AttemptId attempt, Seen object);

        void departed(AttemptId attempt, Seen object);

        void warned(Warning warning);

        void problemChanged();
    }

    /** Hears of one attempt's objects, on the loop. */
    public interface Observer {
        void changed(Seen object, boolean gone);
    }

    private record Sighting(@Nullable Fact fact, @Nullable Seen own) {}

    private final Loop loop;
    private final String federationId;
    private final Listener listener;
    private final List<Mirror<Fact.Key, Sighting>> mirrors = new ArrayList<>();
    private final List<Member.Watch> watches = new ArrayList<>();
    private final Map<AttemptId, Map<String, Seen>> ownByAttempt = new HashMap<>();
    private final Map<String, AttemptId> attemptByUid = new HashMap<>();
    private final Map<AttemptId, List<Observer>> observers = new HashMap<>();
    private final Map<AttemptId, Set<String>> unobservedPods = new HashMap<>();
    private final RecentWarnings warnings = new RecentWarnings();
    private final Shapes shapes = new Shapes();

    public Inventory(Loop loop, String federationId, Listener listener) {
        this.loop = loop;
        this.federationId = federationId;
        this.listener = listener;
    }

    public void watch(Member member) {
        for (FactSource source : FactSource.values()) {
            ResourceType type = new ResourceType(source.apiVersion(), source.kind(), source.plural());
            // One watch gives both a pod's fact and its status, so that the two cannot overtake each other.
            mirror(
                    member,
                    Query.all(type),
                    source::key,
                    object -> new Sighting(
                            source.project(object, federationId)
                                    .map(shapes::intern)
                                    .orElse(null),
                            type.equals(ResourceType.POD) && isOurs(object) ? ownPod(object) : null));
        }
        for (RunnableKind kind : EnumSet.complementOf(EnumSet.of(RunnableKind.POD, RunnableKind.JOB))) {
            mirror(
                    member,
                    new Query(ResourceType.of(kind), "", Map.of(Marks.FEDERATION, federationId), Map.of()),
                    object ->
                            new Fact.Key(kind.name(), object.at("/metadata/uid").stringValue("")),
                    object -> new Sighting(null, SeenController.of(kind, object)));
        }
        // No selector finds the Jobs of our CronJobs: only their pod templates are sure to have our labels.
        mirror(
                member,
                Query.all(ResourceType.of(RunnableKind.JOB)),
                job -> new Fact.Key(
                        RunnableKind.JOB.name(), job.at("/metadata/uid").stringValue("")),
                job -> new Sighting(null, ownJob(job)));
        watches.add(member.watch(
                new Query(ResourceType.EVENT, "", Map.of(), Map.of("type", "Warning")),
                new WarningWatcher(loop, warning -> {
                    warnings.add(warning);
                    listener.warned(warning);
                })));
    }

    /** Why the picture cannot be trusted now; null if it can. */
    public @Nullable String problem() {
        return mirrors.stream()
                .map(Mirror::problem)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    public List<Fact> facts() {
        return mirrors.stream()
                .flatMap(mirror -> mirror.values().stream())
                .map(Sighting::fact)
                .filter(Objects::nonNull)
                .toList();
    }

    public Collection<Seen> objectsOf(AttemptId attempt) {
        return ownByAttempt.getOrDefault(attempt, Map.of()).values();
    }

    /** Returns what stops it. */
    public Runnable observe(AttemptId attempt, Observer observer) {
        observers.computeIfAbsent(attempt, id -> new ArrayList<>()).add(observer);
        return () ->
                observers.computeIfPresent(attempt, (id, all) -> all.remove(observer) && all.isEmpty() ? null : all);
    }

    /** The UIDs of the services' pods that ran, and went while the attempt had no observer. Each is given once. */
    public Set<String> takeUnobservedPods(AttemptId attempt) {
        return requireNonNullElse(unobservedPods.remove(attempt), Set.of());
    }

    public Optional<AttemptId> attemptOf(String objectUid) {
        return Optional.ofNullable(attemptByUid.get(objectUid));
    }

    public List<Warning> warningsAbout(String objectUid) {
        return warnings.about(objectUid);
    }

    @Override
    public void close() {
        watches.forEach(Member.Watch::close);
    }

    /** Null for someone's copy, which says nothing about the work. */
    private static @Nullable Seen ownPod(ObjectNode pod) {
        if (SeenStandIn.isOne(pod)) {
            return SeenStandIn.of(pod);
        }
        return PodOrigin.isCopy(pod) ? null : SeenPod.of(pod);
    }

    private @Nullable Seen ownJob(ObjectNode job) {
        if (isOurs(job)) {
            return SeenController.of(RunnableKind.JOB, job);
        }
        JsonNode template = job.at("/spec/template");
        boolean ofCronJob = job.at("/metadata/ownerReferences")
                .valueStream()
                .anyMatch(owner -> owner.path("kind").stringValue("").equals("CronJob"));
        if (!ofCronJob || !isOurs(template)) {
            return null;
        }
        ObjectNode labelled = job.deepCopy();
        labelled.withObjectProperty("metadata").set("labels", template.at("/metadata/labels"));
        return SeenController.of(RunnableKind.JOB, labelled);
    }

    private boolean isOurs(JsonNode object) {
        return object.at("/metadata/labels")
                .path(Marks.FEDERATION)
                .stringValue("")
                .equals(federationId);
    }

    private void mirror(
            Member member, Query query, Function<ObjectNode, Fact.Key> keys, Function<ObjectNode, Sighting> sightings) {
        Mirror.Subject<Fact.Key, Sighting> subject = new Mirror.Subject<>() {
            @Override
            public Fact.Key key(ObjectNode object) {
                return keys.apply(object);
            }

            @Override
            public @Nullable Sighting cutDown(ObjectNode object) {
                Sighting sighting = sightings.apply(object);
                return sighting.fact() == null && sighting.own() == null ? null : sighting;
            }

            @Override
            public void changed(Fact.Key key, @Nullable Sighting before, @Nullable Sighting now) {
                Sighting nothing = new Sighting(null, null);
                replace(key, requireNonNullElse(before, nothing), requireNonNullElse(now, nothing));
            }
        };
        Mirror<Fact.Key, Sighting> mirror = new Mirror<>(loop, subject, listener::problemChanged);
        mirrors.add(mirror);
        watches.add(member.watch(query, mirror));
    }

    private void replace(Fact.Key key, Sighting before, Sighting now) {
        if (!Objects.equals(before.fact(), now.fact())) {
            listener.factChanged(key, now.fact());
        }
        Seen was = before.own();
        Seen is = now.own();
        if (was != null && (is == null || !sameIdentity(was.metadata(), is.metadata()))) {
            drop(was);
        }
        if (is != null) {
            keep(is);
        }
    }

    private static boolean sameIdentity(Metadata a, Metadata b) {
        return a.uid().equals(b.uid()) && Objects.equals(a.attempt(), b.attempt());
    }

    private void keep(Seen latest) {
        AttemptId attempt = latest.metadata().attempt();
        if (attempt != null) {
            Seen object = ownByAttempt
                    .computeIfAbsent(attempt, id -> new HashMap<>())
                    .merge(latest.metadata().uid(), latest, Inventory::merged);
            attemptByUid.put(object.metadata().uid(), attempt);
            listener.seen(attempt, object);
            observers.getOrDefault(attempt, List.of()).forEach(observer -> observer.changed(object, false));
        }
    }

    private static Seen merged(Seen earlier, Seen latest) {
        return earlier instanceof SeenPod was && latest instanceof SeenPod is ? is.after(was) : latest;
    }

    /** Jobs count their own pods. */
    private void noteUnobserved(AttemptId attempt, SeenPod pod) {
        if (!pod.runsOnce()
                && !pod.isOf(RunnableKind.CRON_JOB)
                && !pod.containers().isEmpty()) {
            Set<String> uids = unobservedPods.computeIfAbsent(attempt, id -> new HashSet<>());
            if (uids.size() < MAX_UNOBSERVED_PODS) {
                uids.add(pod.metadata().uid());
            }
        }
    }

    private void drop(Seen last) {
        AttemptId attempt = attemptByUid.remove(last.metadata().uid());
        if (attempt != null) {
            Map<String, Seen> objects = requireNonNull(ownByAttempt.get(attempt));
            Seen object = requireNonNull(objects.remove(last.metadata().uid()));
            if (objects.isEmpty()) {
                ownByAttempt.remove(attempt);
                unobservedPods.remove(attempt);
            } else if (object instanceof SeenPod pod && !observers.containsKey(attempt)) {
                noteUnobserved(attempt, pod);
            }
            listener.departed(attempt, object);
            observers.getOrDefault(attempt, List.of()).forEach(observer -> observer.changed(object, true));
        }
    }
}
