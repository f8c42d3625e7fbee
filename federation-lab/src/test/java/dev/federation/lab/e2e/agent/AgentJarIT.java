package dev.federation.lab.e2e.agent;

import static dev.federation.lab.e2e.agent.AgentScenario.SOON;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.SharedPlanes;
import dev.federation.lab.process.Ports;
import dev.federation.lab.process.Program;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.KeyManagerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedPlanes.class)
class AgentJarIT {
    private static final Path JDK = Path.of(System.getProperty("java.home"), "bin");
    private static final Path JAR = Path.of("../cluster-agent/target/cluster-agent.jar");
    /** No DNS has this name, so the agent must leave the lookup to the proxy. */
    private static final String BEHIND_THE_PROXY = "federation.invalid";

    private static final String PASSWORD = "changeit";

    private final int port = Ports.free();

    @TempDir
    Path directory;

    private Program agent;

    @AfterEach
    void stopAgent() {
        agent.kill();
    }

    @Test
    void itDialsOverTlsThroughAProxyAndIsReadyOnceItsCaAndTokenAreRotated() throws Exception {
        Path token = Files.writeString(directory.resolve("token"), "revoked\n");
        selfSignedKey("old");
        try (ScriptedServer server = new ScriptedServer(
                        SslContextBuilder.forServer(selfSignedKey("new")).build());
                ServerSocket proxy = new ServerSocket(0, 10, InetAddress.getLoopbackAddress())) {
            AtomicInteger tunnels = new AtomicInteger();
            inBackground(() -> serveTunnels(proxy, server.url().getPort(), tunnels));
            start(Map.of(
                    "FEDERATION_URL",
                    "https://" + BEHIND_THE_PROXY + ":" + server.url().getPort(),
                    "FEDERATION_TOKEN_FILE",
                    token.toString(),
                    "FEDERATION_CA_FILE",
                    directory.resolve("old.pem").toString(),
                    "HTTPS_PROXY",
                    "http://127.0.0.1:" + proxy.getLocalPort()));

            agent.awaitReady(() -> tunnels.get() >= 2);
            assertThat(server.refusals).hasValue(0);
            Files.move(directory.resolve("new.pem"), directory.resolve("old.pem"), StandardCopyOption.ATOMIC_MOVE);

            agent.awaitReady(() -> server.refusals.get() >= 3);
            assertThat(actuator("health/readiness").statusCode()).isEqualTo(503);
            assertThat(actuator("health/liveness").statusCode()).isEqualTo(200);
            assertThat(log())
                    .satisfiesExactly(
                            line -> assertThat(line).contains("FEDERATION_CA_FILE"),
                            line -> assertThat(line).contains("refused the token"));

            Files.move(
                    Files.writeString(directory.resolve("next"), ScriptedServer.TOKEN),
                    token,
                    StandardCopyOption.ATOMIC_MOVE);

            SOON.until(() -> actuator("health/readiness").statusCode() == 200);
            assertThat(actuator("prometheus").body())
                    .contains("federation_agent_connected 1", "federation_agent_put_back_total 0");
            assertThat(tunnels).hasValueGreaterThan(3);
        }
    }

    @Test
    void aWrongSettingStopsTheStartWithOneLine() throws IOException {
        start(Map.of(
                "FEDERATION_URL", "http://127.0.0.1:1", "FEDERATION_TOKEN", "t", "FEDERATION_POD_SECURITY", "lax"));

        SOON.until(() -> !agent.isRunning());

        assertThat(log())
                .containsExactly("The agent cannot start: federation.pod-security: "
                        + "\"lax\" is not privileged, baseline or restricted");
    }

    private void start(Map<String, String> settings) {
        List<String> command = List.of(
                JDK.resolve("java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-jar",
                JAR.toString(),
                "--server.address=127.0.0.1",
                "--server.port=" + port);
        agent = new Program("agent", command, directory.resolve("agent.log"), Program.Orphaned.KILL);
        agent.environment().keySet().retainAll(Set.of("PATH"));
        agent.environment().put("KUBECONFIG", SharedPlanes.east().kubeconfig().toString());
        agent.environment().putAll(settings);
        agent.start();
    }

    /** The agent's log, without the warnings that newer JVMs print about libraries. */
    private List<String> log() throws IOException {
        return Files.readAllLines(directory.resolve("agent.log")).stream()
                .filter(line -> !line.isBlank() && !line.startsWith("WARNING: "))
                .toList();
    }

    private HttpResponse<String> actuator(String path) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/actuator/" + path))
                .build();
        return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    }

    /** Also writes its certificate to {@code ca.pem}. */
    private KeyManagerFactory selfSignedKey(String name) throws Exception {
        Path file = directory.resolve(name + ".p12");
        Process keytool = new ProcessBuilder(
                        JDK.resolve("keytool").toString(),
                        "-genkeypair",
                        "-alias",
                        "server",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=test",
                        "-ext",
                        "san=dns:" + BEHIND_THE_PROXY,
                        "-keystore",
                        file.toString(),
                        "-storepass",
                        PASSWORD)
                .start();
        assertThat(keytool.waitFor()).isZero();
        KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        String certificate = Base64.getMimeEncoder()
                .encodeToString(store.getCertificate("server").getEncoded());
        Files.writeString(
                directory.resolve(name + ".pem"),
                "-----BEGIN CERTIFICATE-----\n" + certificate + "\n-----END CERTIFICATE-----\n");
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, PASSWORD.toCharArray());
        return keys;
    }

    /** Answers every CONNECT with a tunnel to the one server, until the proxy is closed. */
    private static Void serveTunnels(ServerSocket proxy, int serverPort, AtomicInteger tunnels) throws IOException {
        while (true) {
            Socket client = proxy.accept();
            InputStream in = client.getInputStream();
            StringBuilder request = new StringBuilder();
            for (int next; request.indexOf("\r\n\r\n") < 0 && (next = in.read()) >= 0; ) {
                request.append((char) next);
            }
            if (request.toString().startsWith("CONNECT " + BEHIND_THE_PROXY + ":" + serverPort)) {
                tunnels.incrementAndGet();
            }
            Socket upstream = new Socket(InetAddress.getLoopbackAddress(), serverPort);
            client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
            inBackground(() -> pipe(client, upstream));
            inBackground(() -> pipe(upstream, client));
        }
    }

    private static long pipe(Socket from, Socket to) throws IOException {
        try (to) {
            return from.getInputStream().transferTo(to.getOutputStream());
        }
    }

    private static void inBackground(Callable<?> task) {
        new Thread(new FutureTask<>(task)).start();
    }
}
