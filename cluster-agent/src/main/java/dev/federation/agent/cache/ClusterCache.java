package dev.federation.agent.cache;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.loop.AgentLoop;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Fact;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.model.projection.FactSource;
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

/** The cluster as its watches show it. Used only on the loop. */
public final class ClusterCache implements AutoCloseable {
    /** The value of {@link #problem()} until every watch has finished its first list. */
    public static final String STILL_LISTING = "the agent is still listing the cluster";

    private static final int MAX_UNOBSERVED_PODS = 100;

    /**
     * Called on the loop for every change. For a pod, {@code factChanged} always comes before the call for the object.
     */
    public interface Listener {
        /** {@code fact} is null if the object is gone. */
        void factChanged(Fact.Key key, @Nullable Fact fact);

        void objectChanged(AttemptId attempt, ObservedObject object);

        void objectDeleted(AttemptId attempt, ObservedObject object);

        void warningReceived(WarningEvent warning);

        void problemChanged();
    }

    /** Called on the loop for every change of one attempt's objects. */
    public interface Observer {
        void changed(ObservedObject object, boolean gone);
    }

    private record Entry(@Nullable Fact fact, @Nullable ObservedObject own) {}

    private final AgentLoop loop;
    private final String federationId;
    private final Listener listener;
    private final List<WatchCache<Fact.Key, Entry>> watchCaches = new ArrayList<>();
    private final List<KubeApi.Watch> watches = new ArrayList<>();
    private final Map<AttemptId, Map<String, ObservedObject>> ownByAttempt = new HashMap<>();
    private final Map<String, AttemptId> attemptByUid = new HashMap<>();
    private final Map<AttemptId, List<Observer>> observers = new HashMap<>();
    private final Map<AttemptId, Set<String>> unobservedPods = new HashMap<>();
    private final RecentWarnings warnings = new RecentWarnings();
    private final PodShapeInterner shapes = new PodShapeInterner();

    public ClusterCache(AgentLoop loop, String federationId, Listener listener) {
        this.loop = loop;
        this.federationId = federationId;
        this.listener = listener;
    }

    public void watch(KubeApi kubeApi) {
        for (FactSource source : FactSource.values()) {
            ResourceType type = new ResourceType(source.apiVersion(), source.kind(), source.plural());
            // One watch gives both a pod's fact and its status, so that the two always change in the same order.
            addWatch(
                    kubeApi,
                    ListQuery.all(type),
                    source::key,
                    object -> new Entry(
                            source.project(object, federationId)
                                    .map(shapes::intern)
                                    .orElse(null),
                            type.equals(ResourceType.POD) && isOurs(object) ? ownPod(object) : null));
        }
        for (RunnableKind kind : EnumSet.complementOf(EnumSet.of(RunnableKind.POD, RunnableKind.JOB))) {
            addWatch(
                    kubeApi,
                    new ListQuery(ResourceType.of(kind), "", Map.of(Marks.FEDERATION, federationId), Map.of()),
                    object ->
                            new Fact.Key(kind.name(), object.at("/metadata/uid").stringValue("")),
                    object -> new Entry(null, ObservedController.of(kind, object)));
        }
        // All Jobs are watched: a Job of our CronJob may have our labels only in its pod template.
        addWatch(
                kubeApi,
                ListQuery.all(ResourceType.of(RunnableKind.JOB)),
                job -> new Fact.Key(
                        RunnableKind.JOB.name(), job.at("/metadata/uid").stringValue("")),
                job -> new Entry(null, ownJob(job)));
        watches.add(kubeApi.watch(
                new ListQuery(ResourceType.EVENT, "", Map.of(), Map.of("type", "Warning")),
                new WarningWatcher(loop, warning -> {
                    warnings.add(warning);
                    listener.warningReceived(warning);
                })));
    }

    /** Why the cache may be incomplete or out of date; null if every watch works. */
    public @Nullable String problem() {
        return watchCaches.stream()
                .map(WatchCache::problem)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    public List<Fact> facts() {
        return watchCaches.stream()
                .flatMap(watchCache -> watchCache.values().stream())
                .map(Entry::fact)
                .filter(Objects::nonNull)
                .toList();
    }

    public Collection<ObservedObject> objectsOf(AttemptId attempt) {
        return ownByAttempt.getOrDefault(attempt, Map.of()).values();
    }

    /** Registers the observer, and returns a task that unregisters it. */
    public Runnable observe(AttemptId attempt, Observer observer) {
        observers.computeIfAbsent(attempt, id -> new ArrayList<>()).add(observer);
        return () ->
                observers.computeIfPresent(attempt, (id, all) -> all.remove(observer) && all.isEmpty() ? null : all);
    }

    /**
     * Returns, and forgets, the UIDs of the services' pods that ran and were deleted while the attempt had no observer.
     */
    public Set<String> takeUnobservedPods(AttemptId attempt) {
        return requireNonNullElse(unobservedPods.remove(attempt), Set.of());
    }

    public Optional<AttemptId> attemptOf(String objectUid) {
        return Optional.ofNullable(attemptByUid.get(objectUid));
    }

    public List<WarningEvent> warningsAbout(String objectUid) {
        return warnings.about(objectUid);
    }

    @Override
    public void close() {
        watches.forEach(KubeApi.Watch::close);
    }

    /** Null for a pod that someone copied from one of ours, which says nothing about the workload. */
    private static @Nullable ObservedObject ownPod(ObjectNode pod) {
        if (ObservedStandIn.isStandIn(pod)) {
            return ObservedStandIn.of(pod);
        }
        return PodOrigin.isCopy(pod) ? null : ObservedPod.of(pod);
    }

    private @Nullable ObservedObject ownJob(ObjectNode job) {
        if (isOurs(job)) {
            return ObservedController.of(RunnableKind.JOB, job);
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
        return ObservedController.of(RunnableKind.JOB, labelled);
    }

    private boolean isOurs(JsonNode object) {
        return object.at("/metadata/labels")
                .path(Marks.FEDERATION)
                .stringValue("")
                .equals(federationId);
    }

    private void addWatch(
            KubeApi kubeApi,
            ListQuery query,
            Function<ObjectNode, Fact.Key> keys,
            Function<ObjectNode, Entry> entries) {
        WatchCache.Projection<Fact.Key, Entry> projection = new WatchCache.Projection<>() {
            @Override
            public Fact.Key key(ObjectNode object) {
                return keys.apply(object);
            }

            @Override
            public @Nullable Entry project(ObjectNode object) {
                Entry entry = entries.apply(object);
                return entry.fact() == null && entry.own() == null ? null : entry;
            }

            @Override
            public void changed(Fact.Key key, @Nullable Entry before, @Nullable Entry now) {
                Entry nothing = new Entry(null, null);
                replace(key, requireNonNullElse(before, nothing), requireNonNullElse(now, nothing));
            }
        };
        WatchCache<Fact.Key, Entry> watchCache = new WatchCache<>(loop, projection, listener::problemChanged);
        watchCaches.add(watchCache);
        watches.add(kubeApi.watch(query, watchCache));
    }

    private void replace(Fact.Key key, Entry before, Entry now) {
        if (!Objects.equals(before.fact(), now.fact())) {
            listener.factChanged(key, now.fact());
        }
        ObservedObject was = before.own();
        ObservedObject is = now.own();
        if (was != null && (is == null || !sameIdentity(was.metadata(), is.metadata()))) {
            remove(was);
        }
        if (is != null) {
            store(is);
        }
    }

    private static boolean sameIdentity(ObservedMetadata a, ObservedMetadata b) {
        return a.uid().equals(b.uid()) && Objects.equals(a.attempt(), b.attempt());
    }

    private void store(ObservedObject latest) {
        AttemptId attempt = latest.metadata().attempt();
        if (attempt != null) {
            ObservedObject object = ownByAttempt
                    .computeIfAbsent(attempt, id -> new HashMap<>())
                    .merge(latest.metadata().uid(), latest, ClusterCache::merged);
            attemptByUid.put(object.metadata().uid(), attempt);
            listener.objectChanged(attempt, object);
            observers.getOrDefault(attempt, List.of()).forEach(observer -> observer.changed(object, false));
        }
    }

    private static ObservedObject merged(ObservedObject earlier, ObservedObject latest) {
        return earlier instanceof ObservedPod was && latest instanceof ObservedPod is ? is.after(was) : latest;
    }

    /** Skips bare Pods and the pods of Jobs, whose missed pods are found from the Job's own counts. */
    private void noteUnobserved(AttemptId attempt, ObservedPod pod) {
        if (!pod.runsOnce()
                && !pod.isOf(RunnableKind.CRON_JOB)
                && !pod.containers().isEmpty()) {
            Set<String> uids = unobservedPods.computeIfAbsent(attempt, id -> new HashSet<>());
            if (uids.size() < MAX_UNOBSERVED_PODS) {
                uids.add(pod.metadata().uid());
            }
        }
    }

    private void remove(ObservedObject last) {
        AttemptId attempt = attemptByUid.remove(last.metadata().uid());
        if (attempt != null) {
            Map<String, ObservedObject> objects = requireNonNull(ownByAttempt.get(attempt));
            ObservedObject object =
                    requireNonNull(objects.remove(last.metadata().uid()));
            if (objects.isEmpty()) {
                ownByAttempt.remove(attempt);
                unobservedPods.remove(attempt);
            } else if (object instanceof ObservedPod pod && !observers.containsKey(attempt)) {
                noteUnobserved(attempt, pod);
            }
            listener.objectDeleted(attempt, object);
            observers.getOrDefault(attempt, List.of()).forEach(observer -> observer.changed(object, true));
        }
    }
}
