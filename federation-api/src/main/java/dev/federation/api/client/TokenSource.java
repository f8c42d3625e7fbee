package dev.federation.api.client;

import dev.federation.api.net.Proxies;
import java.net.URI;
import java.nio.file.Path;

/** Supplies a client's token, and is called before each request. An implementation must be thread-safe. */
@FunctionalInterface
public interface TokenSource {
    String current();

    /**
     * Called when the server has answered 401. If {@link #current} then gives another token, the request is sent again.
     */
    default void refused(String token) {}

    static TokenSource of(String token) {
        String checked = Transport.checked(token);
        return () -> checked;
    }

    /** Reads the file each time, so that another program can renew it. */
    static TokenSource ofFile(Path file) {
        return new TokenFile(file);
    }

    /**
     * ID tokens of the running GitHub Actions job, renewed halfway through their life.
     *
     * @param url the value of {@code ACTIONS_ID_TOKEN_REQUEST_URL}
     * @param credential the value of {@code ACTIONS_ID_TOKEN_REQUEST_TOKEN}
     */
    static TokenSource ofGitHubActions(URI url, String credential, String audience, Proxies proxies) {
        return new GitHubTokens(url, credential, audience, proxies);
    }
}
