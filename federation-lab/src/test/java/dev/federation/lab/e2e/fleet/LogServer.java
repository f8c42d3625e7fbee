package dev.federation.lab.e2e.fleet;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.process.Command;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** The part of a kubelet that serves logs, on loopback. Every container's log is one line. */
final class LogServer implements AutoCloseable {
    private static final String PASSWORD = "throwaway";

    final AtomicInteger refused = new AtomicInteger();
    final AtomicInteger served = new AtomicInteger();
    volatile boolean ready = true;

    private final Instant writtenAt = Instant.now();
    private final HttpsServer server;

    LogServer(Path directory) throws IOException, GeneralSecurityException {
        Path file = directory.resolve("kubelet.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        Command.run(
                0,
                Map.of(),
                List.of(
                        keytool,
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=kubelet",
                        "-keystore",
                        file.toString(),
                        "-storepass",
                        PASSWORD));
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        server.createContext("/containerLogs/", this::answer);
        server.start();
    }

    void serve(KubeControlPlane plane, String node) {
        plane.client()
                .nodes()
                .withName(node)
                .subresource("status")
                .patch(PatchContext.of(PatchType.JSON_MERGE), """
                {"status": {"addresses": [{"type": "InternalIP", "address": "%s"}],
                 "daemonEndpoints": {"kubeletEndpoint": {"Port": %d}}}}""".formatted(
                                server.getAddress().getAddress().getHostAddress(),
                                server.getAddress().getPort()));
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            boolean serving = ready;
            byte[] body =
                    (serving ? writtenAt + " the result\n" : "no certificate yet").getBytes(StandardCharsets.UTF_8);
            exchange.sendResponseHeaders(serving ? 200 : 500, body.length);
            exchange.getResponseBody().write(body);
            (serving ? served : refused).incrementAndGet();
        }
    }
}
