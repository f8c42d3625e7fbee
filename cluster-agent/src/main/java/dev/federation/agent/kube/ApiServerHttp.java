package dev.federation.agent.kube;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.json.Json;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** HTTP to one API server. fabric8 supplies TLS, credentials and their renewal; bodies stay raw JSON. */
final class ApiServerHttp implements AutoCloseable {
    static final String JSON = "application/json";

    private static final int LONGEST_QUOTE = 300;

    private final ReloadingClient reloadingClient;
    private final RetryAfterThrottle throttle = new RetryAfterThrottle(System::nanoTime, this::pause);
    /** Log requests are sent from this thread, because sending may first renew the credentials, which blocks. */
    private final ExecutorService logRequests = Executors.newSingleThreadExecutor(task -> {
        Thread thread = new Thread(task, "agent-log-requests");
        thread.setDaemon(true);
        return thread;
    });

    ApiServerHttp(ReloadingClient reloadingClient) {
        this.reloadingClient = reloadingClient;
    }

    void reloadCredentials() {
        reloadingClient.reloadIfChanged();
    }

    /** {@code timeout} applies to each try. {@code maxThrottleWait} limits the total wait after 429s. */
    byte[] get(String path, String accept, Duration timeout, Duration maxThrottleWait) {
        String kind = ApiPaths.kindOfCall("GET", path);
        return throttle.read(
                kind, maxThrottleWait, () -> send(kind, request(path).setHeader("Accept", accept), timeout));
    }

    ObjectNode write(String method, String path, String contentType, ObjectNode body) {
        String kind = ApiPaths.kindOfCall(method, path);
        return parse(throttle.write(
                kind,
                () -> send(
                        kind,
                        request(path).method(method, contentType, Json.MAPPER.writeValueAsString(body)),
                        KubeApi.CALL_TIMEOUT)));
    }

    /** Passes on the reply line by line until it ends, and fails if it has not ended in time. */
    void stream(String path, String accept, Duration timeout, Duration maxThrottleWait, Consumer<byte[]> lines) {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        AsyncBody.Consumer<List<ByteBuffer>> splitter = (buffers, body) -> {
            buffers.forEach(buffer -> split(buffer, line, lines));
            body.consume();
        };
        HttpResponse<AsyncBody> response =
                throttle.read(ApiPaths.kindOfCall("GET", path), maxThrottleWait, () -> open(path, accept, splitter));
        try {
            response.body().consume();
            await(response.body().done(), timeout);
        } finally {
            response.body().cancel();
        }
    }

    private HttpResponse<AsyncBody> open(String path, String accept, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
        HttpResponse<AsyncBody> response = await(
                reloadingClient
                        .http()
                        .consumeBytes(
                                request(path)
                                        .setHeader("Accept", accept)
                                        .forStreaming()
                                        .build(),
                                consumer),
                KubeApi.CALL_TIMEOUT);
        if (!response.isSuccessful()) {
            response.body().cancel();
            recordIfThrottled(ApiPaths.kindOfCall("GET", path), response);
            throw new KubeApiException(response.code(), "", "the watch was answered with " + response.code());
        }
        return response;
    }

    private void recordIfThrottled(String kind, HttpResponse<?> refusal) {
        if (refusal.code() == RetryAfterThrottle.TOO_MANY_REQUESTS) {
            throttle.refused(
                    kind, refusal.headers("Retry-After").stream().findFirst().orElse(null));
        }
    }

    private void pause(Duration time) {
        await(
                new CompletableFuture<Boolean>().completeOnTimeout(true, time.toNanos(), TimeUnit.NANOSECONDS),
                time.plusMinutes(1));
    }

    KubeApi.LogStream log(String path, KubeApi.LogListener listener) {
        LogResponse response = new LogResponse(listener);
        logRequests.execute(() -> response.send(
                reloadingClient.http(), () -> request(path).forStreaming().build()));
        return response;
    }

    static ObjectNode parse(byte[] json) {
        try {
            return Json.MAPPER.readValue(json, ObjectNode.class);
        } catch (JacksonException e) {
            throw new KubeApiException(KubeApiException.NO_ANSWER, "", "the API server's reply is not a JSON object");
        }
    }

    @Override
    public void close() {
        logRequests.shutdownNow();
        reloadingClient.close();
    }

    private HttpRequest.Builder request(String path) {
        return reloadingClient
                .http()
                .newHttpRequestBuilder()
                .uri(reloadingClient.baseUrl() + path)
                .header("Accept", JSON);
    }

    private byte[] send(String kind, HttpRequest.Builder request, Duration timeout) {
        request.timeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
        HttpResponse<byte[]> response = await(reloadingClient.http().sendAsync(request.build(), byte[].class), timeout);
        byte[] body = requireNonNullElse(response.body(), new byte[0]);
        if (!response.isSuccessful()) {
            recordIfThrottled(kind, response);
            throw failure(response.code(), body);
        }
        return body;
    }

    static KubeApiException failure(int code, byte[] body) {
        try {
            JsonNode status = Json.MAPPER.readTree(body);
            return new KubeApiException(
                    code,
                    status.path("reason").stringValue(""),
                    status.path("message").stringValue("HTTP " + code));
        } catch (JacksonException e) {
            String text = new String(body, 0, Math.min(body.length, LONGEST_QUOTE), StandardCharsets.UTF_8);
            return new KubeApiException(code, "", "HTTP " + code + ": " + text.strip());
        }
    }

    private static void split(ByteBuffer buffer, ByteArrayOutputStream line, Consumer<byte[]> lines) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        int start = 0;
        for (int i = 0; i < bytes.length; i++) {
            if (bytes[i] == '\n') {
                line.write(bytes, start, i - start);
                lines.accept(line.toByteArray());
                line.reset();
                start = i + 1;
            }
        }
        line.write(bytes, start, bytes.length - start);
    }

    private <T> T await(Future<T> reply, Duration timeout) {
        String problem;
        try {
            return reply.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            problem = String.valueOf(e.getCause());
        } catch (TimeoutException e) {
            problem = "timed out after " + timeout.toSeconds() + "s";
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            problem = "the agent is stopping";
        }
        reply.cancel(true);
        throw new KubeApiException(
                KubeApiException.NO_ANSWER, "", "no answer from " + reloadingClient.baseUrl() + ": " + problem);
    }
}
