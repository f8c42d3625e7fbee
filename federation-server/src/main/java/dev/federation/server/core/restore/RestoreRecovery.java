package dev.federation.server.core.restore;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.MarkedObject;
import dev.federation.server.core.cache.WorkloadCache;
import dev.federation.server.core.fleet.Fleet;
import dev.federation.server.core.fleet.Member;
import dev.federation.server.core.journal.CommitNumbers;
import dev.federation.server.core.journal.CommitRange;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares what the members hold with what the database knows, which after a restore may be less. */
public final class RestoreRecovery {
    private final Fleet fleet;
    private final WorkloadCache workloads;
    private final CommitNumbers numbers;
    private final RestoreDetector detector;

    /** What the workloads have, or have ordered, in one cluster. It may be read on any thread. */
    public record Holdings(Set<Holding> all) {
        public boolean own(MarkedObject object) {
            return all.contains(Holding.of(object.namespace(), object.ref(), object.attempt()));
        }
    }

    /** A runnable is one attempt's. A companion is shared, whichever attempt wrote it last. */
    public record Holding(
            String namespace, String id, @Nullable AttemptId attempt) {
        static Holding of(String namespace, ObjectRef ref, @Nullable AttemptId attempt) {
            return new Holding(
                    ref.namespaceOr(namespace),
                    ref.withoutNamespace().id(),
                    RunnableKind.of(ref).isPresent() ? attempt : null);
        }
    }

    /**
     * The workloads that are held after a restore, and the companions that their bundles name. It may be read on any
     * thread.
     */
    public record Held(Set<UUID> workloads, Holdings named) {
        /** A companion may bear the marks of another workload that shares it. */
        public boolean mayOwn(MarkedObject object) {
            return workloads.contains(object.attempt().workload()) || named.own(object);
        }
    }

    public RestoreRecovery(Fleet fleet, WorkloadCache workloads, CommitNumbers numbers, RestoreDetector detector) {
        this.fleet = fleet;
        this.workloads = workloads;
        this.numbers = numbers;
        this.detector = detector;
    }

    /** Takes in stored commit numbers. */
    public void restore(CommitRange range) {
        numbers.put(range);
    }

    /**
     * The whole database has been taken in.
     *
     * @param lastCommit the last that this process has made, before it had to load the database again; or zero
     */
    public void loaded(long lastCommit) {
        detector.heardOf(lastCommit, "this server");
    }

    /** Whether nothing is decided or ordered yet, because members have still to vouch for the database. */
    public boolean awaitsMembers() {
        return detector.isWaiting();
    }

    /**
     * Ends the wait for members. This process has been active since they last vouched, so it knows every commit that
     * they know.
     */
    public void awaitNoMember() {
        detector.awaitNobody();
    }

    /** Holds every workload that was loaded, because the database is marked as restored. */
    public void holdAll() {
        detector.notice("it is marked as restored");
    }

    /** The database came out of a dump: an old one, or one that moved it to another PostgreSQL and lost nothing. */
    public void suspectRestore() {
        detector.suspect();
    }

    /** Whether {@link #suspectRestore} is still to be proved right or wrong. */
    public boolean isRestoreSuspected() {
        return detector.isSuspected();
    }

    public boolean anyOnHold() {
        return onHold().findAny().isPresent();
    }

    /** The ready clusters, without those that still wait for {@link #checkForRestore}. */
    public List<String> readyClusters() {
        return fleet.all().stream()
                .filter(member -> member.isReady() && detector.hasVouched(member))
                .map(Member::name)
                .toList();
    }

    /** The ready clusters whose agents knew no commit. They get no orders before {@link #checkForRestore}. */
    public List<String> uncheckedClusters() {
        return detector.toSurvey().stream().sorted().toList();
    }

    /** The survey that {@link #checkForRestore} needs. */
    public AgentRequest.Survey surveyToCheck(String cluster) {
        return surveyFor(workloads.in(fleet.get(cluster)));
    }

    /**
     * Lets the cluster's orders go out. If it holds what this database never ordered, all workloads are held first.
     *
     * @param attemptsOnRecord for workloads that are not in memory, the last attempt that the database knows of
     */
    public void checkForRestore(
            String cluster, List<MarkedObject> objects, Function<Set<UUID>, Map<UUID, Integer>> attemptsOnRecord) {
        if (!detector.hasVouched(fleet.get(cluster))) {
            unexplained(cluster, objects, attemptsOnRecord)
                    .ifPresent(object -> detector.notice("it does not explain " + object.ref() + " in namespace "
                            + object.namespace() + " of cluster " + cluster));
            detector.vouched(cluster);
        }
    }

    private Optional<MarkedObject> unexplained(
            String cluster, List<MarkedObject> objects, Function<Set<UUID>, Map<UUID, Integer>> attemptsOnRecord) {
        Map<UUID, Workload> known = workloads.all().collect(Collectors.toMap(Workload::id, workload -> workload));
        Map<UUID, Integer> onRecord = attemptsOnRecord.apply(objects.stream()
                .map(object -> object.attempt().workload())
                .filter(id -> !known.containsKey(id))
                .collect(Collectors.toSet()));
        Holdings holdings = holdings(cluster);
        for (MarkedObject object : objects) {
            Workload workload = known.get(object.attempt().workload());
            // PVCs, shared companions and orphaned pods outlive their workloads in the ordinary way.
            boolean explained = workload == null
                    ? !object.isRunnable()
                            || object.digest().isEmpty()
                            || object.attempt().number()
                                    <= onRecord.getOrDefault(object.attempt().workload(), 0)
                    : workload.isOnHold() || explains(workload, cluster, object, holdings);
            if (!explained) {
                return Optional.of(object);
            }
        }
        return Optional.empty();
    }

    private static boolean explains(Workload workload, String cluster, MarkedObject object, Holdings holdings) {
        int number = object.attempt().number();
        if (number > workload.lastAttempt()) {
            return false;
        }
        return workload.existingIn(cluster)
                .filter(attempt -> attempt.number() == number)
                .map(attempt -> couldHaveMade(attempt, workload.key().namespace(), object, holdings))
                .orElse(true);
    }

    private static boolean couldHaveMade(Attempt attempt, String namespace, MarkedObject object, Holdings holdings) {
        Order order = attempt.order();
        if (attempt.goal() == Order.Goal.RESERVE) {
            return false;
        }
        // A tool may copy an object, marks and all, into a namespace where the attempt has no such object. That copy is
        // compared with the original.
        String exact = object.refFrom(namespace).id();
        String id = attempt.objects().stream()
                        .anyMatch(ordered -> ordered.ref().id().equals(exact))
                ? exact
                : object.ref().id();
        // The digests of earlier revisions are not kept, so any digest is accepted for an object of one.
        boolean earlier = order.update().changed().contains(id)
                || order.update().dropped().stream()
                        .anyMatch(dropped -> dropped.ref().id().equals(id));
        if (earlier || object.isClaim() || object.digest().isEmpty()) {
            return true;
        }
        return attempt.objects().stream()
                .filter(ordered -> ordered.ref().id().equals(id))
                .findFirst()
                .map(ordered -> ordered.digest().equals(object.digest()))
                .orElseGet(() -> holdings.own(object));
    }

    /** The survey that {@link #surveyed} needs. */
    public AgentRequest.Survey survey() {
        return surveyFor(onHold());
    }

    /** The survey names the workloads' companions, since an agent may be unable to list them. */
    private static AgentRequest.Survey surveyFor(Stream<Workload> subjects) {
        Map<String, Set<ObjectRef>> named = new TreeMap<>();
        subjects.forEach(workload -> objectsOf(workload)
                .filter(ref -> !ref.isNamespace() && RunnableKind.of(ref).isEmpty())
                .forEach(ref -> named.computeIfAbsent(
                                ref.namespaceOr(workload.key().namespace()), unused -> new LinkedHashSet<>())
                        .add(ref.withoutNamespace())));
        return new AgentRequest.Survey(named);
    }

    /** Takes in a survey's result: all of this federation's objects in the cluster. */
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
                .forEach(object -> companions.put(Holding.of(object.namespace(), object.ref(), null), object));
        onHold().forEach(workload -> {
            String namespace = workload.key().namespace();
            Set<String> others = objectsOf(workload)
                    .flatMap(ref -> Stream.ofNullable(ref.otherNamespace()))
                    .collect(Collectors.toSet());
            List<MarkedObject> own = runnables.getOrDefault(workload.id(), List.of()).stream()
                    .filter(object -> object.namespace().equals(namespace) || others.contains(object.namespace()))
                    .map(object -> object.withRef(object.refFrom(namespace)))
                    .toList();
            List<MarkedObject> named = objectsOf(workload)
                    .flatMap(ref -> Stream.ofNullable(companions.get(Holding.of(namespace, ref, null))))
                    .map(object -> object.withRef(object.refFrom(namespace)))
                    .toList();
            workloads.applyIfKnown(workload.id(), new Event.Surveyed(cluster, own, named));
        });
    }

    /** The supplier gives the workload's state at the end of the turn; call it only then. */
    public Supplier<Workload> resume(WorkloadKey key, String by) {
        return workloads.applyAndFollow(workloads.require(key).id(), new Event.Resumed(by));
    }

    public Holdings holdings(String cluster) {
        Set<Holding> all = new HashSet<>();
        workloads.in(fleet.get(cluster)).forEach(workload -> {
            Attempt attempt = workload.existingIn(cluster).orElseThrow();
            AttemptId id = new AttemptId(workload.id(), attempt.number());
            attempt.objects()
                    .forEach(object -> all.add(Holding.of(workload.key().namespace(), object.ref(), id)));
        });
        return new Holdings(all);
    }

    public Held held() {
        Set<Holding> companions = new HashSet<>();
        survey().named()
                .forEach((namespace, refs) -> refs.forEach(ref -> companions.add(Holding.of(namespace, ref, null))));
        return new Held(onHold().map(Workload::id).collect(Collectors.toSet()), new Holdings(companions));
    }

    private Stream<Workload> onHold() {
        return workloads.all().filter(workload -> workload.isOnHold());
    }

    private static Stream<ObjectRef> objectsOf(Workload workload) {
        return Stream.concat(
                        workload.revision().spec().objects().stream(),
                        workload.placed().stream().flatMap(attempt -> attempt.objects().stream()))
                .map(NamedObject::ref)
                .distinct();
    }
}
