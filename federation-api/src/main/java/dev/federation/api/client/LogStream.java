package dev.federation.api.client;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** A workload's logs, read one line at a time. Not thread-safe. */
public final class LogStream implements AutoCloseable {
    private final EventStream events;

    LogStream(EventStream events) {
        this.events = events;
    }

    /** Writes each line as it comes, in whatever encoding it has, and returns when the logs are complete. */
    public void transferTo(OutputStream out) throws IOException {
        for (EventStream.Event event = events.next(); !event.type().equals("end"); event = events.next()) {
            if (event.type().equals(EventStream.DEFAULT_TYPE)) {
                // An event cannot hold a carriage return, so the server starts a new data line at each.
                out.write((event.bytes().replace('\n', '\r') + "\n").getBytes(StandardCharsets.ISO_8859_1));
                out.flush();
            }
        }
    }

    /** The position from which another stream can continue; null before the first line. */
    public @Nullable String position() {
        return events.lastId();
    }

    @Override
    public void close() {
        events.close();
    }
}
