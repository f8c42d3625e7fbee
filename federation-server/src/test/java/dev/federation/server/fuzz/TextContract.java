package dev.federation.server.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Function;

/** For a parser of one line, which refuses with an {@link IllegalArgumentException} of its own. */
record TextContract<T>(Function<String, T> parse, Function<T, String> format, List<String> examples)
        implements Contract {
    @Override
    public boolean accepts(byte[] input) {
        T value;
        try {
            value = parse.apply(new String(input, StandardCharsets.UTF_8));
        } catch (IllegalArgumentException refused) {
            // A subclass, such as NumberFormatException, has leaked from the JDK.
            assertThat(refused)
                    .isExactlyInstanceOf(IllegalArgumentException.class)
                    .message()
                    .isNotBlank();
            return false;
        }
        assertThat(parse.apply(format.apply(value))).isEqualTo(value);
        return true;
    }
}
