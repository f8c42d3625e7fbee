package dev.federation.lab.e2e.agent;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.federation.api.json.Json;
import dev.federation.lab.e2e.tls.Authority;
import dev.federation.lab.kube.KubeControlPlane;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import tools.jackson.databind.JsonNode;

/** Gives the Deployments of one namespace another image on every write, and takes their arguments away. */
final class MutatingWebhook implements AutoCloseable {
    static final String MIRROR = "mirror/";

    private final AtomicInteger writes = new AtomicInteger();
    private final HttpsServer server;
    private final Resource<?> registration;

    MutatingWebhook(KubeControlPlane plane, String namespace, Path directory)
            throws IOException, GeneralSecurityException {
        Authority authority = Authority.create(directory.resolve("webhook"));
        server = HttpsServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(authority.identity()));
        server.createContext("/", this::review);
        server.start();
        registration = plane.client().resource("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: MutatingWebhookConfiguration
                metadata: {name: %s}
                webhooks:
                - name: mirror.example.com
                  admissionReviewVersions: [v1]
                  sideEffects: None
                  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}
                  rules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations:
                    [CREATE, UPDATE]}]
                  clientConfig: {url: 'https://127.0.0.1:%d/', caBundle: %s}
                """.formatted(
                        namespace,
                        namespace,
                        server.getAddress().getPort(),
                        Base64.getEncoder().encodeToString(Files.readAllBytes(authority.caFile()))));
        registration.create();
    }

    @Override
    public void close() {
        registration.delete();
        server.stop(0);
    }

    private void review(HttpExchange exchange) throws IOException {
        JsonNode request = Json.MAPPER.readTree(exchange.getRequestBody()).path("request");
        String container = "/spec/template/spec/containers/0";
        List<Map<String, Object>> patch = List.of(
                Map.of("op", "add", "path", container + "/image", "value", MIRROR + writes.incrementAndGet()),
                Map.of("op", "add", "path", container + "/args", "value", List.of()));
        byte[] reply = Json.MAPPER.writeValueAsBytes(Map.of(
                "apiVersion", "admission.k8s.io/v1",
                "kind", "AdmissionReview",
                "response",
                        Map.of(
                                "uid",
                                request.path("uid"),
                                "allowed",
                                true,
                                "patchType",
                                "JSONPatch",
                                "patch",
                                Json.MAPPER.writeValueAsBytes(patch))));
        exchange.getResponseHeaders().add("Content-Type", "application/json");
        exchange.sendResponseHeaders(200, reply.length);
        exchange.getResponseBody().write(reply);
        exchange.close();
    }
}
