package dev.federation.server.ops.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

class CheckSettingsTest {
    private static CheckSettings bind(Map<String, String> settings) {
        return new Binder(new MapConfigurationPropertySource(settings))
                .bindOrCreate("federation.checks", CheckSettings.class);
    }

    @Test
    void hasTheDocumentedDefaultsAndAllowsNoHost() {
        CheckSettings defaults = bind(Map.of());

        assertThat(defaults)
                .isEqualTo(new CheckSettings(defaults.allowedHosts(), Duration.ofSeconds(10), 1 << 20, 16, null));
        assertThat(defaults.allowedHosts().allows("127.0.0.1", 80)).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            scan.test              | scan.test       | 8443 | true
            Scan.Test              | SCAN.test       | 80   | true
            scan.test              | a.scan.test     | 80   | false
            scan.test              | scan.test.other | 80   | false
            scan.test:443          | scan.test       | 443  | true
            scan.test:443          | scan.test       | 80   | false
            *.corp.test            | a.b.corp.test   | 80   | true
            *.corp.test            | corp.test       | 80   | false
            *.corp.test            | notcorp.test    | 80   | false
            *.corp.test:9090       | a.corp.test     | 9091 | false
            a.test, [::1]:9090     | [::1]           | 9090 | true
            127.0.0.1              | localhost       | 80   | false
            ''                     | scan.test       | 80   | false
            """)
    void aHostIsAllowedOnlyAsWritten(String list, String host, int port, boolean allowed) {
        assertThat(bind(Map.of("federation.checks.allowed-hosts", list))
                        .allowedHosts()
                        .allows(host, port))
                .isEqualTo(allowed);
    }

    @ParameterizedTest
    @CsvSource({"a.test, false", "b.test, true", "127.0.0.1, true", "localhost, false"})
    void plainHttpGoesOnlyToListedLoopbackAndToEntriesThatSaySo(String host, boolean allowed) {
        assertThat(bind(Map.of("federation.checks.allowed-hosts", "a.test,http://b.test,127.0.0.1"))
                        .allowedHosts()
                        .allowsPlainHttp(host, 80))
                .isEqualTo(allowed);
    }

    @ParameterizedTest
    @CsvSource({
        "allowed-hosts, *, takes host",
        "allowed-hosts, *.0.1, takes host",
        "allowed-hosts, a*.test, takes host",
        "allowed-hosts, https://scan.test, takes host",
        "allowed-hosts, scan.test:65536, takes host",
        "call-timeout, 10, must be a positive duration",
        "max-reply-bytes, 1MB, must be a whole number",
        "max-calls-per-host, 0, must be a whole number"
    })
    void refusesAWrongValueByName(String setting, String value, String rule) {
        assertThatThrownBy(() -> bind(Map.of("federation.checks." + setting, value)))
                .hasStackTraceContaining("StartupException: federation.checks." + setting + " " + rule);
    }
}
