package dev.federation.lab.simulation;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.Resources;
import dev.federation.api.rest.ClusterView;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.engine.TurnLoop;
import dev.federation.server.core.fleet.ControlSettings;
import dev.federation.server.core.fleet.MemberStatus;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.scheduling.cluster.NamespaceTerms;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.status.WorkloadStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** The real {@link TurnLoop} on a simulated database, in a process that can crash at each step of a turn. */
final class SimulatedServer implements TurnLoop.Environment<SimulatedServer.Call> {
    static final ControlSettings SETTINGS = new ControlSettings(
            "simulated", Duration.ofSeconds(15), Duration.ofSeconds(30), Duration.ofSeconds(20), false);

    /** The longest that a server decides nothing after its start, in case a member knows of a restore. */
    static final int WAIT_FOR_MEMBERS_MILLIS = 10_000;

    private final Simulation world;
    private final List<Call> inbox = new ArrayList<>();
    private final List<Connection> connections = new ArrayList<>();
    private Surveys surveys;

    /** Replaced when the process dies, and kept when it only reloads. */
    private TurnLoop<Call> loop;

    private Instant nextTurn = Instant.MAX;
    private Instant downSince;
    private long startedAtMillis;
    private long earlierUptimeMillis;

    /** The work returns what answers its caller. The subject is null unless the call names a workload. */
    final class Call implements TurnLoop.Call {
        private final WorkloadKey subject;
        private final Function<ControlPlane, Runnable> work;
        private Runnable answer;

        private Call(WorkloadKey subject, Function<ControlPlane, Runnable> work) {
            this.subject = subject;
            this.work = work;
        }

        @Override
        public Optional<WorkloadKey> subject() {
            return Optional.ofNullable(subject);
        }

        @Override
        public void run(ControlPlane plane) {
            try {
                answer = work.apply(plane);
            } catch (DeclinedException declined) {
                answer = () -> world.note("server: declines: " + declined.getMessage());
            }
        }

        @Override
        public void answer() {
            answer.run();
        }
    }

    /** Ends the turn in which the server has crashed, or has begun to reload. */
    private static final class TurnAborted extends RuntimeException {}

    SimulatedServer(Simulation world) {
        this.world = world;
        this.downSince = world.clock.instant();
        this.loop = newProcess();
    }

    boolean isUp() {
        return loop.isLoaded();
    }

    /** The time since the server last started or reloaded. */
    long upMillis() {
        return isUp() ? world.clock.elapsedMillis() - startedAtMillis : 0;
    }

    /** A clock that stands still while no server is listening. */
    long listenedMillis() {
        return earlierUptimeMillis + upMillis();
    }

    ClusterView view(String cluster) {
        return loop.plane().registry().view(cluster);
    }

    /** What the server knows of the cluster now. */
    List<Fact> snapshot(String cluster) {
        return loop.plane().snapshots().copy(cluster).orElse(List.of());
    }

    void storeSnapshots() {
        if (isUp()) {
            loop.plane().snapshots().takeUnsaved().forEach(cluster -> world.database.store(cluster, snapshot(cluster)));
        }
    }

    void start() {
        world.note("server: starts");
        if (world.sabotage == Sabotage.HIDE_RESTORE) {
            loop = newProcess();
        }
        startedAtMillis = world.clock.elapsedMillis();
        loop.load();
        ControlPlane plane = loop.plane();
        surveys = new Surveys(world);
        for (String namespace : Users.NAMESPACES) {
            NamespaceTerms terms = world.database.terms(namespace);
            if (world.sabotage == Sabotage.FORGET_QUOTA) {
                plane.namespaces().restore(new NamespaceTerms(namespace, Resources.NONE, 1, terms.clusterSelector()));
            } else if (world.sabotage == Sabotage.FORGET_CLUSTER_SELECTOR) {
                plane.namespaces().restore(new NamespaceTerms(namespace, terms.quota(), 1));
            }
        }
        turnAt(world.clock.instant());
    }

    /** Ends the process. A server that is down already only forgets its last commit. */
    void stop() {
        if (isUp()) {
            connections.forEach(Connection::cut);
            stopFor(world.random.nextInt(10_000));
        }
        loop = newProcess();
    }

    /** To be called once a second. */
    void survey() {
        if (isUp()) {
            surveys.askWhoIsDue(loop.plane());
        }
    }

    void deleteStrays(String cluster) {
        tell(current -> surveys.deleteStrays(current, cluster));
    }

    void greeted(Connection connection) {
        surveys.connected(connection);
    }

    void accept(Connection connection) {
        connections.add(connection);
    }

    void tell(Consumer<ControlPlane> work) {
        ask(null, current -> {
            work.accept(current);
            return () -> {};
        });
    }

    /** A call is never answered if the server is down, or crashes in the call's turn. */
    void ask(WorkloadKey subject, Function<ControlPlane, Runnable> work) {
        if (isUp()) {
            inbox.add(new Call(subject, work));
            turnAt(world.clock.instant().plusMillis(world.random.nextInt(4)));
        }
    }

    private void turnAt(Instant time) {
        if (time.isBefore(nextTurn)) {
            nextTurn = time;
            world.clock.after(Duration.between(world.clock.instant(), time), () -> {
                if (nextTurn.equals(time)) {
                    nextTurn = Instant.MAX;
                    turn();
                }
            });
        }
    }

    private void turn() {
        List<Call> calls = List.copyOf(inbox);
        inbox.clear();
        world.users.turnBegins();
        if (world.sabotage == Sabotage.FORGE_MAJORITY) {
            Ghost.ALL.forEach(ghost -> ghost.appearTo(loop.plane()));
        }
        try {
            loop.turn(calls);
        } catch (TurnAborted aborted) {
            return;
        }
        turnAt(loop.plane().nextTurn());
    }

    @Override
    public void restore(ControlPlane plane) {
        world.database.restore(plane, world.random, this::read);
    }

    @Override
    public Set<WorkloadKey> recall(Set<WorkloadKey> names, ControlPlane plane) {
        names.forEach(key -> world.database.recall(key, plane));
        return Set.of();
    }

    /** A workload that is set aside shows a bug, so it fails the seed. */
    @Override
    public TurnChanges decide(ControlPlane plane) {
        return plane.endTurn();
    }

    @Override
    public void commit(TurnChanges changes, List<Call> calls) {
        if (world.sabotage == Sabotage.SEND_BEFORE_COMMIT) {
            changes.deliveries().forEach(Runnable::run);
        } else if (world.sabotage == Sabotage.ANSWER_BEFORE_COMMIT) {
            calls.forEach(Call::answer);
        }
        crashIf(Fault.SERVER_CRASH_BEFORE_COMMIT);
        reloadIf(world.faults.strikes(Fault.UNKNOWN_COMMIT_LOST, "server"));
        reloadIf(world.restores.strikesBeforeCommit());
        world.database.commit(changes);
        Optional.ofNullable(changes.restoreEvidence())
                .ifPresent(why -> world.note("server: notices a restore: " + why));
        changes.workloads().forEach(change -> world.note("server: commits " + describe(change)));
        changes.workloads().forEach(this::noteReasons);
        world.promises.forEach(promise -> promise.committed(changes));
    }

    @Override
    public void send(TurnChanges changes) {
        if (changes.needsCommit()) {
            crashIf(Fault.SERVER_CRASH_AFTER_COMMIT);
            reloadIf(world.faults.strikes(Fault.UNKNOWN_COMMIT_KEPT, "server"));
        }
        for (Runnable delivery : changes.deliveries()) {
            delivery.run();
            if (changes.needsCommit()) {
                crashIf(Fault.SERVER_CRASH_BETWEEN_SENDS);
            }
        }
    }

    private void noteReasons(WorkloadChange change) {
        WorkloadStatus status = WorkloadStatus.of(change.after());
        change.history().forEach(note -> world.reasons.add(note.reason()));
        Optional.ofNullable(status.reason()).ifPresent(world.reasons::add);
        if (change.after().answers() != null && change.after().outcome() != null) {
            world.reasons.add("CheckJob");
        }
        if (String.valueOf(status.message()).endsWith("is kept for it")) {
            world.reasons.add("KeptRoom");
        }
    }

    /** In one crash in four the whole machine dies, which closes no socket. */
    private void crashIf(Fault fault) {
        if (world.faults.strikes(fault, "server")) {
            connections.forEach(world.random.nextInt(4) == 0 ? Connection::swallow : Connection::cut);
            stopFor(world.random.nextInt(world.random.nextInt(8) == 0 ? 90_000 : 5_000));
            loop = newProcess();
            throw new TurnAborted();
        }
    }

    private void reloadIf(boolean commitFailed) {
        if (commitFailed) {
            connections.forEach(Connection::cut);
            stopFor(world.random.nextInt(500));
            throw new TurnAborted();
        }
    }

    private TurnLoop<Call> newProcess() {
        return new TurnLoop<>(SETTINGS, world.clock, this);
    }

    private void stopFor(long millis) {
        earlierUptimeMillis = listenedMillis();
        downSince = world.clock.instant();
        loop.standBy();
        nextTurn = Instant.MAX;
        inbox.clear();
        connections.forEach(Connection::orphan);
        connections.clear();
        world.clock.after(millis, this::start);
    }

    private MemberStatus read(MemberStatus stored) {
        if (world.sabotage != Sabotage.COUNT_DOWNTIME_AS_SILENCE) {
            return stored;
        }
        return new MemberStatus(
                stored.cluster(),
                stored.uid(),
                stored.agentVersion(),
                stored.lastSeen(),
                stored.silentFor().plus(Duration.between(downSince, world.clock.instant())),
                stored.lastPicked(),
                stored.offline());
    }

    private static String describe(WorkloadChange change) {
        Workload workload = change.after();
        WorkloadStatus status = WorkloadStatus.of(workload);
        StringBuilder text =
                new StringBuilder(workload.key() + " r" + workload.revision().number() + " "
                        + workload.revision().spec().placement().replicas() + " ");
        text.append(change.gone() ? "gone" : status.phase() + (status.reason() == null ? "" : "/" + status.reason()));
        for (Attempt attempt : workload.existing()) {
            text.append(", #" + attempt.number() + " " + attempt.goal() + " r"
                            + attempt.order().revision())
                    .append(" in " + attempt.cluster()
                            + attempt.order().fitting().overrides().replicas().values())
                    .append(attempt.eviction() == null ? "" : " " + attempt.eviction());
        }
        return text.toString();
    }
}
