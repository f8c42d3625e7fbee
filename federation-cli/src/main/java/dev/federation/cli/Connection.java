package dev.federation.cli;

import dev.federation.api.client.FederationClient;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Map;

/** The server that the environment names. It is read only when a command runs, so that help needs no settings. */
record Connection(Map<String, String> environment) {
    FederationClient open() {
        String caFile = environment.getOrDefault("FEDERATION_CA_FILE", "");
        try {
            return new FederationClient(
                    new URI(required("FEDERATION_URL")),
                    required("FEDERATION_TOKEN"),
                    caFile.isEmpty() ? null : Path.of(caFile));
        } catch (URISyntaxException malformed) {
            throw new IllegalArgumentException("FEDERATION_URL is not a URL: " + malformed.getReason(), malformed);
        }
    }

    private String required(String variable) {
        String value = environment.getOrDefault(variable, "").strip();
        if (value.isEmpty()) {
            throw new IllegalArgumentException(variable + " is not set");
        }
        return value;
    }
}
