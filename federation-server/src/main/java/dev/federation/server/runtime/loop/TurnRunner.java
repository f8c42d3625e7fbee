package dev.federation.server.runtime.loop;

import static java.util.Objects.requireNonNull;

import dev.federation.api.rest.AuditEntry;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.fleet.ControlSettings;
import dev.federation.server.core.journal.SetAsideChange;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadFailure;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.http.audit.AuditTrail;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.ops.settings.FederationProperties;
import dev.federation.server.runtime.lease.Lease;
import dev.federation.server.runtime.lease.WriteFence;
import dev.federation.server.store.database.FederationId;
import dev.federation.server.store.migration.StateMigration;
import java.time.Duration;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Runs turns against the database. After any failure it has no control plane, until it has reloaded one. */
@Component
final class TurnRunner {
    private final List<LoopParticipant> participants;
    private final TransactionTemplate transaction;
    private final Lease lease;
    private final WriteFence fence;
    private final StateMigration migration;
    private final AuditTrail audit;
    private final ControlSettings settings;
    /** In the microseconds that PostgreSQL keeps, so that a stored time equals the one in memory. */
    private final InstantSource clock = InstantSource.tick(InstantSource.system(), Duration.of(1, ChronoUnit.MICROS));

    /** The workloads that have made this server reload. No load reads them again while it stays active. */
    private final Map<WorkloadKey, WorkloadFailure> excluded = new HashMap<>();

    private @Nullable ControlPlane plane;
    /** The term in which it was last loaded; zero while standing by. */
    private long epoch;

    /** The number of this process's last commit. A replica that is promoted under it may lack that. */
    private long lastCommit;

    /** Whether the wait for the members has ended since this server became the active one. */
    private boolean membersAwaited;

    TurnRunner(
            List<LoopParticipant> participants,
            TransactionTemplate transaction,
            Lease lease,
            WriteFence fence,
            StateMigration migration,
            AuditTrail audit,
            FederationProperties properties,
            FederationId id) {
        this.participants = participants;
        this.transaction = transaction;
        this.lease = lease;
        this.fence = fence;
        this.migration = migration;
        this.audit = audit;
        this.settings = new ControlSettings(
                id.value(),
                properties.clusters().staleAfter(),
                properties.clusters().lostAfter(),
                properties.queue().reserveAfter(),
                properties.startPaused());
    }

    boolean isLoaded() {
        return plane != null;
    }

    /** Whether the plane was loaded in a term that still runs. */
    boolean isCurrent() {
        return plane != null && lease.epoch().equals(OptionalLong.of(epoch));
    }

    void load() {
        epoch = lease.startNewTerm();
        migration.run(write -> fence.run(epoch, null, write));
        while (plane == null) {
            try {
                plane = loadPlane();
            } catch (WorkloadFailure failure) {
                if (excluded.putIfAbsent(failure.key(), failure) != null) {
                    throw failure;
                }
            }
        }
    }

    private ControlPlane loadPlane() {
        ControlPlane loaded = new ControlPlane(settings, clock);
        excluded.values().forEach(loaded.setAside()::exclude);
        transaction.executeWithoutResult(status -> participants.forEach(participant -> participant.restore(loaded)));
        loaded.recovery().loaded(lastCommit);
        if (membersAwaited) {
            loaded.recovery().awaitNoMember();
        }
        return loaded;
    }

    Duration untilNextTurn() {
        return Duration.between(clock.instant(), requireNonNull(plane).nextTurn());
    }

    /** Decide, commit, then send and answer. */
    void run(List<LoopCall<?>> calls) {
        long startNanos = System.nanoTime();
        ControlPlane current = requireNonNull(plane);
        Set<WorkloadKey> leftOut = recall(calls, current);
        for (LoopCall<?> call : calls) {
            if (call.subject().anyMatch(leftOut::contains)) {
                call.fail(ApiProblem.tooMany("too many large, finished workloads are being changed at once"));
            } else {
                call.run(current);
            }
        }
        TurnChanges changes =
                current.endTurn(change -> participants.forEach(participant -> participant.prepare(change)));
        changes.setAside().forEach(change -> calls.forEach(call -> call.failIfSetAside(change)));
        List<AuditEntry> entries = calls.stream().flatMap(LoopCall::auditEntry).toList();
        Duration commit = changes.needsCommit() || !entries.isEmpty() ? commit(changes, entries) : null;
        changes.setAside().stream()
                .filter(change -> change.kind() == SetAsideChange.Kind.DELETED)
                .forEach(change -> excluded.remove(change.key()));
        membersAwaited = !current.recovery().awaitsMembers();
        changes.deliveries().forEach(Runnable::run);
        Duration turn = Duration.ofNanos(System.nanoTime() - startNanos);
        for (LoopParticipant participant : participants) {
            participant.ended(changes);
            participant.timed(turn, commit);
        }
        calls.forEach(LoopCall::answer);
        entries.forEach(audit::log);
    }

    /** Returns how long the transaction took. */
    private Duration commit(TurnChanges changes, List<AuditEntry> entries) {
        long startNanos = System.nanoTime();
        fence.run(epoch, changes.commit(), () -> {
            participants.forEach(participant -> participant.write(changes));
            audit.write(entries);
        });
        if (changes.commit() != null) {
            lastCommit = changes.commit().number();
        }
        Duration took = Duration.ofNanos(System.nanoTime() - startNanos);
        participants.forEach(participant -> participant.committed(changes));
        return took;
    }

    void drop(Throwable cause) {
        if (cause instanceof WorkloadFailure failure) {
            excluded.put(failure.key(), failure);
        }
        plane = null;
        participants.forEach(LoopParticipant::interrupted);
    }

    /** Ends all that only the active server does. */
    void standBy() {
        if (epoch != 0) {
            epoch = 0;
            membersAwaited = false;
            excluded.clear();
            plane = null;
            participants.forEach(LoopParticipant::retired);
        }
    }

    private Set<WorkloadKey> recall(List<LoopCall<?>> calls, ControlPlane current) {
        Set<WorkloadKey> names = calls.stream()
                .flatMap(LoopCall::subject)
                .filter(key -> !current.setAside().has(key)
                        && current.workloads().find(key).isEmpty())
                .collect(Collectors.toSet());
        Set<WorkloadKey> leftOut = new HashSet<>();
        if (!names.isEmpty()) {
            participants.forEach(participant -> leftOut.addAll(participant.recall(names, current)));
        }
        return leftOut;
    }
}
