package dev.federation.server.core.engine;

import static java.util.Objects.requireNonNull;

import dev.federation.server.core.fleet.ControlSettings;
import dev.federation.server.core.journal.RefusedRows;
import dev.federation.server.core.journal.SetAsideChange;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadFailure;
import dev.federation.server.core.workload.WorkloadKey;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Loads a {@link ControlPlane} and runs its turns, each in the order that the promises rest on: recall, run the calls,
 * decide, commit, send, answer. The server, the stories and the fault simulation each supply an {@link Environment}.
 * It belongs to one thread.
 */
public final class TurnLoop<C extends TurnLoop.Call> {
    private final ControlSettings settings;
    private final InstantSource clock;
    private final Environment<C> environment;

    /** The workloads that have made this server reload. No load reads them again while the server stays active. */
    private final Map<WorkloadKey, WorkloadFailure> excluded = new HashMap<>();

    private @Nullable ControlPlane plane;

    /** The number of this process's last commit. If a load finds a lower one, the database has gone back in time. */
    private long lastCommit;

    /** Whether the wait for the members has ended since this server became the active one. */
    private boolean membersAwaited;

    /** A request or an agent's message, to be applied in a turn. */
    public interface Call {
        /** The workload that the call needs in memory, if there is one. */
        Optional<WorkloadKey> subject();

        /** Applies the call. Its caller must hear nothing before {@link #answer}. */
        void run(ControlPlane plane);

        /** Called in place of {@link #run} if this turn has no memory left for the subject. */
        default void refuse() {}

        /** Called for each workload that this turn has set aside, whether or not it is the subject. */
        default void failIfSetAside(SetAsideChange change) {}

        /** Whether the call has something of its own to commit, even if the control plane has not changed. */
        default boolean needsCommit() {
            return false;
        }

        /** The turn is committed and its messages are sent. */
        default void answer() {}
    }

    /** The storage and the network around the loop. A method that throws ends the turn, and no call is answered. */
    public interface Environment<C> {
        /** Fills a new control plane with all that is stored, except the workloads that have settled. */
        void restore(ControlPlane plane);

        /** Loads what is stored under these names. Returns the names for which this turn has no memory left. */
        Set<WorkloadKey> recall(Set<WorkloadKey> names, ControlPlane plane);

        /** Calls one of the control plane's {@code endTurn} methods, which differ in what a broken workload does. */
        TurnChanges decide(ControlPlane plane);

        /**
         * Stores the changes, and what the calls add to them, in one transaction.
         *
         * @throws RefusedRows to have the turn go on without some of its workloads
         */
        void commit(TurnChanges changes, List<C> calls);

        /** Runs the deliveries in order. Called in every turn, even in one that had nothing to commit. */
        void send(TurnChanges changes);
    }

    public TurnLoop(ControlSettings settings, InstantSource clock, Environment<C> environment) {
        this.settings = settings;
        this.clock = clock;
        this.environment = environment;
    }

    public boolean isLoaded() {
        return plane != null;
    }

    /** Must be called only while a control plane is loaded. */
    public ControlPlane plane() {
        return requireNonNull(plane);
    }

    /** Loads a control plane, unless there is one. If a workload breaks the load, it starts over without that one. */
    public void load() {
        while (plane == null) {
            try {
                plane = restoredPlane();
            } catch (WorkloadFailure failure) {
                if (excluded.putIfAbsent(failure.key(), failure) != null) {
                    throw failure;
                }
            }
        }
    }

    /** If this throws, memory may be ahead of the database, and the caller must {@link #drop} the control plane. */
    public void turn(List<C> calls) {
        ControlPlane current = plane();
        Set<WorkloadKey> leftOut = recall(calls, current);
        for (C call : calls) {
            if (call.subject().filter(leftOut::contains).isPresent()) {
                call.refuse();
            } else {
                call.run(current);
            }
        }
        TurnChanges changes = commit(environment.decide(current), calls, current);
        rememberForNextLoad(changes, current);
        environment.send(changes);
        calls.forEach(Call::answer);
    }

    /** Forgets the control plane after a failure. If one workload was the cause, the next load sets it aside. */
    public void drop(Throwable cause) {
        if (cause instanceof WorkloadFailure failure) {
            excluded.put(failure.key(), failure);
        }
        plane = null;
    }

    /** Forgets the control plane. The next load tries every workload again, and waits for the members again. */
    public void standBy() {
        membersAwaited = false;
        excluded.clear();
        plane = null;
    }

    private ControlPlane restoredPlane() {
        ControlPlane restored = new ControlPlane(settings, clock);
        excluded.values().forEach(restored.setAside()::exclude);
        environment.restore(restored);
        restored.recovery().loaded(lastCommit);
        if (membersAwaited) {
            restored.recovery().awaitNoMember();
        }
        return restored;
    }

    private Set<WorkloadKey> recall(List<C> calls, ControlPlane current) {
        Set<WorkloadKey> names = calls.stream()
                .flatMap(call -> call.subject().stream())
                .filter(key -> !current.setAside().has(key)
                        && current.workloads().find(key).isEmpty())
                .collect(Collectors.toCollection(LinkedHashSet::new));
        return names.isEmpty() ? Set.of() : environment.recall(names, current);
    }

    /** Returns the changes that were stored. */
    private TurnChanges commit(TurnChanges decided, List<C> calls, ControlPlane current) {
        TurnChanges changes = decided;
        while (true) {
            changes.setAside().forEach(change -> calls.forEach(call -> call.failIfSetAside(change)));
            try {
                if (changes.needsCommit() || calls.stream().anyMatch(Call::needsCommit)) {
                    environment.commit(changes, calls);
                }
                return changes;
            } catch (RefusedRows refused) {
                changes = current.setAside().takeBack(changes, refused);
            }
        }
    }

    private void rememberForNextLoad(TurnChanges changes, ControlPlane current) {
        if (changes.commit() != null) {
            lastCommit = changes.commit().number();
        }
        changes.setAside().stream()
                .filter(change -> change.kind() == SetAsideChange.Kind.DELETED)
                .forEach(change -> excluded.remove(change.key()));
        membersAwaited = !current.recovery().awaitsMembers();
    }
}
