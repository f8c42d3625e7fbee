package dev.federation.server.store.migration;

import dev.federation.api.json.Json;
import dev.federation.server.core.journal.SetAsideChange;
import dev.federation.server.store.database.Sql;
import dev.federation.server.store.formats.StoredForm;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;
import tools.jackson.databind.node.ObjectNode;

/**
 * Rewrites stored workloads in today's format. Flyway cannot: it runs when a server starts, and an older server may
 * then still be active. The table {@code workload_to_migrate} lists the rows that are left, and each batch takes its
 * rows off that list as it commits, so the next server goes on after a crash. A row that cannot be rewritten stays as
 * it is and stays listed, with the cause, and is tried again at each load.
 */
@Component
public final class StateMigration {

    private static final Logger LOG = LoggerFactory.getLogger(StateMigration.class);
    private static final int BATCH_ROWS = 500;

    /** A batch ends with the workload at which its texts pass this size. */
    private static final int BATCH_BYTES = 512 << 10;

    private static final String LIST_ROWS = """
        with raised as (update state_format set version = ? where version < ? returning version)
        insert into workload_to_migrate (id) select id from workload where exists (select from raised)
        on conflict do nothing""";

    private static final String NEXT_BATCH = """
        select id, namespace, name, state from (
            select *, sum(bytes) over (order by id) - bytes as before from (
                select id, namespace, name, state, octet_length(state) + (
                    select coalesce(sum(octet_length(content)), 0) from workload_manifest where workload = id) as bytes
                from (select id from workload_to_migrate where id >= ? and failure is null order by id limit %d) listed
                join workload using (id)) sized) summed
        where before < %d order by id""".formatted(BATCH_ROWS, BATCH_BYTES);

    private final JdbcTemplate jdbc;
    private final CompletableFuture<Void> finished = new CompletableFuture<>();

    private record Row(UUID id, String name, String state) {}

    private record RevisionRow(UUID workload, int number, String content) {}

    public StateMigration(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
        Boolean current = jdbc.queryForObject(
                "select version >= ? and not exists (select from workload_to_migrate) from state_format",
                Boolean.class,
                StoredForm.VERSION);
        if (Boolean.TRUE.equals(current)) {
            finished.complete(null);
        }
    }

    /** Completes once no row waits for its turn. Until then, a read beside the loop could meet an old one. */
    public CompletableFuture<Void> finished() {
        return finished;
    }

    /**
     * Blocks until every row has been tried.
     *
     * @param fenced runs its argument in a transaction that commits only while this server holds the lease
     */
    public void run(Consumer<Runnable> fenced) {
        fenced.accept(() -> {
            int listed = jdbc.update(LIST_ROWS, StoredForm.VERSION, StoredForm.VERSION);
            if (listed > 0) {
                LOG.info("Rewriting {} stored workloads in format {}", listed, StoredForm.VERSION);
            }
            jdbc.update("update workload_to_migrate set failure = null");
        });
        List<Row> batch = nextBatch(new UUID(0, 0));
        while (!batch.isEmpty()) {
            List<Row> rows = batch;
            fenced.accept(() -> rewrite(rows));
            batch = nextBatch(rows.get(rows.size() - 1).id());
        }
        finished.complete(null);
    }

    private List<Row> nextBatch(UUID from) {
        return jdbc.query(
                NEXT_BATCH,
                (row, number) -> new Row(
                        row.getObject("id", UUID.class),
                        row.getString("namespace") + "/" + row.getString("name"),
                        row.getString("state")),
                from);
    }

    private void rewrite(List<Row> batch) {
        Map<UUID, List<RevisionRow>> revisions = revisionsOf(batch);
        List<Object[]> states = new ArrayList<>();
        List<Object[]> contents = new ArrayList<>();
        List<Object[]> failures = new ArrayList<>();
        List<Object[]> done = new ArrayList<>();
        for (Row row : batch) {
            try {
                states.add(new Object[] {currentState(row.state()), row.id()});
                if (rewriteRevisions(row, revisions.getOrDefault(row.id(), List.of()), contents)) {
                    done.add(new Object[] {row.id()});
                } else {
                    failures.add(new Object[] {"a kept revision cannot be rewritten", row.id()});
                }
            } catch (RuntimeException e) {
                LOG.error("Cannot rewrite workload {} in format {}", row.name(), StoredForm.VERSION, e);
                failures.add(new Object[] {Sql.text(SetAsideChange.describe(e)), row.id()});
            }
        }
        jdbc.batchUpdate("update workload set state = ? where id = ?", states);
        jdbc.batchUpdate("update workload_manifest set content = ? where workload = ? and revision = ?", contents);
        jdbc.batchUpdate("update workload_to_migrate set failure = ? where id = ?", failures);
        jdbc.batchUpdate("delete from workload_to_migrate where id = ?", done);
    }

    /** Returns whether all were rewritten. One that is not costs the workload only the rollback to that revision. */
    private static boolean rewriteRevisions(Row row, List<RevisionRow> revisions, List<Object[]> contents) {
        boolean all = true;
        for (RevisionRow revision : revisions) {
            try {
                contents.add(new Object[] {currentContent(revision.content()), row.id(), revision.number()});
            } catch (RuntimeException e) {
                LOG.error("Cannot rewrite revision {} of workload {}", revision.number(), row.name(), e);
                all = false;
            }
        }
        return all;
    }

    private Map<UUID, List<RevisionRow>> revisionsOf(List<Row> batch) {
        Object ids = batch.stream().map(row -> row.id().toString()).toArray(String[]::new);
        return jdbc
                .query(
                        "select workload, revision, content from workload_manifest where workload = any(?::uuid[])",
                        (row, number) -> new RevisionRow(row.getObject(1, UUID.class), row.getInt(2), row.getString(3)),
                        ids)
                .stream()
                .collect(Collectors.groupingBy(RevisionRow::workload));
    }

    /** The result has been read and written by today's code, which proves that the server can load it. */
    public static String currentState(String state) {
        return StoredForm.write(
                UnfinishedUpdates.mark(StoredForm.read(versioned(state, UnversionedRows::workloadRow))));
    }

    public static String currentContent(String content) {
        return StoredForm.writeSpec(StoredForm.readSpec(versioned(content, UnversionedRows::revisionRow)));
    }

    private static String versioned(String text, UnaryOperator<ObjectNode> fromUnversioned) {
        ObjectNode row = Json.MAPPER.readTree(text).asObject();
        return row.has("version") ? text : Json.MAPPER.writeValueAsString(fromUnversioned.apply(row));
    }
}
