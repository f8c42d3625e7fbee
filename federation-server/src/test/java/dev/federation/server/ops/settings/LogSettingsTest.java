package dev.federation.server.ops.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogSettingsTest {
    @Test
    void sizesAreWrittenAsInKubernetes() {
        assertThat(new LogSettings("512Ki", "1G")).isEqualTo(new LogSettings(512 << 10, 1_000_000_000));
    }

    @ParameterizedTest
    @ValueSource(strings = {"10MB", "0", "-1Mi", "10m", ""})
    void aWrongSizeIsRefusedByName(String size) {
        assertThatThrownBy(() -> new LogSettings(size, "1Gi"))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining("federation.logs.keep must be");
    }
}
