package dev.federation.api.client;

import dev.federation.api.json.Json;
import dev.federation.api.net.Proxies;
import dev.federation.api.rest.Page;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpResponse.BodySubscribers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Sends requests with the token, and turns every failure into a {@link FederationException}. */
final class Transport {
    /** Longer than the longest wait that the client asks for. */
    private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(80);
    /** Long enough for three of the server's keep-alive comments. */
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(50);

    /** How long to retry after a 429, unless the client was given its own {@link Retries}. */
    private static final Duration DEFAULT_429_PATIENCE = Duration.ofSeconds(30);

    private static final int UNAUTHORIZED = 401;
    private static final int TOO_MANY_REQUESTS = 429;
    private static final int INTERNAL_SERVER_ERROR = 500;
    private static final String NOT_A_FEDERATION_REPLY = "the reply is not one of a Federation server";
    private static final String EVENTS = "text/event-stream";
    private static final Pattern TOKEN = Pattern.compile("[\\x20-\\x7E]+");

    private final String server;
    private final TokenSource tokens;
    private final HostClient hostClient;
    private final Retries retries;

    Transport(URI server, TokenSource tokens, @Nullable Path caFile, Proxies proxies) {
        if (!("http".equalsIgnoreCase(server.getScheme()) || "https".equalsIgnoreCase(server.getScheme()))
                || server.getHost() == null
                || server.getRawUserInfo() != null
                || server.getRawQuery() != null
                || server.getRawFragment() != null) {
            throw new IllegalArgumentException("the server's URL must look like https://HOST or http://HOST:PORT");
        }
        this.server = server.toString().replaceAll("/+$", "");
        this.tokens = tokens;
        this.hostClient = new HostClient(server, caFile, proxies);
        this.retries = new Retries(DEFAULT_429_PATIENCE, failure -> {});
    }

    /**
     * A copy that retries a 429 within these limits. A request that got a 429 had no effect, so it is safe to repeat.
     */
    Transport(Transport original, Retries retries) {
        this.server = original.server;
        this.tokens = original.tokens;
        this.hostClient = original.hostClient;
        this.retries = retries;
    }

    /** Validates the token here, because the JDK's error for an invalid header would quote it. */
    static String checked(String token) {
        if (!TOKEN.matcher(token.strip()).matches()) {
            throw new IllegalArgumentException("the token must be one line of ASCII text");
        }
        return token.strip();
    }

    /** The token that a request would carry now. */
    String token() {
        return checked(tokens.current());
    }

    /** The body of a successful reply. */
    record Reply(int status, String body) {
        <T> T as(Class<T> type) {
            return read(() -> Json.MAPPER.readValue(body, type));
        }

        <T> Page<T> asPageOf(Class<T> type) {
            return read(() -> Json.MAPPER.readValue(
                    body, Json.MAPPER.getTypeFactory().constructParametricType(Page.class, type)));
        }

        private <T> T read(Supplier<T> reader) {
            try {
                return reader.get();
            } catch (JacksonException malformed) {
                throw new FederationException(status, NOT_A_FEDERATION_REPLY, malformed);
            }
        }
    }

    Reply send(String method, RequestPath path) {
        return exchange(request(path).method(method, BodyPublishers.noBody()));
    }

    Reply send(String method, RequestPath path, String contentType, byte[] body) {
        return exchange(
                request(path).header("Content-Type", contentType).method(method, BodyPublishers.ofByteArray(body)));
    }

    Reply sendJson(String method, RequestPath path, Object body) {
        return send(method, path, "application/json", Json.MAPPER.writeValueAsBytes(body));
    }

    /** Returns a call that sends the manifest with one idempotency key, so that repeating it has no further effect. */
    Supplier<Reply> idempotentCall(String method, RequestPath path, byte[] manifest) {
        HttpRequest.Builder request = request(path)
                .header("Content-Type", "application/yaml")
                .header("Idempotency-Key", UUID.randomUUID().toString())
                .method(method, BodyPublishers.ofByteArray(manifest));
        return () -> exchange(request);
    }

    /** Returns once the server has begun to send events. */
    StreamedBody stream(RequestPath path, @Nullable String lastEventId) {
        HttpRequest.Builder request = request(path).setHeader("Accept", EVENTS);
        if (lastEventId != null) {
            request.header("Last-Event-ID", lastEventId);
        }
        StreamedBody body = new StreamedBody(LONGEST_SILENCE);
        HttpResponse<String> response = exchange(
                request,
                head -> isEvents(head.statusCode(), head.headers())
                        ? body
                        : BodySubscribers.ofString(StandardCharsets.UTF_8));
        if (!isEvents(response.statusCode(), response.headers())) {
            throw new FederationException(response.statusCode(), NOT_A_FEDERATION_REPLY, null);
        }
        return body;
    }

    FederationException noReply(IOException failure) {
        return new FederationException(
                FederationException.NO_REPLY, "no reply from " + server + ": " + hostClient.describe(failure), failure);
    }

    private static boolean isEvents(int status, HttpHeaders headers) {
        return status == 200 && headers.firstValue("Content-Type").orElse("").startsWith(EVENTS);
    }

    private HttpRequest.Builder request(RequestPath path) {
        return HttpRequest.newBuilder(URI.create(server + "/api/v1" + path.path() + path.query()))
                .timeout(REPLY_TIMEOUT)
                .header("Accept", "application/json, application/problem+json");
    }

    private Reply exchange(HttpRequest.Builder request) {
        HttpResponse<String> response = exchange(request, BodyHandlers.ofString());
        return new Reply(response.statusCode(), response.body());
    }

    private HttpResponse<String> exchange(HttpRequest.Builder request, BodyHandler<String> reader) {
        try {
            String token = token();
            HttpResponse<String> response = sendAs(token, request, reader);
            // A request that got a 401 had no effect, so it is safe to repeat.
            if (response.statusCode() == UNAUTHORIZED) {
                tokens.refused(token);
                String renewed = token();
                response = renewed.equals(token) ? response : sendAs(renewed, request, reader);
            }
            if (response.statusCode() / 100 != 2) {
                throw new FederationException(response.statusCode(), detail(response), response.body(), null);
            }
            return response;
        } catch (IOException failure) {
            throw noReply(failure);
        }
    }

    private HttpResponse<String> sendAs(String token, HttpRequest.Builder request, BodyHandler<String> reader)
            throws IOException {
        long startNanos = System.nanoTime();
        for (boolean first = true; ; first = false) {
            HttpResponse<String> response =
                    hostClient.send(request.copy().header("Authorization", "Bearer " + token), reader);
            if (response.statusCode() != TOO_MANY_REQUESTS) {
                return response;
            }
            long pauseNanos = retryAfter(response.headers()).toNanos();
            if (Duration.ofNanos(System.nanoTime() - startNanos + pauseNanos).compareTo(retries.patience()) >= 0) {
                return response;
            }
            if (first) {
                retries.onOutage().accept(new FederationException(TOO_MANY_REQUESTS, detail(response), null));
            }
            // Jitter keeps clients that were throttled together from retrying together.
            LockSupport.parkNanos(pauseNanos + ThreadLocalRandom.current().nextLong(pauseNanos / 2));
        }
    }

    private static Duration retryAfter(HttpHeaders headers) {
        return Duration.ofSeconds(headers.firstValue("Retry-After")
                .filter(seconds -> seconds.matches("[1-9]\\d{0,5}"))
                .map(Long::parseLong)
                .orElse(1L));
    }

    /** A proxy in between may answer with something that is no problem document. */
    private static String detail(HttpResponse<String> response) {
        String unexplained = response.statusCode() > INTERNAL_SERVER_ERROR
                ? "the server is away, or a proxy on the way got no answer from it"
                : "the request was refused with no reason given";
        try {
            JsonNode problem = Json.MAPPER.readTree(response.body());
            return problem.path("detail")
                    .stringValueOpt()
                    .or(() -> problem.path("title").stringValueOpt())
                    .orElse(unexplained);
        } catch (JacksonException notJson) {
            return unexplained;
        }
    }
}
