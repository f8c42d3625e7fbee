package dev.federation.server.runtime.loop;

import dev.federation.api.rest.AuditEntry;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.engine.TurnLoop;
import dev.federation.server.core.fleet.ControlSettings;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.http.audit.AuditTrail;
import dev.federation.server.ops.settings.FederationProperties;
import dev.federation.server.runtime.lease.Lease;
import dev.federation.server.runtime.lease.WriteFence;
import dev.federation.server.store.database.FederationId;
import dev.federation.server.store.migration.StateMigration;
import java.time.Duration;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Runs the {@link TurnLoop} against PostgreSQL, under the lease. After a failure it must be loaded again. */
@Component
final class PostgresTurnRunner {
    private final List<LoopParticipant> participants;
    private final TransactionTemplate transaction;
    private final Lease lease;
    private final WriteFence fence;
    private final StateMigration migration;
    private final AuditTrail audit;
    private final TurnLoop<LoopCall<?>> loop;
    /** In the microseconds that PostgreSQL keeps, so that a stored time equals the one in memory. */
    private final InstantSource clock = InstantSource.tick(InstantSource.system(), Duration.of(1, ChronoUnit.MICROS));

    /** The lease's term in which the control plane was last loaded; zero while standing by. */
    private long epoch;

    private long turnStartNanos;

    /** How long the present turn's transaction took, or null if it has had none. */
    private @Nullable Duration commitTime;

    PostgresTurnRunner(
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
        ControlSettings settings = new ControlSettings(
                id.value(),
                properties.clusters().staleAfter(),
                properties.clusters().lostAfter(),
                properties.queue().reserveAfter(),
                properties.startPaused());
        this.loop = new TurnLoop<>(settings, clock, new ServerEnvironment());
    }

    boolean isLoaded() {
        return loop.isLoaded();
    }

    /** Whether a control plane is loaded, and the lease's term has not changed since. */
    boolean isCurrent() {
        return loop.isLoaded() && lease.epoch().equals(OptionalLong.of(epoch));
    }

    void load() {
        epoch = lease.startNewTerm();
        migration.run(write -> fence.run(epoch, null, write));
        loop.load();
    }

    Duration untilNextTurn() {
        return Duration.between(clock.instant(), loop.plane().nextTurn());
    }

    void run(List<LoopCall<?>> calls) {
        turnStartNanos = System.nanoTime();
        commitTime = null;
        loop.turn(calls);
        auditEntries(calls).forEach(audit::log);
    }

    void drop(Throwable cause) {
        loop.drop(cause);
        participants.forEach(LoopParticipant::interrupted);
    }

    /** Ends all that only the active server does. */
    void standBy() {
        if (epoch != 0) {
            epoch = 0;
            loop.standBy();
            participants.forEach(LoopParticipant::retired);
        }
    }

    private static List<AuditEntry> auditEntries(List<LoopCall<?>> calls) {
        return calls.stream().flatMap(LoopCall::auditEntries).toList();
    }

    /** Passes each step of the loop on to the participants. */
    private final class ServerEnvironment implements TurnLoop.Environment<LoopCall<?>> {
        @Override
        public void restore(ControlPlane plane) {
            transaction.executeWithoutResult(status -> participants.forEach(participant -> participant.restore(plane)));
        }

        @Override
        public Set<WorkloadKey> recall(Set<WorkloadKey> names, ControlPlane plane) {
            Set<WorkloadKey> leftOut = new HashSet<>();
            participants.forEach(participant -> leftOut.addAll(participant.recall(names, plane)));
            return leftOut;
        }

        @Override
        public TurnChanges decide(ControlPlane plane) {
            return plane.endTurn(change -> participants.forEach(participant -> participant.prepare(change)));
        }

        @Override
        public void commit(TurnChanges changes, List<LoopCall<?>> calls) {
            long startNanos = System.nanoTime();
            try {
                fence.run(epoch, changes.commit(), () -> {
                    write(changes);
                    audit.write(auditEntries(calls));
                });
            } catch (RuntimeException e) {
                throw RefusedRowFinder.blame(e, changes, part -> fence.dryRun(epoch, part.commit(), () -> write(part)));
            }
            commitTime = Duration.ofNanos(System.nanoTime() - startNanos);
        }

        private void write(TurnChanges changes) {
            participants.forEach(participant -> participant.write(changes));
        }

        @Override
        public void send(TurnChanges changes) {
            if (commitTime != null) {
                participants.forEach(participant -> participant.committed(changes));
            }
            changes.deliveries().forEach(Runnable::run);
            Duration turnTime = Duration.ofNanos(System.nanoTime() - turnStartNanos);
            for (LoopParticipant participant : participants) {
                participant.ended(changes);
                participant.timed(turnTime, commitTime);
            }
        }
    }
}
