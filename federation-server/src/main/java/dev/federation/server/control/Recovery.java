package dev.federation.server.control;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.MarkedObject;
import dev.federation.api.wire.Request;
import dev.federation.server.lifecycle.Attempt;
import dev.federation.server.lifecycle.Event;
import dev.federation.server.lifecycle.Workload;
import dev.federation.server.lifecycle.WorkloadKey;
import dev.federation.server.scheduling.fleet.NamedObject;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares what the members hold with what the database knows, which after a restore may be less. */
public final class Recovery {
    private final Fleet fleet;
    private final Workloads workloads;

    /** What the workloads have, or have ordered, in one cluster. It may be read on any thread. */
    public record Holdings(Set<Holding> all) {
        public boolean own(MarkedObject object) {
            return all.contains(Holding.of(object.namespace(), object.ref(), object.attempt()));
        }
    }

    /** A runnable is one attempt's. A companion is shared, whichever attempt wrote it last. */
    public record Holding(
            String namespace, String id, @Nullable AttemptId attempt) {
        static Holding of(String namespace, ObjectRef ref, AttemptId attempt) {
            return new Holding(namespace, ref.id(), RunnableKind.of(ref).isPresent() ? attempt : null);
        }
    }

    Recovery(Fleet fleet, Workloads workloads) {
        this.fleet = fleet;
        this.workloads = workloads;
    }

    /** The database that this plane was loaded from came out of a backup. */
    public void doubtAll() {
        workloads.all().map(Workload::id).toList().forEach(id -> workloads.applyIfKnown(id, new Event.Restored()));
    }

    public boolean anyInDoubt() {
        return inDoubt().findAny().isPresent();
    }

    public List<String> readyClusters() {
        return fleet.all().stream().filter(Member::isReady).map(Member::name).toList();
    }

    /** It names the companions of the workloads in doubt, since an agent may be unable to list them. */
    public Request.Survey survey() {
        Map<String, Set<ObjectRef>> named = new TreeMap<>();
        inDoubt()
                .forEach(workload -> objectsOf(workload)
                        .filter(ref ->
                                !ref.isNamespace() && RunnableKind.of(ref).isEmpty())
                        .forEach(ref -> named.computeIfAbsent(
                                        workload.key().namespace(), unused -> new LinkedHashSet<>())
                                .add(ref)));
        return new Request.Survey(named);
    }

    /** Takes in all that a cluster holds of this federation's. */
    public void surveyed(String cluster, List<MarkedObject> objects) {
        if (fleet.find(cluster).isEmpty()) {
            return;
        }
        Map<UUID, List<MarkedObject>> runnables = objects.stream()
                .filter(MarkedObject::isRunnable)
                .collect(Collectors.groupingBy(object -> object.attempt().workload()));
        Map<Holding, MarkedObject> companions = new HashMap<>();
        objects.stream()
                .filter(object -> !object.isRunnable())
                .forEach(object -> companions.put(
                        new Holding(object.namespace(), object.ref().id(), null), object));
        for (Workload workload : inDoubt().toList()) {
            String namespace = workload.key().namespace();
            List<MarkedObject> found = Stream.concat(
                            runnables.getOrDefault(workload.id(), List.of()).stream()
                                    .filter(object -> object.namespace().equals(namespace)),
                            objectsOf(workload)
                                    .flatMap(ref ->
                                            Stream.ofNullable(companions.get(new Holding(namespace, ref.id(), null)))))
                    .toList();
            workloads.applyIfKnown(workload.id(), new Event.Surveyed(cluster, found));
        }
    }

    /** Gives the workload as this turn leaves it, to be asked only after the turn. */
    public Supplier<Workload> resume(WorkloadKey key, String by) {
        return workloads.applyAndFollow(workloads.require(key).id(), new Event.Resumed(by));
    }

    public Holdings holdings(String cluster) {
        Set<Holding> all = new HashSet<>();
        workloads.in(fleet.get(cluster)).forEach(workload -> {
            Attempt attempt = workload.presenceIn(cluster).orElseThrow();
            AttemptId id = new AttemptId(workload.id(), attempt.number());
            attempt.order()
                    .objects()
                    .forEach(object -> all.add(Holding.of(workload.key().namespace(), object.ref(), id)));
        });
        return new Holdings(all);
    }

    private Stream<Workload> inDoubt() {
        return workloads.all().filter(workload -> workload.doubt() != null);
    }

    private static Stream<ObjectRef> objectsOf(Workload workload) {
        return Stream.concat(
                        workload.revision().content().objects().stream(),
                        workload.attempts().stream().flatMap(attempt -> attempt.order().objects().stream()))
                .map(NamedObject::ref)
                .distinct();
    }
}
