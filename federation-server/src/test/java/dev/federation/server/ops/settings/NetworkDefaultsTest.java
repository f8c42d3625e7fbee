package dev.federation.server.ops.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.mock.env.MockEnvironment;

class NetworkDefaultsTest {
    /** No API address means that the setting stays as it is. An empty management address means all. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            server.port=8080                                   | 127.0.0.1 | 127.0.0.1
            server.address=                                    | 127.0.0.1 | 127.0.0.1
            server.address=192.0.2.1                           |           | 192.0.2.1
            server.ssl.bundle=a                                |           | 127.0.0.1
            server.ssl.certificate=a                           |           | 127.0.0.1
            server.ssl.bundle=a server.ssl.enabled=false       | 127.0.0.1 | 127.0.0.1
            federation.tls.ca-certificate=a                    |           | 127.0.0.1
            server.ssl.bundle=a management.server.ssl.bundle=a |           | ''
            management.server.address=192.0.2.1                | 127.0.0.1 |
            server.port=9000 management.server.port=9000       | 127.0.0.1 | ''
            """)
    void aPortIsOnLoopbackUnlessItHasTlsOrAnAddress(String settings, String api, String management) {
        Map<String, Object> defaults = defaults(settings);

        assertThat(defaults.get("server.address")).isEqualTo(api);
        assertThat(defaults.get("management.server.address")).isEqualTo(management);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            //db.test/f                                                                   | require
            //localhost:5432,db.test:5432/f                                               | require
            //db.test/f?sslMode=disable                                                   | require
            //127.0.0.1/f?host=db.test                                                    | require
            //127.0.0.1,[::1]:5433/f                                                      |
            f                                                                             |
            //db.test/f?sslmode=disable                                                   |
            //db.test/f?ssl=true                                                          |
            //db.test/f spring.datasource.hikari.data-source-properties.sslmode=verify-ca |
            """)
    void aDatabaseOnAnotherMachineNeedsTlsUnlessAModeIsNamed(String url, String mode) {
        assertThat(defaults("spring.datasource.url=jdbc:postgresql:" + url)
                        .get("spring.datasource.hikari.data-source-properties.sslmode"))
                .isEqualTo(mode);
    }

    @Test
    void otherTlsSettingsKeepTheSelfIssuedCertificateOrAreRefusedByName() {
        assertThat(defaults("federation.tls.ca-certificate=a server.ssl.enabled=true"))
                .containsEntry("server.ssl.bundle", NetworkDefaults.SELF_ISSUED);
        assertThatThrownBy(() -> defaults("federation.tls.ca-certificate=a server.ssl.enabled-protocols=TLSv1.3"))
                .hasMessageContaining("server.ssl.enabled-protocols");
    }

    private static Map<String, Object> defaults(String settings) {
        MockEnvironment environment = new MockEnvironment();
        for (String setting : settings.split(" ")) {
            String[] parts = setting.split("=", 2);
            environment.setProperty(parts[0], parts[1]);
        }
        return NetworkDefaults.of(environment);
    }
}
