package dev.federation.agent.kube;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.node.ObjectNode;

/** Gives each test an API server on loopback that answers from a script, and records what a watch hears. */
@Timeout(60)
abstract class ScriptedApiServer implements KubeApi.Watcher {
    static final ListQuery NODES = ListQuery.all(new ResourceType("v1", "Node", "nodes"));
    static final String ADDED = "{\"type\": \"ADDED\", \"object\": {\"metadata\": {\"name\": \"n\"}}}\n";

    /** How the next watches and writes are answered. Once it is empty, a watch stays open and silent. */
    final Queue<Answer> script = new ConcurrentLinkedQueue<>();

    final BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    final List<AutoCloseable> opened = new ArrayList<>();
    volatile String token = "first";
    private HttpServer server;

    @TempDir
    Path folder;

    record Answer(int status, String retryAfter, String body) {}

    @BeforeEach
    void listen() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::serve);
        server.start();
    }

    @AfterEach
    void stop() throws Exception {
        for (AutoCloseable each : opened) {
            each.close();
        }
        server.stop(0);
    }

    private void serve(HttpExchange exchange) throws IOException {
        String uri = exchange.getRequestURI().toString();
        Answer answer;
        if (!("Bearer " + token).equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            answer = new Answer(401, "", "{}");
        } else if (uri.startsWith("/other")) {
            answer = new Answer(404, "", "{}");
        } else if (uri.contains("watch=true") || exchange.getRequestMethod().equals("POST")) {
            answer = script.poll();
        } else {
            answer = new Answer(200, "", "{\"metadata\": {\"uid\": \"uid\", \"resourceVersion\": \"1\"}}");
        }
        if (answer == null) {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().flush();
            return;
        }
        exchange.getResponseHeaders().add("Retry-After", answer.retryAfter());
        exchange.sendResponseHeaders(answer.status(), 0);
        exchange.getResponseBody().write(answer.body().getBytes(StandardCharsets.UTF_8));
        exchange.close();
    }

    KubeApi member() throws IOException {
        Fabric8KubeApi kubeApi = Fabric8KubeApi.fromKubeconfig(List.of(writeKubeconfig()), null);
        opened.add(kubeApi);
        return kubeApi;
    }

    Path writeKubeconfig() throws IOException {
        return Files.writeString(folder.resolve("kubeconfig"), """
                apiVersion: v1
                kind: Config
                current-context: c
                contexts: [{name: c, context: {cluster: c, user: u}}]
                clusters: [{name: c, cluster: {server: "%s"}}]
                users: [{name: u, user: {token: %s}}]
                """.formatted(url(), token));
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    void expect(String... calls) throws InterruptedException {
        for (String call : calls) {
            assertThat(heard.take()).isEqualTo(call);
        }
    }

    @Override
    public void listing() {}

    @Override
    public void listed() {
        heard.add("listed");
    }

    @Override
    public void changed(ObjectNode object) {
        heard.add("changed");
    }

    @Override
    public void deleted(ObjectNode object) {
        heard.add("deleted");
    }

    @Override
    public void broken(String problem) {
        heard.add("broken");
    }
}
