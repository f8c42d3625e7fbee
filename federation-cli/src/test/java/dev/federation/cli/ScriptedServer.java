package dev.federation.cli;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * An HTTP server on loopback that gives the queued replies in order, and notes what it was asked. A request for which
 * none is queued waits for one.
 */
public final class ScriptedServer implements AutoCloseable {
    /** As a status, it closes the connection without a reply. */
    public static final int HANG_UP = -1;

    private static final String EVENTS = "text/event-stream";

    public final List<String> requests = new CopyOnWriteArrayList<>();
    public final List<String> tokens = new CopyOnWriteArrayList<>();
    public final List<String> idempotencyKeys = new CopyOnWriteArrayList<>();

    private final Map<String, BlockingQueue<Reply>> replies = new ConcurrentHashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;

    private record Reply(int status, String type, String body) {}

    ScriptedServer() throws IOException {
        this(0);
    }

    public ScriptedServer(int port) throws IOException {
        server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 0);
        server.createContext("/", this::answer);
        server.setExecutor(threads);
        server.start();
    }

    public int port() {
        return server.getAddress().getPort();
    }

    Map<String, String> environment() {
        return Map.of("FEDERATION_URL", "http://127.0.0.1:" + port() + "/", "FEDERATION_TOKEN", "key\n");
    }

    /** Queues an ordinary reply. Streams and cancellations have their own queues, because they run concurrently. */
    public ScriptedServer reply(int status, String body) {
        queue("").add(new Reply(status, "application/json", body));
        return this;
    }

    /** Each character is sent as one byte. */
    public ScriptedServer stream(int status, String events) {
        queue(EVENTS).add(new Reply(status, status == 200 ? EVENTS : "application/json", events));
        return this;
    }

    /** For logs that are not followed. */
    public ScriptedServer logsSoFar(String events) {
        queue("so far").add(new Reply(200, EVENTS, events));
        return this;
    }

    public ScriptedServer cancellation(int status, String body) {
        queue("cancel").add(new Reply(status, "application/json", body));
        return this;
    }

    public List<String> requests(String part) {
        return requests.stream().filter(request -> request.contains(part)).toList();
    }

    @Override
    public void close() {
        threads.shutdownNow();
        server.stop(0);
    }

    private BlockingQueue<Reply> queue(String name) {
        return replies.computeIfAbsent(name, absent -> new LinkedBlockingQueue<>());
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            var headers = exchange.getRequestHeaders();
            String body = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
            String resumed = headers.containsKey("Last-Event-ID") ? "after " + headers.getFirst("Last-Event-ID") : "";
            tokens.add(String.valueOf(headers.getFirst("Authorization")));
            idempotencyKeys.addAll(headers.getOrDefault("Idempotency-Key", List.of()));
            requests.add((exchange.getRequestMethod() + " " + exchange.getRequestURI() + " " + body + resumed).strip());
            String queue = exchange.getRequestURI().getPath().endsWith("/cancel") ? "cancel" : "";
            if (EVENTS.equals(headers.getFirst("Accept"))) {
                queue = exchange.getRequestURI().getQuery() == null ? "so far" : EVENTS;
            }
            Reply reply = String.valueOf(headers.getFirst("Authorization")).matches("Bearer key(-\\d)?")
                    ? queue(queue).take()
                    : new Reply(401, "text/plain", "");
            if (reply.status() != HANG_UP) {
                exchange.getResponseHeaders().set("Content-Type", reply.type());
                exchange.sendResponseHeaders(reply.status(), 0);
                exchange.getResponseBody().write(reply.body().getBytes(StandardCharsets.ISO_8859_1));
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }
}
