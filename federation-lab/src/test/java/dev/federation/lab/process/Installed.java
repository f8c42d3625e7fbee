package dev.federation.lab.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;

/** Programs that a test takes from the PATH. */
public final class Installed {
    private Installed() {}

    /** Without it the test is skipped, or in CI fails. */
    public static Path program(String name) {
        return find(name).orElseGet(() -> {
            String message = name + " is not on the PATH";
            assertThat(System.getenv("CI")).withFailMessage(message).isNotEqualTo("true");
            System.err.println("SKIPPED: " + message);
            return Assumptions.abort(message);
        });
    }

    public static Optional<Path> find(String name) {
        return Pattern.compile(":")
                .splitAsStream(System.getenv().getOrDefault("PATH", ""))
                .map(directory -> Path.of(directory, name))
                .filter(Files::isExecutable)
                .findFirst();
    }
}
