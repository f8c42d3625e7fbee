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
            where before < %d order by end_line""".formatted(LogFilter.SQL, PAGE_BYTES);
    private static final String TAIL = """
            select end_line - lines + total - :count from (
                select end_line, lines, sum(lines) over (order by end_line desc) as total from workload_log_chunk
                where workload = :workload and end_line <= :to and %s) counted
            where total >= :count order by end_line desc limit 1""".formatted(LogFilter.SQL);
    private static final String SOURCES = """
            select distinct pod || '/' || container from workload_log_chunk
            where workload = :workload and pod <> '' and %s limit 2""".formatted(LogFilter.SQL);

    private final JdbcClient jdbc;
    private final ManifestCipher cipher;

    LogReads(JdbcClient jdbc, ManifestCipher cipher) {
        this.jdbc = jdbc;
        this.cipher = cipher;
    }

    static LogMetadata metadata(ResultSet row) throws SQLException {
        return new LogMetadata(
                row.getInt("revision"),
                row.getBoolean("spread"),
                row.getLong("epoch"),
                List.of(Json.MAPPER.readValue(row.getString("parts"), LogMetadata.Part[].class)),
                row.getLong("run_line"),
                row.getLong("first_line"),
                row.getLong("end_line"),
                row.getLong("end_byte"));
    }

    Optional<LogMetadata> metadata(UUID workload) {
        return jdbc.sql("select * from workload_log where workload = ?")
                .param(workload)
                .query((row, number) -> metadata(row))
                .optional();
    }

    /** The first page of chunks with lines in the range. The first chunk may begin before the range. */
    List<LogChunk> page(UUID workload, LogFilter filter, long from, long to) {
        return select(PAGE, workload, filter)
                .param("from", from)
                .param("to", to)
                .query((row, number) -> {
                    long endLine = row.getLong("end_line");
                    byte[] text = cipher.decrypt(row.getBytes("content"), LogChunk.context(workload, endLine));
                    return new LogChunk(
                            endLine,
                            row.getLong("end_byte"),
                            row.getInt("lines"),
                            row.getString("cluster"),
                            new LogText(row.getString("pod"), row.getString("container"), ByteBuffer.wrap(text)));
                })
                .list();
    }

    /** The number of the line at which the last {@code count} lines begin. Empty if there are fewer lines. */
    Optional<Long> tail(UUID workload, LogFilter filter, long count, long to) {
        return count == 0
                ? Optional.of(to)
                : select(TAIL, workload, filter)
                        .param("count", count)
                        .param("to", to)
                        .query((row, number) -> row.getLong(1))
                        .optional();
    }

    /** Up to two containers that have stored lines, each as {@code pod/container}. */
    List<String> sources(UUID workload, LogFilter filter) {
        return select(SOURCES, workload, filter)
                .query((row, number) -> row.getString(1))
                .list();
    }

    private JdbcClient.StatementSpec select(String sql, UUID workload, LogFilter filter) {
        return jdbc.sql(sql)
                .param("workload", workload)
                .param("cluster", filter.cluster(), Types.VARCHAR)
                .param("pod", filter.pod(), Types.VARCHAR)
                .param("container", filter.container(), Types.VARCHAR);
    }
}
