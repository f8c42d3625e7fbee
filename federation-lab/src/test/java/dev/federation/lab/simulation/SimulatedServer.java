package dev.federation.lab.simulation;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.Resources;
import dev.federation.api.rest.ClusterView;
import dev.federation.server.core.engine.ControlPlane;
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
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** The real control plane in a shell that does as the server's loop does: decide, commit, send, answer. */
final class SimulatedServer {
    static final ControlSettings SETTINGS = new ControlSettings(
            "simulated", Duration.ofSeconds(15), Duration.ofSeconds(30), Duration.ofSeconds(20), false);

    /** For so long at most, a server that has started decides nothing, in case a member knows of a restore. */
    static final int WAIT_FOR_MEMBERS_MILLIS = 10_000;

    private final Simulation world;
    private final List<Call> inbox = new ArrayList<>();
    private final List<Connection> connections = new ArrayList<>();
    private ControlPlane plane;
    private Surveys surveys;

    /** The last that this process has made. */
    private long lastCommit;

    private Instant alarm = Instant.MAX;
    private Instant downSince;
    private long startedAtMillis;
    private long earlierUptimeMillis;

    /** The work returns what answers its caller. The subject is null unless it names a workload. */
    private record Call(WorkloadKey subject, Function<ControlPlane, Runnable> work) {}

    SimulatedServer(Simulation world) {
        this.world = world;
        this.downSince = world.clock.instant();
    }

    boolean isUp() {
        return plane != null;
    }

    /** Since its last start. */
    long upMillis() {
        return isUp() ? world.clock.elapsedMillis() - startedAtMillis : 0;
    }

    /** A clock that stands still while no server is listening. */
    long listenedMillis() {
        return earlierUptimeMillis + upMillis();
    }

    ClusterView view(String cluster) {
        return plane.registry().view(cluster);
    }

    /** What it knows of the cluster now. */
    List<Fact> snapshot(String cluster) {
        return plane.snapshots().copy(cluster).orElse(List.of());
    }

    void storeSnapshots() {
        if (isUp()) {
            plane.snapshots().takeUnsaved().forEach(cluster -> world.database.store(cluster, snapshot(cluster)));
        }
    }

    void start() {
        world.note("server: starts");
        plane = new ControlPlane(SETTINGS, world.clock);
        startedAtMillis = world.clock.elapsedMillis();
        world.database.restore(plane, world.random, this::read);
        plane.recovery().loaded(world.sabotage == Sabotage.HIDE_RESTORE ? 0 : lastCommit);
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

    /** Does nothing if it is down already. */
    void stop() {
        lastCommit = 0;
        if (isUp()) {
            connections.forEach(Connection::cut);
            stopFor(world.random.nextInt(10_000));
        }
    }

    /** To be called once a second. */
    void survey() {
        if (isUp()) {
            surveys.askWhoIsDue(plane);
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

    /** A call that meets no server, or one that crashes, is never answered. */
    void ask(WorkloadKey subject, Function<ControlPlane, Runnable> work) {
        if (isUp()) {
            inbox.add(new Call(subject, work));
            turnAt(world.clock.instant().plusMillis(world.random.nextInt(4)));
        }
    }

    private void turnAt(Instant time) {
        if (time.isBefore(alarm)) {
            alarm = time;
            world.clock.after(Duration.between(world.clock.instant(), time), () -> {
                if (alarm.equals(time)) {
                    alarm = Instant.MAX;
                    turn();
                }
            });
        }
    }

    private void turn() {
        List<Call> calls = List.copyOf(inbox);
        inbox.clear();
        world.users.turnBegins();
        calls.stream().map(Call::subject).filter(Objects::nonNull).forEach(key -> world.database.recall(key, plane));
        if (world.sabotage == Sabotage.FORGE_MAJORITY) {
            Ghost.ALL.forEach(ghost -> ghost.appearTo(plane));
        }
        List<Runnable> answers = calls.stream().map(this::decide).toList();
        TurnChanges changes = plane.endTurn();
        if (world.sabotage == Sabotage.SEND_BEFORE_COMMIT) {
            changes.deliveries().forEach(Runnable::run);
        } else if (world.sabotage == Sabotage.ANSWER_BEFORE_COMMIT) {
            answers.forEach(Runnable::run);
        }
        if ((!changes.needsCommit() || commit(changes)) && send(changes)) {
            answers.forEach(Runnable::run);
            turnAt(plane.nextTurn());
        }
    }

    private Runnable decide(Call call) {
        try {
            return call.work().apply(plane);
        } catch (DeclinedException declined) {
            return () -> world.note("server: declines: " + declined.getMessage());
        }
    }

    private boolean commit(TurnChanges changes) {
        if (crashes(Fault.SERVER_CRASH_BEFORE_COMMIT) || reloads(Fault.UNKNOWN_COMMIT_LOST)) {
            return false;
        }
        if (world.restores.strikesBeforeCommit()) {
            reload();
            return false;
        }
        world.database.commit(changes);
        lastCommit = changes.commit().number();
        Optional.ofNullable(changes.restoreEvidence())
                .ifPresent(why -> world.note("server: notices a restore: " + why));
        changes.workloads().forEach(change -> world.note("server: commits " + describe(change)));
        changes.workloads().forEach(this::noteReasons);
        world.promises.forEach(promise -> promise.committed(changes));
        return !crashes(Fault.SERVER_CRASH_AFTER_COMMIT) && !reloads(Fault.UNKNOWN_COMMIT_KEPT);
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

    private boolean send(TurnChanges changes) {
        for (Runnable delivery : changes.deliveries()) {
            delivery.run();
            if (changes.needsCommit() && crashes(Fault.SERVER_CRASH_BETWEEN_SENDS)) {
                return false;
            }
        }
        return true;
    }

    /** A machine that dies closes no socket. */
    private boolean crashes(Fault fault) {
        if (world.faults.strikes(fault, "server")) {
            lastCommit = 0;
            connections.forEach(world.random.nextInt(4) == 0 ? Connection::swallow : Connection::cut);
            stopFor(world.random.nextInt(world.random.nextInt(8) == 0 ? 90_000 : 5_000));
        }
        return !isUp();
    }

    private boolean reloads(Fault fault) {
        if (world.faults.strikes(fault, "server")) {
            reload();
        }
        return !isUp();
    }

    private void reload() {
        connections.forEach(Connection::cut);
        stopFor(world.random.nextInt(500));
    }

    private void stopFor(long millis) {
        earlierUptimeMillis = listenedMillis();
        downSince = world.clock.instant();
        plane = null;
        alarm = Instant.MAX;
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
        for (Attempt attempt : workload.presences()) {
            text.append(", #" + attempt.number() + " " + attempt.goal() + " r"
                            + attempt.order().revision())
                    .append(" in " + attempt.cluster()
                            + attempt.order().fitting().overrides().replicas().values())
                    .append(attempt.eviction() == null ? "" : " " + attempt.eviction());
        }
        return text.toString();
    }
}
