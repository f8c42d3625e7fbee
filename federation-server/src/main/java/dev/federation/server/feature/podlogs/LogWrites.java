package dev.federation.server.feature.podlogs;

import dev.federation.api.json.Json;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.LogPosition;
import dev.federation.api.wire.LogText;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.ops.settings.LogSettings;
import dev.federation.server.runtime.lease.WriteFence;
import dev.federation.server.store.encryption.ManifestCipher;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** Stores logs. Lines and the positions after them are committed together, so a resumed log has no gap or repeat. */
@Component
final class LogWrites implements AutoCloseable {
    /** Added to each chunk's size, so that a log of many small chunks is bounded too. */
    private static final int ROW_BYTES = 128;

    /** All positions of an attempt must fit into one message to its agent. */
    private static final int MAX_POSITIONS = 50_000;

    private static final String ADD_CHUNK = """
            insert into workload_log_chunk (workload, end_line, end_byte, lines, cluster, pod, container, content)
            values (?, ?, ?, ?, ?, ?, ?, ?)""";
    private static final String SAVE_POSITION = """
            insert into workload_log_position (workload, attempt, pod_uid, container, place) values (?, ?, ?, ?, ?)
            on conflict (workload, attempt, pod_uid, container) do update set place = excluded.place""";
    private static final String TRIM = """
            with kept as (select end_line - lines as line from workload_log_chunk
                    where workload = :workload and end_line > :first and end_byte > :byte order by end_line limit 1),
                cut as (delete from workload_log_chunk
                    where workload = :workload and end_line > :first and end_line <= (select line from kept))
            update workload_log set first_line = kept.line from kept
            where workload = :workload and first_line < kept.line""";

    private final BlockingExecutor executor = new BlockingExecutor("log-writer");
    private final JdbcTemplate template;
    private final JdbcClient jdbc;
    private final WriteFence fence;
    private final ManifestCipher cipher;
    private final LogSettings settings;
    private final ReaderRegistry readers;

    record Opened(LogMetadata.Part part, List<LogPosition> positions) {}

    LogWrites(
            JdbcTemplate template,
            WriteFence fence,
            ManifestCipher cipher,
            LogSettings settings,
            ReaderRegistry readers) {
        this.template = template;
        this.jdbc = JdbcClient.create(template);
        this.fence = fence;
        this.cipher = cipher;
        this.settings = settings;
        this.readers = readers;
    }

    /**
     * Opens the log for the attempt to write, and drops the lines of an earlier run.
     *
     * @param latest called once the log's row is locked. Empty if the collector has been stopped, since another
     *     collector may have opened the log by then.
     */
    Mono<Opened> open(UUID id, Attempt attempt, Supplier<Optional<Workload>> latest) {
        return inTransaction(() -> {
            template.update(
                    "insert into workload_log values (?, 0, false, 0, '[]', 0, 0, 0, 0) on conflict do nothing", id);
            LogMetadata metadata = lock(id).orElseThrow();
            Workload workload = latest.get().orElseThrow(LogWrites::takenOver);
            boolean moved = metadata.isTakenOverBy(workload, attempt);
            if (!metadata.isContinuedBy(workload, attempt)) {
                template.update("delete from workload_log_chunk where workload = ?", id);
                metadata = metadata.ofNewRun();
            }
            LogMetadata opened = metadata.openedBy(workload, attempt);
            save(id, opened);
            // An attempt that stays keeps its positions: the pods of its earlier run must not be read again.
            jdbc.sql("delete from workload_log_position where workload = :id and attempt not in (:kept)")
                    .param("id", id)
                    .param(
                            "kept",
                            opened.parts().stream()
                                    .map(LogMetadata.Part::attempt)
                                    .toList())
                    .update();
            LogMetadata.Part part = opened.partOf(attempt).orElseThrow();
            if (moved) {
                byte[] remark = LogText.remark("lines may be missing: the workload has moved to cluster "
                        + attempt.cluster() + ", and runs that were under way before are no longer read");
                LogText text = new LogText("", "", ByteBuffer.wrap(remark));
                write(
                        id,
                        attempt,
                        part,
                        new AgentReply.Logs(List.of(text), List.of(), AgentReply.Logs.Progress.BEHIND));
            }
            return new Opened(part, part.complete() ? List.of() : positions(id, attempt));
        });
    }

    /** Fails if the attempt has opened the log again since, or has lost its part in it. */
    Mono<Void> append(UUID workload, Attempt attempt, LogMetadata.Part opened, AgentReply.Logs reply) {
        return inTransaction(() -> write(workload, attempt, opened, reply)).then();
    }

    /**
     * Drops the lines that were kept only for a reader who has left. If that fails, the next append or the next
     * reader's departure drops them.
     */
    void trimSoon(UUID workload) {
        inTransaction(() -> lock(workload).map(metadata -> trim(workload, metadata.firstLine(), metadata.endByte())))
                .onErrorComplete()
                .subscribe();
    }

    @Override
    public void close() {
        executor.close();
    }

    /** Returns whether anything was dropped to make room. */
    private boolean write(UUID workload, Attempt attempt, LogMetadata.Part opened, AgentReply.Logs reply) {
        LogMetadata metadata = lock(workload)
                .filter(current -> current.parts().stream().anyMatch(part -> part.epoch() == opened.epoch()))
                .orElseThrow(LogWrites::takenOver);
        long endLine = metadata.endLine();
        long endByte = metadata.endByte();
        List<Object[]> chunks = new ArrayList<>();
        for (LogText text : reply.texts()) {
            byte[] bytes = text.bytes();
            int lines = countLines(bytes);
            endLine += lines;
            endByte += bytes.length + ROW_BYTES;
            byte[] content = cipher.encrypt(bytes, LogChunk.context(workload, endLine));
            chunks.add(new Object[] {
                workload, endLine, endByte, lines, attempt.cluster(), text.pod(), text.container(), content
            });
        }
        template.batchUpdate(ADD_CHUNK, chunks);
        savePositions(workload, attempt.number(), reply.positions());
        boolean complete = reply.progress() == AgentReply.Logs.Progress.COMPLETE;
        save(workload, metadata.appendedBy(LogMetadata.Part.of(attempt, opened.epoch(), complete), endLine, endByte));
        return trim(workload, metadata.firstLine(), endByte);
    }

    private <T> Mono<T> inTransaction(Supplier<T> work) {
        return executor.call(() -> fence.call(work));
    }

    private Optional<LogMetadata> lock(UUID workload) {
        return jdbc.sql("select * from workload_log where workload = ? for no key update")
                .param(workload)
                .query((row, number) -> LogReads.metadata(row))
                .optional();
    }

    private void save(UUID workload, LogMetadata metadata) {
        template.update(
                "update workload_log set revision = ?, spread = ?, epoch = ?, parts = ?, "
                        + "run_line = ?, first_line = ?, end_line = ?, end_byte = ? where workload = ?",
                metadata.revision(),
                metadata.spread(),
                metadata.epoch(),
                Json.MAPPER.writeValueAsString(metadata.parts()),
                metadata.runLine(),
                metadata.firstLine(),
                metadata.endLine(),
                metadata.endByte(),
                workload);
    }

    private List<LogPosition> positions(UUID workload, Attempt attempt) {
        return jdbc.sql("select place from workload_log_position where workload = ? and attempt = ? limit ?")
                .params(workload, attempt.number(), MAX_POSITIONS)
                .query((row, number) -> Json.MAPPER.readValue(row.getString(1), LogPosition.class))
                .list();
    }

    private void savePositions(UUID workload, int attempt, List<LogPosition> positions) {
        List<Object[]> kept = new ArrayList<>();
        List<Object[]> gone = new ArrayList<>();
        for (LogPosition position : positions) {
            if (position.state() == LogPosition.State.GONE) {
                gone.add(new Object[] {workload, attempt, position.podUid(), position.container()});
            } else {
                String place = Json.MAPPER.writeValueAsString(position);
                kept.add(new Object[] {workload, attempt, position.podUid(), position.container(), place});
            }
        }
        template.batchUpdate(SAVE_POSITION, kept);
        template.batchUpdate(
                "delete from workload_log_position where (workload, attempt, pod_uid, container) = (?, ?, ?, ?)", gone);
    }

    /** Returns whether anything was dropped. */
    private boolean trim(UUID workload, long firstLine, long endByte) {
        long forReaders = Math.max(readers.neededFrom(workload), endByte - settings.keepForReadersBytes());
        long keepFrom = Math.min(endByte - settings.keepBytes(), forReaders);
        return keepFrom > 0
                && jdbc.sql(TRIM)
                                .param("workload", workload)
                                .param("first", firstLine)
                                .param("byte", keepFrom)
                                .update()
                        > 0;
    }

    private static RuntimeException takenOver() {
        return new OptimisticLockingFailureException("the log was taken over");
    }

    private static int countLines(byte[] text) {
        int lines = 0;
        for (byte b : text) {
            lines += b == '\n' ? 1 : 0;
        }
        return lines;
    }
}
