package dev.federation.api.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuantitiesTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            cpu, 2, 2000
            cpu, 0.1, 100
            cpu, .5, 500
            cpu, +5., 5000
            cpu, 250m, 250
            cpu, 1500u, 2
            cpu, 1n, 1
            cpu, 1e-2, 10
            cpu, -0, 0
            cpu, ' 1 ', 1000
            memory, 1.5Gi, 1610612736
            memory, 1G, 1000000000
            memory, 1k, 1000
            memory, 129e6, 129000000
            memory, 1E3, 1000
            memory, 1E, 1000000000000000000
            memory, 400m, 1
            memory, 7Ei, 8070450532247928832
            memory, 8Ei, 9223372036854775807
            cpu, 1E, 9223372036854775807
            memory, 1e99999999999999999999, 9223372036854775807
            memory, 1e-99999999999999999999, 1
            memory, 0e99999999999999999999, 0
            """)
    void everySpellingIsReadAndRoundedUp(String resource, String text, long amount) {
        assertThat(Quantities.parse(resource, text)).isEqualTo(amount);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "abc", "1GB", "1K", "1gi", "1ki", "1 Gi", "1,5", "1e", "1e1.5", "0x10", "-1", "Mi", "١"})
    void whatIsNoAmountIsRefusedAndQuoted(String text) {
        assertThatThrownBy(() -> Quantities.parse("memory", text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith('"' + text + '"');
    }

    @ParameterizedTest
    @CsvSource({"cpu, 2", "cpu, 1500m", "memory, 0", "memory, 1536Mi", "memory, 1G", "memory, 1001", "pods, 1024"})
    void theUsualSpellingIsWrittenBack(String resource, String text) {
        assertThat(Quantities.format(resource, Quantities.parse(resource, text)))
                .isEqualTo(text);
    }

    @Property(seed = "1")
    void whatIsWrittenReadsBackTheSame(
            @ForAll @LongRange(min = 0) long any, @ForAll @LongRange(min = 0, max = 62) long zeros) {
        long amount = any >> zeros << zeros;
        for (String resource : List.of("cpu", "memory", "pods")) {
            assertThat(Quantities.parse(resource, Quantities.format(resource, amount)))
                    .isEqualTo(amount);
        }
    }

    @Property(seed = "2")
    void anyTextGivesAnAmountOrAClearRefusal(
            @ForAll @Chars({'0', '1', '9', '.', '-', 'e', 'E', 'i', 'm'}) @StringLength(max = 6) String text) {
        try {
            assertThat(Quantities.parse("cpu", text)).isNotNegative();
        } catch (IllegalArgumentException refused) {
            assertThat(refused).hasMessageStartingWith('"' + text + '"');
        }
    }
}
