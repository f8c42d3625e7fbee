package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.map;
import static java.util.Objects.requireNonNull;

import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.RevisionPhase;
import dev.federation.server.store.formats.StoredQueueState.StoredReason;
import dev.federation.server.store.formats.StoredRun.StoredRunKey;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A revision that its workload still has a use for.
 *
 * @param spec its index in the row
 * @param haltedBy only in the phase {@code HALTED}
 * @param end only in the phase {@code ENDED}
 */
record StoredRevision(
        int number,
        int spec,
        @Nullable String request,
        boolean rollback,
        boolean fromScratch,
        @Nullable String claimsIn,
        List<StoredRunKey> runs,
        StoredPermit permit,
        StoredPhase phase,
        @Nullable StoredReason haltedBy,
        @Nullable StoredEnd end) {

    enum StoredPhase {
        PENDING,
        ROLLING_OUT,
        HALTED,
        COMPLETE,
        ENDED
    }

    static StoredRevision of(Revision revision, SpecTable specs) {
        Revision.Origin origin = revision.origin();
        RevisionPhase phase = revision.phase();
        return new StoredRevision(
                revision.number(),
                specs.indexOf(revision.spec()),
                origin.request(),
                origin.rollback(),
                origin.fromScratch(),
                origin.claimsIn(),
                map(revision.runs(), StoredRunKey::of),
                StoredPermit.of(revision.permit()),
                nameOf(phase),
                phase instanceof RevisionPhase.Halted halted ? StoredReason.of(halted.why()) : null,
                phase instanceof RevisionPhase.Ended ended ? StoredEnd.of(ended) : null);
    }

    Revision toDomain(SpecTable specs) {
        RevisionPhase inPhase = switch (phase) {
            case PENDING -> new RevisionPhase.Pending();
            case ROLLING_OUT -> new RevisionPhase.RollingOut();
            case HALTED ->
                new RevisionPhase.Halted(
                        requireNonNull(haltedBy, "haltedBy is missing").toDomain());
            case COMPLETE -> new RevisionPhase.Complete();
            case ENDED -> requireNonNull(end, "end is missing").toDomain();
        };
        return new Revision(
                number,
                specs.get(spec),
                new Revision.Origin(request, rollback, fromScratch, claimsIn),
                map(runs, StoredRunKey::toDomain),
                permit.toDomain(),
                inPhase);
    }

    private static StoredPhase nameOf(RevisionPhase phase) {
        if (phase instanceof RevisionPhase.Pending) {
            return StoredPhase.PENDING;
        } else if (phase instanceof RevisionPhase.RollingOut) {
            return StoredPhase.ROLLING_OUT;
        } else if (phase instanceof RevisionPhase.Halted) {
            return StoredPhase.HALTED;
        } else if (phase instanceof RevisionPhase.Complete) {
            return StoredPhase.COMPLETE;
        } else if (phase instanceof RevisionPhase.Ended) {
            return StoredPhase.ENDED;
        }
        throw new IllegalArgumentException("the phase " + phase + " has no stored form");
    }

    record StoredEnd(
            boolean succeeded,
            @Nullable Integer exitCode,
            @Nullable String reason,
            @Nullable String message,
            Instant at,
            boolean wasSent,
            boolean reverting) {
        static StoredEnd of(RevisionPhase.Ended ended) {
            Outcome outcome = ended.outcome();
            return new StoredEnd(
                    outcome.succeeded(),
                    outcome.exitCode(),
                    outcome.reason(),
                    outcome.message(),
                    outcome.at(),
                    ended.wasSent(),
                    ended.reverting());
        }

        RevisionPhase toDomain() {
            return new RevisionPhase.Ended(new Outcome(succeeded, exitCode, reason, message, at), wasSent, reverting);
        }
    }
}
