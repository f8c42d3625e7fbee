package dev.federation.server.feature.podlogs;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Writes log lines as plain text, or as server-sent events. */
final class LogFormatter {
    static final byte[] KEEP_ALIVE = ascii(": keep-alive\n\n");
    static final byte[] END = ascii("event: end\ndata: \n\n");

    /** A prefix can be far longer than its line, so a chunk is never written out whole. */
    private static final int BUFFER_BYTES = 16 << 10;

    private static final byte[] DATA = ascii("\ndata: ");

    private final @Nullable String idPrefix;

    private LogFormatter(@Nullable String idPrefix) {
        this.idPrefix = idPrefix;
    }

    static LogFormatter plain() {
        return new LogFormatter(null);
    }

    static LogFormatter events(UUID workload) {
        return new LogFormatter("id: " + LogEventId.prefix(workload));
    }

    /** Each buffer has whole lines. */
    Flux<byte[]> write(OutgoingLines outgoing) {
        if (idPrefix != null && outgoing.chunk().endLine() == outgoing.chunk().firstLine()) {
            return Flux.just(ascii(idPrefix + outgoing.from() + "\n\n"));
        }
        return Flux.<byte[], LineWriter>generate(() -> new LineWriter(outgoing), (writer, sink) -> {
            byte[] buffer = writer.next();
            if (buffer.length == 0) {
                sink.complete();
            } else {
                sink.next(buffer);
            }
            return writer;
        });
    }

    private static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }

    private final class LineWriter {
        private final byte[] text;
        private final byte[] prefix;
        private final long from;
        private long line;
        private int at;

        LineWriter(OutgoingLines outgoing) {
            text = outgoing.chunk().text().bytes();
            prefix = outgoing.prefix().getBytes(StandardCharsets.UTF_8);
            from = outgoing.from();
            line = outgoing.chunk().firstLine();
        }

        byte[] next() {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            while (at < text.length && out.size() < BUFFER_BYTES) {
                int end = find('\n', at, text.length);
                if (line++ >= from) {
                    if (idPrefix == null) {
                        out.writeBytes(prefix);
                        out.write(text, at, end + 1 - at);
                    } else {
                        writeEvent(out, end);
                    }
                }
                at = end + 1;
            }
            return out.toByteArray();
        }

        /**
         * Starts a new {@code data} line at each carriage return. A bare one would end the field, and let the
         * container's output forge the next field.
         */
        private void writeEvent(ByteArrayOutputStream out, int newline) {
            int end = newline > at && text[newline - 1] == '\r' ? newline - 1 : newline;
            out.writeBytes(ascii(idPrefix + line));
            int start = at;
            do {
                int stop = find('\r', start, end);
                out.writeBytes(DATA);
                if (start == at) {
                    out.writeBytes(prefix);
                }
                out.write(text, start, stop - start);
                start = stop + 1;
            } while (start <= end);
            out.write('\n');
            out.write('\n');
        }

        private int find(char wanted, int start, int end) {
            int index = start;
            while (index < end && text[index] != wanted) {
                index++;
            }
            return index;
        }
    }
}
