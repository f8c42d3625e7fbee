package dev.federation.api.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            0, PT0S, 0s
            90s, PT1M30S, 1m30s
            1h30m, PT1H30M, 1h30m
            +1.5h, PT1H30M, 1h30m
            .5s, PT0.5S, 500ms
            1s1h, PT1H1S, 1h1s
            1m5ms, PT1M0.005S, 1m0.005s
            1us1µs1ns, PT0.000002001S, 0.002001ms
            168h, P7D, 168h
            """)
    void readsAndWritesAsKubernetesDoes(String text, Duration duration, String written) {
        assertThat(Durations.parse(text)).isEqualTo(duration);
        assertThat(Durations.format(duration)).isEqualTo(written);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "+", "30", "7d", "1H", "1h 30m", "s", ".s", "-1s", "PT5S", "2562048h", "1h30"})
    void whatIsNoDurationIsRefusedAndQuoted(String text) {
        assertThatThrownBy(() -> Durations.parse(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith('"' + text + '"');
    }

    @Property(seed = "3")
    void whatIsWrittenReadsBackTheSame(@ForAll @LongRange(min = 0) long nanos) {
        assertThat(Durations.parse(Durations.format(Duration.ofNanos(nanos)))).hasNanos(nanos);
    }
}
