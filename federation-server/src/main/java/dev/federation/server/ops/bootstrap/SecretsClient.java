package dev.federation.server.ops.bootstrap;

import dev.federation.api.json.Json;
import dev.federation.api.net.Certificates;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import tools.jackson.databind.JsonNode;

/**
 * Reads and creates Secrets and ConfigMaps in the pod's own namespace. It creates by server-side apply, because RBAC
 * can limit an apply to given names, but cannot limit a POST.
 */
final class SecretsClient {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    private final String base;
    private final String token;
    private final HttpClient http;

    /** @param account the folder with the service account's {@code token}, {@code ca.crt} and {@code namespace} */
    SecretsClient(String host, String port, Path account) throws IOException {
        base = "https://%s:%s/api/v1/namespaces/%s/"
                .formatted(
                        host.contains(":") ? "[" + host + "]" : host,
                        port,
                        Files.readString(account.resolve("namespace")).strip());
        token = Files.readString(account.resolve("token")).strip();
        http = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .connectTimeout(TIMEOUT)
                .sslContext(Certificates.trustingOnly(account.resolve("ca.crt"), "the cluster's CA file"))
                .build();
    }

    /** Empty only if the API server says that there is none. */
    Optional<JsonNode> secret(String name) throws IOException {
        HttpResponse<String> reply = send(request("secrets/" + name));
        return reply.statusCode() == 404 ? Optional.empty() : Optional.of(body(reply));
    }

    /**
     * Returns the stored Secret, which is another pod's if that pod created it first. Each call uses a field manager of
     * its own, so the API server refuses to replace an existing value.
     */
    JsonNode createSecret(String name, JsonNode secret) throws IOException {
        HttpResponse<String> reply = apply("secrets/" + name + "?fieldManager=federation-" + UUID.randomUUID(), secret);
        Optional<JsonNode> other = isSuccess(reply) ? Optional.empty() : secret(name);
        return other.isPresent() ? other.get() : body(reply);
    }

    void applyConfigMap(String name, JsonNode configMap) throws IOException {
        body(apply("configmaps/" + name + "?fieldManager=federation&force=true", configMap));
    }

    private HttpResponse<String> apply(String path, JsonNode object) throws IOException {
        return send(request(path)
                .header("Content-Type", "application/apply-patch+yaml")
                .method("PATCH", HttpRequest.BodyPublishers.ofString(object.toString())));
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(base + path))
                .timeout(TIMEOUT)
                .header("Authorization", "Bearer " + token);
    }

    private HttpResponse<String> send(HttpRequest.Builder request) throws IOException {
        try {
            return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
        } catch (IOException failure) {
            throw new IOException("cannot reach the Kubernetes API at " + base + ": " + failure, failure);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted", interrupted);
        }
    }

    /** The reply is not quoted, since a webhook's refusal may repeat the Secret. */
    private static JsonNode body(HttpResponse<String> reply) throws IOException {
        if (isSuccess(reply)) {
            return Json.MAPPER.readTree(reply.body());
        }
        String call = reply.request().method() + " " + reply.uri().getPath();
        throw new IOException("the Kubernetes API answered " + reply.statusCode() + " to " + call
                + (reply.statusCode() == 403 ? "; the pod's service account needs get, create and patch on it" : ""));
    }

    private static boolean isSuccess(HttpResponse<String> reply) {
        return reply.statusCode() / 100 == 2;
    }
}
