package dev.federation.server.feature.workload.storage;

import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.runtime.loop.LoopParticipant;
import dev.federation.server.store.database.Sql;
import dev.federation.server.store.formats.StoredForm;
import java.nio.ByteBuffer;
import java.sql.Types;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Keeps each workload's last revisions, and the older ones that it still uses. Every read blocks. */
@Component
@Order(LoopParticipant.REVISIONS)
public final class RevisionStore implements LoopParticipant {
    public static final int KEPT = 10;

    private static final String ADD = """
            insert into workload_manifest (workload, revision, content, documents, rollback_to)
            values (?, ?, ?, ?, ?)""";
    private static final String TRIM =
            "delete from workload_manifest where workload = ? and revision <= ? and revision <> all(?)";

    private final JdbcTemplate jdbc;

    /** A revision that is kept, and the size of its documents. */
    public record Entry(
            int number, Instant createdAt, @Nullable Integer rollbackTo, int bytes) {}

    private record Added(WorkloadChange change, int number, Event.Submitted submission) {}

    RevisionStore(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    @Override
    public void prepare(WorkloadChange change) {
        change.submissions().values().forEach(submission -> StoredForm.prepare(submission.spec()));
        if (!change.submissions().isEmpty()) {
            inUse(change.after());
        }
    }

    @Override
    public void write(TurnChanges changes) {
        List<WorkloadChange> revised = changes.workloads().stream()
                .filter(change -> !change.gone() && !change.submissions().isEmpty())
                .toList();
        List<Added> added = revised.stream()
                .flatMap(change -> change.submissions().entrySet().stream()
                        .map(entry -> new Added(change, entry.getKey(), entry.getValue())))
                .toList();
        Sql.batch(jdbc, ADD, added, (row, revision) -> {
            row.setObject(1, revision.change().after().id());
            row.setInt(2, revision.number());
            row.setString(3, StoredForm.writeSpec(revision.submission().spec()));
            row.setBytes(4, revision.change().manifests().get(revision.number()));
            row.setObject(5, revision.submission().rollbackTo(), Types.INTEGER);
        });
        List<Workload> old = revised.stream()
                .map(WorkloadChange::after)
                .filter(workload -> workload.revision().number() > KEPT)
                .toList();
        Sql.batch(jdbc, TRIM, old, (row, workload) -> {
            row.setObject(1, workload.id());
            row.setInt(2, workload.revision().number() - KEPT);
            row.setObject(3, inUse(workload));
        });
    }

    private static int[] inUse(Workload workload) {
        return IntStream.concat(
                        workload.attempts().stream()
                                .mapToInt(attempt -> attempt.order().revision()),
                        workload.revisions().all().stream().mapToInt(Revision::number))
                .toArray();
    }

    /** Oldest first, and none that is newer than the workload as it was read. */
    public List<Entry> entries(Workload workload) {
        return jdbc.query(
                """
                select revision, created_at, rollback_to, octet_length(documents) as bytes from workload_manifest
                where workload = ? and revision <= ? order by revision""",
                (row, number) -> new Entry(
                        row.getInt("revision"),
                        row.getObject("created_at", OffsetDateTime.class).toInstant(),
                        row.getObject("rollback_to", Integer.class),
                        row.getInt("bytes")),
                workload.id(),
                workload.revision().number());
    }

    /** The revision as it was submitted; empty if it is not kept. */
    public Optional<BundlePreparer.Prepared> find(Workload workload, int revision) {
        return JdbcClient.create(jdbc)
                .sql("select content, documents from workload_manifest where workload = ? and revision = ?")
                .params(workload.id(), revision)
                .query((row, number) -> new BundlePreparer.Prepared(
                        StoredForm.readSpec(row.getString("content")),
                        ByteBuffer.wrap(row.getBytes("documents")),
                        List.of()))
                .optional();
    }
}
