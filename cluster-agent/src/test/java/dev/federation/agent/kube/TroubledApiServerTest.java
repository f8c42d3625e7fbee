package dev.federation.agent.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.federation.api.json.Json;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.node.ObjectNode;

/** Faults that a real API server cannot be made to show on cue. */
@Timeout(60)
class TroubledApiServerTest implements KubeApi.Watcher {
    private static final ListQuery NODES = ListQuery.all(new ResourceType("v1", "Node", "nodes"));
    private static final String ADDED = "{\"type\": \"ADDED\", \"object\": {\"metadata\": {\"name\": \"n\"}}}\n";

    /** How the next watches and writes are answered. Once it is empty, a watch stays open and silent. */
    private final Queue<Answer> script = new ConcurrentLinkedQueue<>();

    private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    private final List<AutoCloseable> opened = new ArrayList<>();
    private volatile String token = "first";
    private HttpServer server;

    @TempDir
    Path folder;

    private record Answer(int status, String retryAfter, String body) {}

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

    @Test
    void anExpiredWatchListsAgainAndIsNoProblem() throws Exception {
        script.add(new Answer(200, "", "{\"type\": \"ERROR\", \"object\": {\"code\": 410}}\n"));
        script.add(new Answer(410, "", "{}"));
        script.add(new Answer(200, "", ADDED));

        opened.add(0, member().watch(NODES, this));

        expect("listed", "listed", "listed", "changed");
    }

    @Test
    void aThrottledWatchGoesOnWhereItWasAndIsNoProblem() throws Exception {
        script.add(new Answer(429, "1", "{}"));
        script.add(new Answer(200, "", ADDED));

        opened.add(0, member().watch(NODES, this));

        expect("listed", "changed");
    }

    @Test
    void afterARetryAfterThatCallIsNotMadeAgainAndOthersAre() throws Exception {
        script.add(new Answer(429, "60", "{}"));
        script.add(new Answer(201, "", "{}"));
        KubeApi kubeApi = member();

        for (int call = 0; call < 3; call++) {
            assertThatThrownBy(() -> kubeApi.create(ResourceType.POD, "ci", Json.MAPPER.createObjectNode()))
                    .isInstanceOfSatisfying(
                            KubeApiException.class,
                            e -> assertThat(e.isTransient()).isTrue());
        }

        assertThat(script).hasSize(1);
        assertThat(kubeApi.clusterUid()).isEqualTo("uid");
        kubeApi.create(ResourceType.NAMESPACE, "", Json.MAPPER.createObjectNode());
        assertThat(script).isEmpty();
    }

    @Test
    void aWatchCacheThatIsNotReadyHoldsUpNoOtherCallAndIsNoProblem() throws Exception {
        script.add(new Answer(429, "30", "{}"));
        KubeApi kubeApi = member();
        opened.add(0, kubeApi.watch(ListQuery.all(ResourceType.POD), this));
        expect("listed");
        while (Thread.getAllStackTraces().values().stream()
                .flatMap(Arrays::stream)
                .noneMatch(frame -> frame.getClassName().equals(ApiServerHttp.class.getName())
                        && frame.getMethodName().equals("pause"))) {
            assertThat(heard.poll(20, TimeUnit.MILLISECONDS))
                    .as("until the watch waits")
                    .isNull();
        }

        script.add(new Answer(201, "", "{}"));
        kubeApi.create(ResourceType.POD, "ci", Json.MAPPER.createObjectNode());
        assertThat(kubeApi.list(ListQuery.all(ResourceType.POD))).isEmpty();
        assertThat(kubeApi.clusterUid()).isEqualTo("uid");
        script.add(new Answer(200, "", ADDED));
        opened.add(0, kubeApi.watch(NODES, this));

        expect("listed", "changed");
    }

    /** Only the watch hangs: the API server still answers all other calls. */
    @Test
    void aWatchThatFallsSilentIsAProblemUntilItHasListedAgain() throws Exception {
        Config config = Config.empty();
        config.setMasterUrl(url());
        config.setOauthToken(token);
        ApiServerHttp api = new ApiServerHttp(new ReloadingClient(() -> config, List.of()));
        ListThenWatch watch = new ListThenWatch(api, NODES, this, Duration.ofSeconds(1));
        opened.addAll(List.of(watch, api));

        watch.start();

        expect("listed", "broken", "listed");
    }

    @Test
    void aRotatedKubeconfigIsReloadedAndTheWatchesGoOn() throws Exception {
        KubeApi kubeApi = member();
        opened.add(0, kubeApi.watch(NODES, this));
        expect("listed");

        Files.writeString(folder.resolve("kubeconfig"), "half: [written");
        assertThat(kubeApi.clusterUid()).isEqualTo("uid");
        Files.writeString(
                writeKubeconfig(),
                Files.readString(folder.resolve("kubeconfig")).replace(url(), url() + "/other"));
        assertThat(kubeApi.clusterUid()).isEqualTo("uid");
        token = "second";
        script.add(new Answer(200, "", ADDED));
        writeKubeconfig();

        assertThat(kubeApi.clusterUid()).isEqualTo("uid");
        String next = heard.take();
        while (!next.equals("changed")) {
            next = heard.take();
        }
    }

    @Test
    void aRotatedServiceAccountTokenIsReloaded() throws Exception {
        Path file = Files.writeString(folder.resolve("token"), token);
        Map<String, String> pod = Map.of(
                Config.KUBERNETES_MASTER_SYSTEM_PROPERTY, url(),
                Config.KUBERNETES_AUTH_TRYKUBECONFIG_SYSTEM_PROPERTY, "false",
                Config.KUBERNETES_AUTH_SERVICEACCOUNT_TOKEN_FILE_SYSTEM_PROPERTY, file.toString());
        pod.forEach(System::setProperty);
        opened.add(() -> pod.keySet().forEach(System::clearProperty));
        Fabric8KubeApi kubeApi = Fabric8KubeApi.inCluster();
        opened.add(kubeApi);
        assertThat(kubeApi.clusterUid()).isEqualTo("uid");

        token = "second";
        Files.writeString(file, token);
        script.add(new Answer(200, "", ADDED));

        assertThat(kubeApi.clusterUid()).isEqualTo("uid");
        opened.add(0, kubeApi.watch(NODES, this));
        expect("listed", "changed");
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

    private KubeApi member() throws IOException {
        Fabric8KubeApi kubeApi = Fabric8KubeApi.fromKubeconfig(List.of(writeKubeconfig()), null);
        opened.add(kubeApi);
        return kubeApi;
    }

    private Path writeKubeconfig() throws IOException {
        return Files.writeString(folder.resolve("kubeconfig"), """
                apiVersion: v1
                kind: Config
                current-context: c
                contexts: [{name: c, context: {cluster: c, user: u}}]
                clusters: [{name: c, cluster: {server: "%s"}}]
                users: [{name: u, user: {token: %s}}]
                """.formatted(url(), token));
    }

    private String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private void expect(String... calls) throws InterruptedException {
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
