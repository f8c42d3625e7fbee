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
import dev.federation.server.core.engine.TurnLoop;
import dev.federation.server.core.fleet.ControlSettings;
import dev.federation.server.core.journal.CheckDefinition;
import dev.federation.server.core.journal.RefusedRows;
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
import dev.federation.server.core.workload.lifecycle.Lifecycle;
import dev.federation.server.core.workload.status.WorkloadViews;
import dev.federation.server.feature.workload.spec.WorkloadSpecBuilder;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** A control plane on virtual time. What each turn commits goes through JSON, and is all that survives a restart. */
public final class Story {
    public static final Duration STALE_AFTER = Duration.ofSeconds(15);
    public static final Duration LOST_AFTER = Duration.ofMinutes(5);
    public static final Duration RESERVE_AFTER = Duration.ofMinutes(10);

    private final StoryDatabase database = new StoryDatabase();
    private final List<ScriptedMember> agents = new ArrayList<>();
    private final List<MetricEvent> metricEvents = new ArrayList<>();

    /** By cluster, the last commit that its agent has heard of. */
    public final Map<String, Long> lastCommits = new HashMap<>();

    /** By default a workload that is set aside fails the story. */
    public Function<ControlPlane, TurnChanges> endTurn = ControlPlane::endTurn;

    /** The database refuses every commit that writes a row of one of these workloads. */
    public final Set<WorkloadKey> refusedRows = new HashSet<>();

    private Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private TurnLoop<Call> loop;
    private ControlPlane plane;
    private long ids;

    private record Call(Optional<WorkloadKey> subject, Consumer<ControlPlane> work) implements TurnLoop.Call {
        @Override
        public void run(ControlPlane plane) {
            work.accept(plane);
        }
    }

    public Story() {
        restart(Duration.ZERO, false);
    }

    /** Starts a server that does not wait for its members, so that a story need not reconnect them all. */
    public void restart(Duration downFor, boolean paused) {
        load(downFor, paused);
        database.registrations
                .keySet()
                .forEach(name -> plane.recovery().checkForRestore(name, List.of(), workloads -> Map.of()));
    }

    /** Starts a server that waits for its members to tell of a restore, as a real one does. */
    public void load(Duration downFor, boolean paused) {
        now = now.plus(downFor);
        agents.clear();
        ControlSettings settings = new ControlSettings("test", STALE_AFTER, LOST_AFTER, RESERVE_AFTER, paused);
        loop = new TurnLoop<>(settings, () -> now, new StoryEnvironment());
        loop.load();
        plane = loop.plane();
    }

    /** Copies the database. The result puts the copy back, and restarts the server on it a minute later. */
    public Runnable backUp() {
        Runnable putBack = database.backUp();
        return () -> {
            putBack.run();
            load(Duration.ofMinutes(1), false);
        };
    }

    /** Runs the work in a turn, and then further turns until none is due. */
    public void turn(Consumer<ControlPlane> work) {
        turn(null, work);
    }

    private void turn(WorkloadKey subject, Consumer<ControlPlane> work) {
        loop.turn(List.of(new Call(Optional.ofNullable(subject), work)));
        while (!plane.nextTurn().isAfter(now)) {
            loop.turn(List.of());
        }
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

    /** Submits within a turn that has begun, so that one turn can take several submissions. */
    public void offer(WorkloadKey key, boolean rerun, String... documents) {
        WorkloadSpec content = content(key, documents);
        if (plane.workloads().find(key).isEmpty()) {
            database.recall(key, plane);
        }
        now = now.plusMillis(1);
        plane.workloads().submit(key, new UUID(0, ++ids), new Event.Submitted(content, rerun, null), new byte[0]);
    }

    /** Defines a check. Any text will do as its settings, since the core only compares their digest. */
    public void define(String check, CheckType type, boolean required, String settings) {
        CheckRule rule = new CheckRule(check, type, required, new UUID(++ids, 0));
        turn(plane -> plane.checks().define(new CheckDefinition("ci", rule, settings, "")));
    }

    public void undefine(String check) {
        turn(plane -> plane.checks().delete(new CheckDefinition.Key("ci", check)));
    }

    public void answer(String name, String check, int revision, CheckOutcome outcome) {
        turn(
                key(name),
                plane -> plane.checks()
                        .answer(
                                key(name),
                                new Event.Answered(revision, check, new CheckResult(outcome, "seen", "token 1"))));
    }

    public void runJob(CheckRequest question, String name, String... documents) {
        turn(
                key(name),
                plane -> plane.checks().runJob(question, key(name), content(key(name), documents), new byte[0]));
    }

    private static WorkloadSpec content(WorkloadKey key, String... documents) {
        return WorkloadSpecBuilder.of(Yaml.read(key.namespace(), Yaml.bundle(documents)), Object::toString);
    }

    public void cancel(String name, Integer revision) {
        turn(key(name), plane -> plane.workloads().cancel(key(name), new Event.Cancelled(revision, "token 1")));
    }

    public void storeLogs(String name) {
        Workload workload = state(name);
        turn(plane -> plane.workloads()
                .logsStored(
                        new AttemptId(workload.id(), workload.staying().get(0).number())));
    }

    public void delete(String name, boolean force) {
        turn(key(name), plane -> plane.workloads().delete(key(name), force));
    }

    /** A name is in the namespace ci, unless it is written as {@code namespace/name}. */
    public static WorkloadKey key(String name) {
        String[] parts = name.split("/");
        return parts.length == 1 ? new WorkloadKey("ci", name) : new WorkloadKey(parts[0], parts[1]);
    }

    public boolean exists(String name) {
        return database.workloads.containsKey(key(name));
    }

    public Workload state(String name) {
        return database.workloads.get(key(name));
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
        return database.history.get(state(name).id());
    }

    public <T extends MetricEvent> List<T> occurred(Class<T> type) {
        return metricEvents.stream().filter(type::isInstance).map(type::cast).toList();
    }

    public PlacementQueries questions() {
        return plane.placementQueries();
    }

    public ClusterView cluster(String name) {
        return plane.registry().view(name);
    }

    private void assertTheCountsAreWhatUsersSee() {
        WorkloadCounts counts = plane.workloads().counts();
        List<WorkloadView> views =
                database.workloads.values().stream().map(WorkloadViews::of).toList();
        for (Phase phase : EnumSet.complementOf(EnumSet.of(Phase.SUCCEEDED, Phase.FAILED))) {
            assertThat(counts.count(phase))
                    .as("the count of %s", phase)
                    .isEqualTo(
                            views.stream().filter(view -> view.phase() == phase).count());
        }
        for (String reason : PendingReason.REASONS) {
            assertThat(counts.queue(reason, now).depth())
                    .as("the depth of %s", reason)
                    .isEqualTo(database.workloads.values().stream()
                            .filter(workload ->
                                    WorkloadCounts.waitsFor(workload).equals(Optional.of(reason)))
                            .count());
        }
    }

    /** Commits to the story's database, and checks what must hold after every turn. */
    private final class StoryEnvironment implements TurnLoop.Environment<Call> {
        @Override
        public void restore(ControlPlane plane) {
            database.restore(plane);
        }

        @Override
        public Set<WorkloadKey> recall(Set<WorkloadKey> names, ControlPlane plane) {
            names.forEach(key -> database.recall(key, plane));
            return Set.of();
        }

        @Override
        public TurnChanges decide(ControlPlane plane) {
            return endTurn.apply(plane);
        }

        @Override
        public void commit(TurnChanges changes, List<Call> calls) {
            changes.workloadKeys().stream()
                    .filter(refusedRows::contains)
                    .findFirst()
                    .ifPresent(key -> {
                        throw new RefusedRows(Map.of(key, new IllegalStateException("refused")));
                    });
            database.commit(changes);
            changes.workloads().stream()
                    .filter(change -> !change.gone())
                    .map(WorkloadChange::after)
                    .forEach(workload -> assertThat(Lifecycle.step(workload, new Event.LogsStored(0), now)
                                    .next())
                            .as("reconciled again")
                            .isEqualTo(workload));
            if (!changes.workloads().isEmpty()
                    && database.workloads.size() <= 100
                    && plane.setAside().count() == 0) {
                assertTheCountsAreWhatUsersSee();
            }
        }

        @Override
        public void send(TurnChanges changes) {
            metricEvents.addAll(changes.metricEvents());
            changes.deliveries().forEach(Runnable::run);
        }
    }
}
