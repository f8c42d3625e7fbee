package dev.federation.server.core.story;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Fact;
import dev.federation.api.facts.Resources;
import dev.federation.api.facts.Taint;
import dev.federation.api.label.Selectors;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.CheckType;
import dev.federation.api.rest.ClusterView;
import dev.federation.api.rest.Drain;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.PlacementView;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.cache.WorkloadCounts;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.fleet.ControlSettings;
import dev.federation.server.core.fleet.MemberStatus;
import dev.federation.server.core.journal.CheckDefinition;
import dev.federation.server.core.journal.CommitRange;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.metrics.MetricEvent;
import dev.federation.server.core.placement.PlacementQueries;
import dev.federation.server.core.scheduling.cluster.NamespaceTerms;
import dev.federation.server.core.scheduling.cluster.NodePool;
import dev.federation.server.core.scheduling.cluster.Registration;
import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.CheckResult;
import dev.federation.server.core.workload.CheckRule;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.PendingReason;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.core.workload.demand.Needs;
import dev.federation.server.core.workload.lifecycle.Lifecycle;
import dev.federation.server.core.workload.status.WorkloadViews;
import dev.federation.server.feature.workload.spec.WorkloadSpecBuilder;
import dev.federation.server.store.formats.StoredForm;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A control plane on virtual time. What each turn commits goes through JSON, and is all that survives a restart. */
public final class Story {
    public static final Duration STALE_AFTER = Duration.ofSeconds(15);
    public static final Duration LOST_AFTER = Duration.ofMinutes(5);
    public static final Duration RESERVE_AFTER = Duration.ofMinutes(10);

    private final Map<String, Registration> registrations = new HashMap<>();
    private final Map<String, MemberStatus> standings = new HashMap<>();
    private final Map<WorkloadKey, Workload> stored = new HashMap<>();
    private final Map<WorkloadKey, Integer> tombstones = new HashMap<>();
    private final Map<WorkloadKey, Optional<String>> keptIn = new HashMap<>();
    private final Map<UUID, List<String>> history = new HashMap<>();
    private final Map<CheckDefinition.Key, CheckDefinition> checks = new HashMap<>();
    private final Map<String, NamespaceTerms> namespaces = new HashMap<>();
    private final Map<Long, CommitRange> commits = new HashMap<>();
    private final List<ScriptedMember> agents = new ArrayList<>();
    private final List<MetricEvent> occurrences = new ArrayList<>();

    /** By cluster, the last commit that its agent has heard of. */
    public final Map<String, Long> lastCommits = new HashMap<>();

    /** By default a workload that is set aside fails the story. */
    public Function<ControlPlane, TurnChanges> endTurn = ControlPlane::endTurn;

    private Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private ControlPlane plane;
    private long ids;

    public Story() {
        restart(Duration.ZERO, false);
    }

    /** Every member vouches for the database at once, so that a story need not bring them all back. */
    public void restart(Duration downFor, boolean paused) {
        load(downFor, paused);
        registrations.keySet().forEach(name -> plane.recovery().vet(name, List.of(), workloads -> Map.of()));
    }

    /** Starts a server that waits for its members' word, as a real one does. */
    public void load(Duration downFor, boolean paused) {
        now = now.plus(downFor);
        agents.clear();
        plane = new ControlPlane(
                new ControlSettings("test", STALE_AFTER, LOST_AFTER, RESERVE_AFTER, paused), () -> now);
        registrations.forEach((name, registration) ->
                plane.registry().restore(registration, standings.getOrDefault(name, MemberStatus.unknown(name))));
        stored.values().stream().filter(workload -> !workload.settled()).forEach(plane.workloads()::restore);
        checks.values().forEach(plane.checks()::restore);
        namespaces.values().forEach(plane.namespaces()::restore);
        commits.values().forEach(plane.recovery()::restore);
        plane.recovery().loaded(0);
    }

    /** Copies the database. The result puts the copy back, and restarts the server on it a minute later. */
    public Runnable backUp() {
        List<Runnable> tables = Stream.of(registrations, standings, stored, tombstones, checks, namespaces, commits)
                .map(Story::backUp)
                .toList();
        return () -> {
            tables.forEach(Runnable::run);
            load(Duration.ofMinutes(1), false);
        };
    }

    private static <K, V> Runnable backUp(Map<K, V> table) {
        Map<K, V> copy = new HashMap<>(table);
        return () -> {
            table.clear();
            table.putAll(copy);
        };
    }

    /** Runs the work, and then turns until none is due. */
    public void turn(Consumer<ControlPlane> work) {
        work.accept(plane);
        do {
            commit(endTurn.apply(plane));
        } while (!plane.nextTurn().isAfter(now));
    }

    /** Moves the clock, with a heartbeat each second from every agent that is connected. */
    public void pass(Duration time) {
        for (long second = 0; second < time.toSeconds(); second++) {
            now = now.plusSeconds(1);
            turn(plane -> agents.forEach(agent -> plane.agents().heartbeat(agent, new AgentMessage.Heartbeat(null))));
            agents.forEach(agent -> agent.received.removeIf(ServerMessage.HeartbeatAck.class::isInstance));
        }
    }

    public void silence(ScriptedMember agent) {
        agents.remove(agent);
    }

    public void register(String name, Map<String, String> labels, List<Taint> taints, boolean cordoned) {
        turn(plane ->
                plane.registry().register(name, old -> new Registration(name, labels, taints, cordoned, 1, List.of())));
    }

    public void register(String name, int weight, NodePool... pools) {
        turn(plane -> plane.registry()
                .register(
                        name,
                        old -> new Registration(name, old.labels(), old.taints(), false, weight, List.of(pools))));
    }

    public Drain drain(String name) {
        Supplier<Drain> drain = plane.evictions().drain(name);
        turn(unused -> {});
        return drain.get();
    }

    /** The quota is written as {@code cpu=2}, or is empty. */
    public void agree(String namespace, String quota, int weight) {
        Resources most = quota.isEmpty() ? Resources.NONE : TestFacts.resources(quota);
        turn(plane -> plane.namespaces()
                .change(namespace, old -> new NamespaceTerms(namespace, most, weight, old.clusterSelector())));
    }

    public void confine(String namespace, String clusterSelector) {
        turn(plane -> plane.namespaces()
                .change(
                        namespace,
                        old -> new NamespaceTerms(
                                namespace, old.quota(), old.weight(), Selectors.parse(clusterSelector))));
    }

    public Resources used(String namespace) {
        return plane.namespaces().account(namespace).used();
    }

    public ScriptedMember dial(String name) {
        ScriptedMember agent = new ScriptedMember(this, name);
        agents.add(agent);
        return agent;
    }

    public ScriptedMember connect(String name, List<Fact> facts) {
        return dial(name).hello("uid-" + name).sync(facts);
    }

    /** Registers a cluster whose nodes have these numbers of CPUs, and connects its agent. */
    public ScriptedMember join(String name, int... cpus) {
        register(name, Map.of(), List.of(), false);
        return connect(name, TestFacts.nodes(cpus));
    }

    public WorkloadView submit(String name, String... documents) {
        turn(plane -> offer(key(name), false, documents));
        return view(name);
    }

    public void rerun(String name, String... documents) {
        turn(plane -> offer(key(name), true, documents));
    }

    /** Submits within a turn. */
    public void offer(WorkloadKey key, boolean rerun, String... documents) {
        WorkloadSpec content = content(key, documents);
        recall(key);
        now = now.plusMillis(1);
        plane.workloads().submit(key, new UUID(0, ++ids), new Event.Submitted(content, rerun, null), new byte[0]);
    }

    /** The settings stand for their digest. */
    public void define(String check, CheckType type, boolean required, String settings) {
        CheckRule rule = new CheckRule(check, type, required, new UUID(++ids, 0));
        turn(plane -> plane.checks().define(new CheckDefinition("ci", rule, settings, "")));
    }

    public void undefine(String check) {
        turn(plane -> plane.checks().delete(new CheckDefinition.Key("ci", check)));
    }

    public void answer(String name, String check, int revision, CheckOutcome outcome) {
        recall(key(name));
        turn(plane -> plane.checks()
                .answer(key(name), new Event.Answered(revision, check, new CheckResult(outcome, "seen", "token 1"))));
    }

    public void runJob(CheckRequest question, String name, String... documents) {
        recall(key(name));
        turn(plane -> plane.checks().runJob(question, key(name), content(key(name), documents), new byte[0]));
    }

    private static WorkloadSpec content(WorkloadKey key, String... documents) {
        return WorkloadSpecBuilder.of(Yaml.read(key.namespace(), Yaml.bundle(documents)), Object::toString);
    }

    public void cancel(String name, Integer revision) {
        recall(key(name));
        turn(plane -> plane.workloads().cancel(key(name), new Event.Cancelled(revision, "token 1")));
    }

    public void storeLogs(String name) {
        Workload workload = state(name);
        turn(plane -> plane.workloads()
                .logsStored(
                        new AttemptId(workload.id(), workload.staying().get(0).number())));
    }

    public void delete(String name, boolean force) {
        recall(key(name));
        turn(plane -> plane.workloads().delete(key(name), force));
    }

    /** A name is in the namespace ci, unless it is written as {@code namespace/name}. */
    public static WorkloadKey key(String name) {
        String[] parts = name.split("/");
        return parts.length == 1 ? new WorkloadKey("ci", name) : new WorkloadKey(parts[0], parts[1]);
    }

    public boolean exists(String name) {
        return stored.containsKey(key(name));
    }

    public Workload state(String name) {
        return stored.get(key(name));
    }

    public WorkloadView view(String name) {
        return WorkloadViews.of(state(name));
    }

    public Phase phase(String name) {
        return view(name).phase();
    }

    /** Its cluster, or {@code -} if it has none. */
    public String where(String name) {
        return view(name).placements().stream()
                .map(PlacementView::cluster)
                .findFirst()
                .orElse("-");
    }

    /** Its placements, as in {@code a=4 b=2}. One that is leaving is in brackets. */
    public String shares(String name) {
        return view(name).placements().stream()
                .sorted(Comparator.comparing(PlacementView::cluster))
                .map(placement -> (placement.leaving() == null ? "%s=%d" : "[%s=%d]")
                        .formatted(placement.cluster(), placement.replicas()))
                .collect(Collectors.joining(" "));
    }

    /** The revision in each of its clusters, as in {@code a@2 b@1}. */
    public String revisions(String name) {
        return view(name).placements().stream()
                .map(placement -> placement.cluster() + "@" + placement.revision())
                .sorted()
                .collect(Collectors.joining(" "));
    }

    public List<String> history(String name) {
        return history.get(state(name).id());
    }

    public <T extends MetricEvent> List<T> occurred(Class<T> type) {
        return occurrences.stream().filter(type::isInstance).map(type::cast).toList();
    }

    public PlacementQueries questions() {
        return plane.placementQueries();
    }

    public ClusterView cluster(String name) {
        return plane.registry().view(name);
    }

    private void recall(WorkloadKey key) {
        if (plane.workloads().find(key).isPresent()) {
            return;
        }
        if (stored.containsKey(key)) {
            plane.workloads().restore(stored.get(key));
        } else {
            plane.workloads().restoreName(key, tombstones.getOrDefault(key, 0));
            keptIn.getOrDefault(key, Optional.empty())
                    .ifPresent(cluster -> plane.workloads().restoreKept(key, cluster));
        }
    }

    private void commit(TurnChanges changes) {
        if (changes.commit() != null) {
            commits.put(changes.commit().range().first(), changes.commit().range());
        }
        registrations.keySet().removeAll(changes.unregistered());
        standings.keySet().removeAll(changes.unregistered());
        changes.registered().forEach(registration -> registrations.put(registration.name(), registration));
        changes.memberStatuses().forEach(standing -> standings.put(standing.cluster(), standing));
        changes.namespaces().forEach(terms -> namespaces.put(terms.namespace(), terms));
        checks.keySet().removeAll(changes.undefined());
        changes.defined().forEach(definition -> checks.put(definition.key(), definition));
        for (WorkloadChange change : changes.workloads()) {
            Workload workload = change.after();
            change.history()
                    .forEach(note -> history.computeIfAbsent(workload.id(), id -> new ArrayList<>())
                            .add(note.reason()));
            if (change.gone()) {
                stored.remove(workload.key());
                tombstones.put(workload.key(), workload.revision().number());
                keptIn.put(workload.key(), workload.keepsObjectsIn());
            } else {
                stored.put(workload.key(), StoredForm.read(StoredForm.write(workload)));
                assertThat(stored.get(workload.key())).as("read back").isEqualTo(workload);
                assertThat(Lifecycle.step(workload, new Event.LogsStored(0), now)
                                .next())
                        .as("reconciled again")
                        .isEqualTo(workload);
            }
        }
        occurrences.addAll(changes.metricEvents());
        if (!changes.workloads().isEmpty()
                && stored.size() <= 100
                && plane.setAside().count() == 0) {
            assertTheCensusIsWhatUsersSee();
        }
        changes.deliveries().forEach(Runnable::run);
    }

    private void assertTheCensusIsWhatUsersSee() {
        WorkloadCounts counts = plane.workloads().counts();
        List<WorkloadView> views =
                stored.values().stream().map(WorkloadViews::of).toList();
        for (Phase phase : EnumSet.complementOf(EnumSet.of(Phase.SUCCEEDED, Phase.FAILED))) {
            assertThat(counts.count(phase))
                    .as("the census of %s", phase)
                    .isEqualTo(
                            views.stream().filter(view -> view.phase() == phase).count());
        }
        for (String reason : PendingReason.REASONS) {
            assertThat(counts.queue(reason, now).depth())
                    .as("the depth of %s", reason)
                    .isEqualTo(stored.values().stream()
                            .filter(workload -> Needs.waitsFor(workload).equals(Optional.of(reason)))
                            .count());
        }
    }
}
