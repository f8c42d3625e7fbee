package dev.federation.server.ops.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

class FederationPropertiesTest {
    static FederationProperties bind(Map<String, String> settings) {
        return new Binder(new MapConfigurationPropertySource(settings))
                .bindOrCreate("federation", FederationProperties.class);
    }

    @Test
    void hasTheDocumentedDefaults() {
        FederationProperties.Clusters clusters =
                new FederationProperties.Clusters(Duration.ofSeconds(15), Duration.ofMinutes(5));
        assertThat(bind(Map.of()))
                .isEqualTo(new FederationProperties(
                        Path.of("./federation-data"),
                        null,
                        null,
                        null,
                        null,
                        clusters,
                        new FederationProperties.Queue(Duration.ofMinutes(10)),
                        Duration.ofDays(7),
                        false));
    }

    @ParameterizedTest
    @CsvSource({"90s, PT90S", "1h30m, PT90M", "7d, P7D", "250ms, PT0.25S", "1.5h, PT90M", "PT2M, PT2M"})
    void readsDurationsAsKubernetesAndAsSpringWriteThem(String text, Duration expected) {
        assertThat(bind(Map.of("federation.retention", text)).retention()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "federation.retention, soon, must be a positive duration",
        "federation.retention, 15, must be a positive duration",
        "federation.retention, '', must be a positive duration",
        "federation.retention, 99999999999d, must be a positive duration",
        "federation.clusters.stale-after, 0s, must be a positive duration",
        "federation.clusters.lost-after, -5m, must be a positive duration",
        "federation.clusters.stale-after, 5m, must be shorter than",
        "federation.advertise-url, example.test:8080, must be an http or https URL",
        "federation.data-dir, ' ', must not be blank"
    })
    void refusesAWrongValueByName(String setting, String value, String rule) {
        assertThatThrownBy(() -> bind(Map.of(setting, value)))
                .hasStackTraceContaining("StartupException: " + setting + " " + rule);
    }

    @Test
    void neverPrintsItsSecrets() {
        assertThat(bind(Map.of("federation.admin-token", "s3cret", "federation.encryption-key", "s3cret"))
                        .toString())
                .doesNotContain("s3cret");
    }
}
