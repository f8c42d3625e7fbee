package dev.federation.cli;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;

/** An HTTP server on loopback that gives the queued replies in order, and notes what it was asked. */
final class ScriptedServer implements AutoCloseable {
    final List<String> requests = new CopyOnWriteArrayList<>();

    private final BlockingQueue<Map.Entry<Integer, String>> replies = new LinkedBlockingQueue<>();
    private final HttpServer server;

    ScriptedServer() throws IOException {
        server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", this::answer);
        server.start();
    }

    Map<String, String> environment() {
        return Map.of(
                "FEDERATION_URL",
                "http://127.0.0.1:" + server.getAddress().getPort() + "/",
                "FEDERATION_TOKEN",
                "key\n");
    }

    ScriptedServer reply(int status, String body) {
        replies.add(Map.entry(status, body));
        return this;
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            String body = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
            requests.add((exchange.getRequestMethod() + " " + exchange.getRequestURI() + " " + body).strip());
            Map.Entry<Integer, String> reply =
                    "Bearer key".equals(exchange.getRequestHeaders().getFirst("Authorization"))
                            ? replies.remove()
                            : Map.entry(401, "");
            exchange.sendResponseHeaders(reply.getKey(), 0);
            exchange.getResponseBody().write(reply.getValue().getBytes(StandardCharsets.UTF_8));
        }
    }
}
