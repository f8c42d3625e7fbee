package dev.federation.api.client;

import dev.federation.api.net.Proxies;
import java.net.URI;
import java.nio.file.Path;

/** Where a client gets its token, which it asks for before each request. It must be safe to share between threads. */
@FunctionalInterface
public interface TokenSource {
    String current();

    /** The server has answered 401. If {@link #current} then gives another token, the request is sent again. */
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
     * @param credential that of {@code ACTIONS_ID_TOKEN_REQUEST_TOKEN}
     */
    static TokenSource ofGitHubActions(URI url, String credential, String audience, Proxies proxies) {
        return new GitHubTokens(url, credential, audience, proxies);
    }
}
