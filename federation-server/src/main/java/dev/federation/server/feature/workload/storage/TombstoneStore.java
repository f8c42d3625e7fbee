package dev.federation.server.feature.workload.storage;

import dev.federation.server.runtime.lease.WriteFence;
import dev.federation.server.store.database.Sql;
import java.time.Instant;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Expires tombstones, the rows that deleted workloads leave. Two facts outlast a tombstone: the lowest revision number
 * that its name may get next, and the version before which no watch can resume.
 */
@Component
final class TombstoneStore {
    private static final int BATCH = 5000;
    private static final String EXPIRE = """
            with expired as (
                delete from workload_tombstone where deleted_at < :cutoff and (namespace, name) in (
                    select namespace, name from workload_tombstone where deleted_at < :cutoff
                    order by deleted_at limit :batch for update skip locked)
                returning namespace, name, last_revision, version),
            floors as (
                insert into expired_revision (slot, last_revision)
                select name_slot(namespace, name), max(last_revision) from expired group by 1
                on conflict (slot) do update
                set last_revision = greatest(expired_revision.last_revision, excluded.last_revision))
            update expired_version set version = (select max(version) from expired)
            where version < (select max(version) from expired)""";

    private final JdbcClient jdbc;
    private final WriteFence fence;

    TombstoneStore(JdbcClient jdbc, WriteFence fence) {
        this.jdbc = jdbc;
        this.fence = fence;
    }

    /** Blocks. */
    void expireSomeBefore(Instant cutoff) {
        fence.run(() -> jdbc.sql(EXPIRE)
                .param("cutoff", Sql.time(cutoff))
                .param("batch", BATCH)
                .update());
    }
}
