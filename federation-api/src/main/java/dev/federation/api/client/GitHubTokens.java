package dev.federation.api.client;

import dev.federation.api.json.Json;
import dev.federation.api.net.PlainHttp;
import dev.federation.api.net.Proxies;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Fetches and renews the ID token of a GitHub Actions job. A token expires long before a job may end. */
final class GitHubTokens implements TokenSource {
    private static final String NO_TOKEN = "GitHub Actions gave no ID token: ";
    private static final int TOO_MANY_REQUESTS = 429;

    private final HostClient hostClient;
    private final HttpRequest.Builder request;
    private @Nullable String token;
    private long renewAtNanos;

    GitHubTokens(URI url, String credential, String audience, Proxies proxies) {
        if (url.getHost() == null || !("https".equals(url.getScheme()) || "http".equals(url.getScheme()))) {
            throw new IllegalArgumentException("ACTIONS_ID_TOKEN_REQUEST_URL is not an HTTP URL");
        }
        PlainHttp.of(System::getenv).check(url);
        hostClient = new HostClient(url, null, proxies);
        String query = (url.getRawQuery() == null ? "?" : "&") + "audience="
                + URLEncoder.encode(audience, StandardCharsets.UTF_8);
        request = HttpRequest.newBuilder(URI.create(url + query))
                .timeout(Duration.ofSeconds(30))
                .header("Authorization", "Bearer " + Transport.checked(credential));
    }

    @Override
    public synchronized String current() {
        if (token == null || System.nanoTime() - renewAtNanos >= 0) {
            String fetched = fetch();
            renewAtNanos = System.nanoTime() + lifetime(fetched).dividedBy(2).toNanos();
            token = fetched;
        }
        return token;
    }

    @Override
    public synchronized void refused(String refused) {
        if (refused.equals(token)) {
            token = null;
        }
    }

    private String fetch() {
        HttpResponse<String> reply;
        try {
            reply = hostClient.send(request, BodyHandlers.ofString());
        } catch (IOException failure) {
            throw new FederationException(
                    FederationException.NO_REPLY, NO_TOKEN + hostClient.describe(failure), failure);
        }
        int status = reply.statusCode();
        if (status >= 500 || status == TOO_MANY_REQUESTS) {
            throw new FederationException(FederationException.NO_REPLY, NO_TOKEN + "it answered " + status, null);
        }
        if (status != 200) {
            throw new IllegalArgumentException(NO_TOKEN + "it answered " + status);
        }
        try {
            return Json.MAPPER
                    .readTree(reply.body())
                    .path("value")
                    .stringValueOpt()
                    .orElseThrow(GitHubTokens::notAJwt);
        } catch (JacksonException notJson) {
            throw notAJwt();
        }
    }

    /** Computed from the token's {@code iat} and {@code exp}, so that this machine's clock does not matter. */
    private static Duration lifetime(String token) {
        String[] parts = token.split("\\.", -1);
        if (parts.length != 3) {
            throw notAJwt();
        }
        try {
            JsonNode claims = Json.MAPPER.readTree(Base64.getUrlDecoder().decode(parts[1]));
            long seconds = claims.path("exp").asLong(0) - claims.path("iat").asLong(0);
            return Duration.ofSeconds(Math.max(1, Math.min(seconds, 300)));
        } catch (JacksonException | IllegalArgumentException malformed) {
            throw notAJwt();
        }
    }

    /** Has no cause, because a parser's message could quote the token. */
    private static IllegalArgumentException notAJwt() {
        return new IllegalArgumentException(NO_TOKEN + "its reply holds no JWT");
    }
}
