package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.map;
import static dev.federation.server.store.formats.Mapping.mapNullable;

import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.Mode;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Revisions;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A workload, without its specs.
 *
 * @param target the number of one of the revisions, like the next three. Those are zero if there is none
 */
record StoredWorkload(
        UUID id,
        String namespace,
        String name,
        Instant createdAt,
        @Nullable StoredCheckRequest answers,
        boolean deleting,
        @Nullable StoredHold hold,
        List<StoredRevision> revisions,
        int target,
        int previous,
        int lastGood,
        int overtaken,
        int lastPermitNumber,
        List<StoredAttempt> attempts,
        int lastAttempt,
        List<StoredRun> runs,
        StoredQueueState queue) {

    static StoredWorkload of(Workload workload, SpecTable specs) {
        Revisions revisions = workload.revisions();
        return new StoredWorkload(
                workload.id(),
                workload.key().namespace(),
                workload.key().name(),
                workload.createdAt(),
                mapNullable(workload.answers(), StoredCheckRequest::of),
                workload.deleting(),
                workload.mode() instanceof Mode.RestoreHold hold
                        ? new StoredHold(hold.differsIn(), new TreeSet<>(hold.confirmedIn()))
                        : null,
                map(revisions.all(), revision -> StoredRevision.of(revision, specs)),
                revisions.target().number(),
                numberOf(revisions.previous()),
                numberOf(revisions.lastGood()),
                numberOf(revisions.overtaken()),
                revisions.lastPermitNumber(),
                map(workload.attempts(), attempt -> StoredAttempt.of(attempt, specs)),
                workload.lastAttempt(),
                StoredRun.of(workload.runs()),
                StoredQueueState.of(workload.queue()));
    }

    Workload toDomain(SpecTable specs) {
        List<Revision> all = map(revisions, revision -> revision.toDomain(specs));
        Revisions roles = new Revisions(
                find(all, target),
                previous == 0 ? null : find(all, previous),
                lastGood == 0 ? null : find(all, lastGood),
                overtaken == 0 ? null : find(all, overtaken),
                lastPermitNumber);
        Mode mode = hold != null
                ? new Mode.RestoreHold(deleting, hold.differsIn(), hold.confirmedIn())
                : deleting ? new Mode.Deleting() : new Mode.Active();
        return new Workload(
                id,
                new WorkloadKey(namespace, name),
                createdAt,
                mapNullable(answers, StoredCheckRequest::toDomain),
                mode,
                roles,
                map(attempts, attempt -> attempt.toDomain(specs)),
                lastAttempt,
                StoredRun.toDomain(runs),
                queue.toDomain());
    }

    private static int numberOf(@Nullable Revision revision) {
        return revision == null ? 0 : revision.number();
    }

    private static Revision find(List<Revision> revisions, int number) {
        return revisions.stream()
                .filter(revision -> revision.number() == number)
                .findFirst()
                .orElseThrow(
                        () -> new IllegalArgumentException("the row refers to revision " + number + ", and lacks it"));
    }

    record StoredHold(@Nullable String differsIn, Set<String> confirmedIn) {}

    record StoredCheckRequest(
            UUID workload,
            String namespace,
            String name,
            int revision,
            String check,
            UUID edition,
            String cluster,
            Instant deadline,
            int clusterNumber,
            boolean failover) {
        static StoredCheckRequest of(CheckRequest request) {
            return new StoredCheckRequest(
                    request.workload(),
                    request.key().namespace(),
                    request.key().name(),
                    request.revision(),
                    request.check(),
                    request.edition(),
                    request.cluster(),
                    request.deadline(),
                    request.clusterNumber(),
                    request.failover());
        }

        CheckRequest toDomain() {
            return new CheckRequest(
                    workload,
                    new WorkloadKey(namespace, name),
                    revision,
                    check,
                    edition,
                    cluster,
                    deadline,
                    clusterNumber,
                    failover);
        }
    }
}
