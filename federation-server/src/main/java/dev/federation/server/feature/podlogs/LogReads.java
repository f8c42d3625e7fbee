package dev.federation.server.feature.podlogs;

import dev.federation.api.json.Json;
import dev.federation.api.wire.LogText;
import dev.federation.server.store.encryption.ManifestCipher;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Reads stored logs. Every method blocks. */
@Component
final class LogReads {
    private static final int PAGE_BYTES = 256 << 10;
    private static final String PAGE = """
            select * from (
                select *, sum(length(content)) over (order by end_line) - length(content) as before from (
                    select * from workload_log_chunk
                    where workload = :workload and end_line > :from and end_line <= :to and %s
                    order by end_line limit 500) chunks) sized
            where before < %d order by end_line""".formatted(Selection.SQL, PAGE_BYTES);
    private static final String TAIL = """
            select end_line - lines + total - :count from (
                select end_line, lines, sum(lines) over (order by end_line desc) as total from workload_log_chunk
                where workload = :workload and end_line <= :to and %s) counted
            where total >= :count order by end_line desc limit 1""".formatted(Selection.SQL);
    private static final String SOURCES = """
            select distinct pod || '/' || container from workload_log_chunk
            where workload = :workload and pod <> '' and %s limit 2""".formatted(Selection.SQL);

    private final JdbcClient jdbc;
    private final ManifestCipher cipher;

    LogReads(JdbcClient jdbc, ManifestCipher cipher) {
        this.jdbc = jdbc;
        this.cipher = cipher;
    }

    static Head head(ResultSet row) throws SQLException {
        return new Head(
                row.getInt("revision"),
                row.getBoolean("spread"),
                row.getLong("epoch"),
                List.of(Json.MAPPER.readValue(row.getString("parts"), Head.Part[].class)),
                row.getLong("run_line"),
                row.getLong("first_line"),
                row.getLong("end_line"),
                row.getLong("end_byte"));
    }

    Optional<Head> head(UUID workload) {
        return jdbc.sql("select * from workload_log where workload = ?")
                .param(workload)
                .query((row, number) -> head(row))
                .optional();
    }

    /** The first chunks that have lines in the range. The very first may begin before it. */
    List<Chunk> page(UUID workload, Selection selection, long from, long to) {
        return select(PAGE, workload, selection)
                .param("from", from)
                .param("to", to)
                .query((row, number) -> {
                    long endLine = row.getLong("end_line");
                    byte[] text = cipher.decrypt(row.getBytes("content"), Chunk.context(workload, endLine));
                    return new Chunk(
                            endLine,
                            row.getLong("end_byte"),
                            row.getInt("lines"),
                            row.getString("cluster"),
                            new LogText(row.getString("pod"), row.getString("container"), ByteBuffer.wrap(text)));
                })
                .list();
    }

    /** The first of the last so many lines; empty if there are fewer. */
    Optional<Long> tail(UUID workload, Selection selection, long count, long to) {
        return count == 0
                ? Optional.of(to)
                : select(TAIL, workload, selection)
                        .param("count", count)
                        .param("to", to)
                        .query((row, number) -> row.getLong(1))
                        .optional();
    }

    /** Up to two of those that have stored lines, as {@code pod/container}. */
    List<String> sources(UUID workload, Selection selection) {
        return select(SOURCES, workload, selection)
                .query((row, number) -> row.getString(1))
                .list();
    }

    private JdbcClient.StatementSpec select(String sql, UUID workload, Selection selection) {
        return jdbc.sql(sql)
                .param("workload", workload)
                .param("cluster", selection.cluster(), Types.VARCHAR)
                .param("pod", selection.pod(), Types.VARCHAR)
                .param("container", selection.container(), Types.VARCHAR);
    }
}
