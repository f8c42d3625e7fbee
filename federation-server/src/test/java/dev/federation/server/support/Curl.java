package dev.federation.server.support;

import dev.federation.api.json.Json;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Calls the API as curl would: any Accept, and a form content type on every body. */
public final class Curl {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final Supplier<String> url;
    private final String token;
    private final Map<String, String> headers;

    public record Reply(int status, JsonNode body) {
        public String text(String pointer) {
            return body.at(pointer).asString();
        }

        public List<String> each(String field) {
            return body.get("items")
                    .valueStream()
                    .map(item -> item.get(field).asString())
                    .toList();
        }
    }

    public Curl(RunningServer server) {
        this(server, server.adminToken());
    }

    public Curl(RunningServer server, String token) {
        this(server::url, token);
    }

    public Curl(Supplier<String> url, String token) {
        this(url, token, Map.of());
    }

    private Curl(Supplier<String> url, String token, Map<String, String> headers) {
        this.url = url;
        this.token = token;
        this.headers = headers;
    }

    /** The same caller, sending this header too. */
    public Curl with(String header, String value) {
        return new Curl(url, token, Map.of(header, value));
    }

    public Reply get(String path) {
        return later("GET", path, "").join();
    }

    public Reply put(String path, String body) {
        return later("PUT", path, body).join();
    }

    public Reply post(String path, String body) {
        return later("POST", path, body).join();
    }

    public Reply delete(String path) {
        return later("DELETE", path, "").join();
    }

    public CompletableFuture<Reply> later(String method, String path, String body) {
        return HTTP.sendAsync(
                        request(path)
                                .method(method, HttpRequest.BodyPublishers.ofString(body))
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .thenApply(response -> new Reply(response.statusCode(), Json.MAPPER.readTree(response.body())));
    }

    /** The lines of a stream, as they come. Closing them hangs up. */
    public Stream<String> lines(String path, String lastEventId) {
        HttpRequest.Builder request =
                lastEventId == null ? request(path) : request(path).header("Last-Event-ID", lastEventId);
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofLines())
                .join()
                .body();
    }

    private HttpRequest.Builder request(String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url.get() + "/api/v1" + path));
        headers.forEach(request::header);
        return request.timeout(Duration.ofMinutes(2))
                .header("Authorization", "Bearer " + token)
                .header("Accept", "*/*")
                .header("Content-Type", "application/x-www-form-urlencoded");
    }
}
