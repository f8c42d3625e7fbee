package dev.federation.cli.connection;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.TokenSource;
import dev.federation.api.net.PlainHttp;
import dev.federation.api.net.Proxies;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Reads the server's URL and the credentials from environment variables. They are read only when a command runs, so
 * that help works without them.
 */
public record ConnectionSettings(Map<String, String> environment) {
    private static final String TOKEN = "FEDERATION_TOKEN";
    private static final String TOKEN_FILE = "FEDERATION_TOKEN_FILE";
    private static final String AUDIENCE = "FEDERATION_GITHUB_AUDIENCE";
    private static final String GITHUB_URL = "ACTIONS_ID_TOKEN_REQUEST_URL";

    public FederationClient newClient() {
        String caFile = value("FEDERATION_CA_FILE");
        Proxies proxies = Proxies.of(environment::get);
        return new FederationClient(
                url("FEDERATION_URL"),
                tokens(proxies),
                caFile.isEmpty() ? null : Path.of(caFile),
                proxies,
                plainHttp());
    }

    public PlainHttp plainHttp() {
        return PlainHttp.of(environment::get);
    }

    private TokenSource tokens(Proxies proxies) {
        List<String> given = Stream.of(TOKEN, TOKEN_FILE, AUDIENCE)
                .filter(variable -> !value(variable).isEmpty())
                .toList();
        if (given.isEmpty()) {
            throw new IllegalArgumentException(TOKEN + " is not set, nor " + TOKEN_FILE + " or " + AUDIENCE);
        }
        if (given.size() > 1) {
            throw new IllegalArgumentException("set only one of " + String.join(" and ", given));
        }
        return switch (given.get(0)) {
            case TOKEN -> TokenSource.of(value(TOKEN));
            case TOKEN_FILE -> TokenSource.ofFile(Path.of(value(TOKEN_FILE)));
            default -> fromGitHub(proxies);
        };
    }

    private TokenSource fromGitHub(Proxies proxies) {
        if (value(GITHUB_URL).isEmpty()) {
            throw new IllegalArgumentException(
                    AUDIENCE + " works only in a GitHub Actions job that has the permission id-token: write");
        }
        return TokenSource.ofGitHubActions(
                url(GITHUB_URL), required("ACTIONS_ID_TOKEN_REQUEST_TOKEN"), value(AUDIENCE), proxies);
    }

    private URI url(String variable) {
        try {
            return new URI(required(variable));
        } catch (URISyntaxException malformed) {
            throw new IllegalArgumentException(variable + " is not a URL: " + malformed.getReason(), malformed);
        }
    }

    private String required(String variable) {
        if (value(variable).isEmpty()) {
            throw new IllegalArgumentException(variable + " is not set");
        }
        return value(variable);
    }

    private String value(String variable) {
        return environment.getOrDefault(variable, "").strip();
    }
}
