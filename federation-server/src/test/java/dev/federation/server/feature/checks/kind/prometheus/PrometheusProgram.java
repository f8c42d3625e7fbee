package dev.federation.server.feature.checks.kind.prometheus;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;

/** The Prometheus on the PATH. */
final class PrometheusProgram {
    private PrometheusProgram() {}

    /** If there is no Prometheus on the PATH, skips the test, or in CI fails it. */
    static Path find() {
        return Pattern.compile(":")
                .splitAsStream(System.getenv().getOrDefault("PATH", ""))
                .map(directory -> Path.of(directory, "prometheus"))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseGet(() -> {
                    String message = "prometheus is not on the PATH";
                    assertThat(System.getenv("CI")).withFailMessage(message).isNotEqualTo("true");
                    System.err.println("SKIPPED: " + message);
                    return Assumptions.abort(message);
                });
    }
}
