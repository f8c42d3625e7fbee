package dev.federation.lab.e2e.differential;

import static dev.federation.lab.e2e.differential.Documents.named;
import static dev.federation.lab.e2e.differential.Documents.object;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;

/** The API server, spoken to in plain JSON. A call that it refuses fails the test, unless it says otherwise. */
record KubeApi(KubernetesClient client) {
    private static final String JSON = "application/json";
    private static final String MERGE_PATCH = "application/merge-patch+json";

    static String podsIn(String namespace) {
        return "/api/v1/namespaces/" + namespace + "/pods";
    }

    static String podsBeside(JsonNode pod) {
        return podsIn(pod.at("/metadata/namespace").asString());
    }

    JsonNode get(String path) {
        return Json.MAPPER.readTree(expect(send("GET", path, JSON, null)));
    }

    void create(String collection, JsonNode object) {
        expect(send("POST", collection, JSON, object));
    }

    void createNamespace(String name) {
        create("/api/v1/namespaces", named(name));
        create(
                "/api/v1/namespaces/" + name + "/serviceaccounts",
                named("default", "automountServiceAccountToken", false));
    }

    /** Creates the pod, or only tries to, and says why if it is invalid or forbidden. */
    Optional<String> refusal(JsonNode pod, boolean dryRun) {
        HttpResponse<String> reply = send("POST", podsBeside(pod) + (dryRun ? "?dryRun=All" : ""), JSON, pod);
        if (reply.code() == 403 || reply.code() == 422) {
            return Optional.of(
                    Json.MAPPER.readTree(reply.body()).path("message").asString());
        }
        expect(reply);
        return Optional.empty();
    }

    void update(String path, JsonNode object) {
        expect(send("PUT", path, JSON, object));
    }

    void patch(String path, JsonNode patch) {
        expect(send("PATCH", path, MERGE_PATCH, patch));
    }

    /** Removes the object if it exists, and creates its successor, status included, unless that is null. */
    void replace(String collection, String name, JsonNode successor) {
        delete(collection, name);
        if (successor != null) {
            create(collection, successor);
            if (successor.has("status")) {
                patch(collection + "/" + name + "/status", object("status", successor.get("status")));
            }
        }
    }

    /** Leaves the object terminating until it is deleted. */
    void terminate(String path) {
        patch(path, object("metadata", object("finalizers", List.of("example.com/wait"))));
        expect(send("DELETE", path, JSON, null));
    }

    /** At once, whatever finalizers it has. It need not exist. */
    void delete(String collection, String name) {
        String path = collection + "/" + name;
        HttpResponse<String> reply = send("DELETE", path, JSON, object("gracePeriodSeconds", 0));
        if (reply.code() != 404
                && Json.MAPPER.readTree(expect(reply)).path("metadata").has("finalizers")) {
            patch(path, object("metadata", object("finalizers", List.of())));
        }
    }

    void deleteAll(String collection) {
        expect(send("DELETE", collection, JSON, null));
    }

    private HttpResponse<String> send(String method, String path, String type, JsonNode body) {
        HttpRequest request = client.getHttpClient()
                .newHttpRequestBuilder()
                .uri(URI.create(client.getMasterUrl().toString()).resolve(path))
                .method(method, type, body == null ? null : body.toString())
                .timeout(2, TimeUnit.MINUTES)
                .build();
        return client.getHttpClient().sendAsync(request, String.class).join();
    }

    private static String expect(HttpResponse<String> reply) {
        assertThat(reply.code())
                .as(
                        "the status of %s %s: %s",
                        reply.request().method(), reply.request().uri(), reply.body())
                .isBetween(200, 299);
        return reply.body();
    }
}
