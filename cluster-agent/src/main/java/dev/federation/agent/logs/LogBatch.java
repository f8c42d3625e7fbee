package dev.federation.agent.logs;

import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.LogPosition;
import dev.federation.api.wire.LogText;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The lines and positions for the next reply. It fills while the server stores the last reply. When it is full, reading
 * stops.
 */
final class LogBatch {
    /** A soft limit: each open stream may add one more read. */
    static final int FULL_BYTES = 256 << 10;

    private final Map<Source, ByteArrayOutputStream> texts = new LinkedHashMap<>();
    private final Map<Source, LogPosition> positions = new LinkedHashMap<>();
    private final List<Runnable> waiting = new ArrayList<>();
    private final Runnable filled;
    private int bytes;

    private record Source(String podUid, String pod, String container) {}

    LogBatch(Runnable filled) {
        this.filled = filled;
    }

    /** {@code position} is the position after the lines. */
    void add(byte[] lines, LogPosition position) {
        Source source = new Source(position.podUid(), position.pod(), position.container());
        if (lines.length > 0) {
            texts.computeIfAbsent(source, unused -> new ByteArrayOutputStream()).writeBytes(lines);
            bytes += lines.length;
        }
        positions.put(source, position);
        filled.run();
    }

    void add(LogPosition position) {
        add(new byte[0], position);
    }

    /** Adds a line from the agent itself, about the attempt's whole log. */
    void addNotice(String text) {
        texts.computeIfAbsent(new Source("", "", ""), unused -> new ByteArrayOutputStream())
                .writeBytes(LogText.remark(text));
        filled.run();
    }

    void whenThereIsRoom(Runnable read) {
        if (bytes < FULL_BYTES) {
            read.run();
        } else {
            waiting.add(read);
        }
    }

    boolean isEmpty() {
        return positions.isEmpty() && texts.isEmpty();
    }

    AgentReply.Logs take(AgentReply.Logs.Progress progress) {
        List<LogText> all = new ArrayList<>();
        texts.forEach((source, lines) ->
                all.add(new LogText(source.pod(), source.container(), ByteBuffer.wrap(lines.toByteArray()))));
        AgentReply.Logs reply = new AgentReply.Logs(all, List.copyOf(positions.values()), progress);
        texts.clear();
        positions.clear();
        bytes = 0;
        List<Runnable> reads = List.copyOf(waiting);
        waiting.clear();
        reads.forEach(Runnable::run);
        return reply;
    }
}
