package dev.federation.api.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads server-sent events one at a time. If the connection breaks, it resumes after the last complete event. */
final class EventStream implements AutoCloseable {
    static final String DEFAULT_TYPE = "message";

    /** @param bytes the data with one character for each byte, since a log need not be UTF-8 */
    record Event(String type, String bytes) {
        byte[] data() {
            return bytes.getBytes(ISO_8859_1);
        }
    }

    private final Transport transport;
    private final RequestPath path;
    private final RetryLoop retryLoop;
    private @Nullable StreamedBody body;
    private @Nullable String lastId;
    private String openedWith = "";
    private long openedAtNanos;

    /** Whether this connection has carried an event or a comment. */
    private boolean receivedData;

    EventStream(Transport transport, RequestPath path, Retries retries, @Nullable String lastId) {
        this.transport = transport;
        this.path = path;
        this.retryLoop = new RetryLoop(retries);
        this.lastId = lastId;
    }

    @Nullable
    String lastId() {
        return lastId;
    }

    Event next() {
        return retryLoop.call(() -> {
            while (true) {
                if (body == null) {
                    openedWith = transport.token();
                    body = transport.stream(path, lastId);
                    openedAtNanos = System.nanoTime();
                    receivedData = false;
                }
                try {
                    return read(body);
                } catch (IOException broken) {
                    close();
                    if (receivedData && RetryLoop.mayBeCutByProxy(openedAtNanos)) {
                        continue;
                    }
                    // The server ends a stream when its token expires. If a newer token exists, just reconnect.
                    if (Thread.currentThread().isInterrupted()
                            || transport.token().equals(openedWith)) {
                        throw transport.noReply(broken);
                    }
                }
            }
        });
    }

    private Event read(StreamedBody from) throws IOException {
        String type = DEFAULT_TYPE;
        String id = lastId;
        String data = null;
        while (true) {
            String line = line(from);
            if (line.isEmpty()) {
                retryLoop.reset();
                receivedData = true;
                lastId = id;
                if (data != null || !type.equals(DEFAULT_TYPE)) {
                    return new Event(type, data == null ? "" : data);
                }
            }
            int colon = line.indexOf(':');
            String value = colon < 0 ? "" : line.substring(colon + (line.startsWith(" ", colon + 1) ? 2 : 1));
            switch (colon < 0 ? line : line.substring(0, colon)) {
                case "event" -> type = value;
                case "id" -> id = value;
                case "data" -> data = data == null ? value : data + "\n" + value;
                default -> {}
            }
        }
    }

    /** The server ends its lines with a line feed alone. */
    private static String line(StreamedBody from) throws IOException {
        StringBuilder line = new StringBuilder();
        for (byte next = from.next(); next != '\n'; next = from.next()) {
            line.append((char) Byte.toUnsignedInt(next));
        }
        return line.toString();
    }

    @Override
    public void close() {
        if (body != null) {
            body.close();
            body = null;
        }
    }
}
