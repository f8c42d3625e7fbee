package dev.federation.server.feature.podlogs;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** How lines are sent: as they are, or as server-sent events. */
final class Format {
    static final byte[] KEEP_ALIVE = ascii(": keep-alive\n\n");
    static final byte[] END = ascii("event: end\ndata: \n\n");

    /** A prefix can be far longer than its line, so a chunk is never written out whole. */
    private static final int BUFFER_BYTES = 16 << 10;

    private static final byte[] DATA = ascii("\ndata: ");

    private final @Nullable String idPrefix;

    private Format(@Nullable String idPrefix) {
        this.idPrefix = idPrefix;
    }

    static Format plain() {
        return new Format(null);
    }

    static Format events(UUID workload) {
        return new Format("id: " + Cursor.prefix(workload));
    }

    /** Each buffer has whole lines. */
    Flux<byte[]> write(Passage passage) {
        if (idPrefix != null && passage.chunk().endLine() == passage.chunk().firstLine()) {
            return Flux.just(ascii(idPrefix + passage.from() + "\n\n"));
        }
        return Flux.<byte[], Pen>generate(() -> new Pen(passage), (pen, sink) -> {
            byte[] buffer = pen.next();
            if (buffer.length == 0) {
                sink.complete();
            } else {
                sink.next(buffer);
            }
            return pen;
        });
    }

    private static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }

    private final class Pen {
        private final byte[] text;
        private final byte[] prefix;
        private final long from;
        private long line;
        private int at;

        Pen(Passage passage) {
            text = passage.chunk().text().bytes();
            prefix = passage.prefix().getBytes(StandardCharsets.UTF_8);
            from = passage.from();
            line = passage.chunk().firstLine();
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

        /** A carriage return would end the field, and let the container write the next. It starts a new data line. */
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
