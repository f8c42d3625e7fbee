package dev.federation.server.check.prometheus;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;
import org.springframework.util.FileSystemUtils;

/** The Prometheus on the PATH, else one from conda-forge, which is installed in the user's cache on first use. */
final class PrometheusProgram {
    private static final String VERSION = "2.34.0";

    private PrometheusProgram() {}

    /** With neither it skips the test, or in CI fails it. */
    static Path find() throws IOException, InterruptedException {
        String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
        Path program = onPath("prometheus")
                .orElse(Path.of(cache.isEmpty() ? home + "/.cache" : cache, "federation", "prometheus-" + VERSION));
        if (!Files.isExecutable(program)) {
            install(program);
        }
        return program;
    }

    private static void install(Path program) throws IOException, InterruptedException {
        Path micromamba = onPath("micromamba").orElseThrow(() -> unavailable("Prometheus is not installed"));
        Path scratch = Files.createTempDirectory(Files.createDirectories(program.getParent()), "prometheus");
        Path prefix = scratch.resolve("prefix");
        Path log = Path.of(program + ".log");
        try {
            Process install = new ProcessBuilder(
                            micromamba.toString(),
                            "create",
                            "-y",
                            "-p",
                            prefix.toString(),
                            "--override-channels",
                            "-c",
                            "conda-forge",
                            "prometheus=" + VERSION)
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            if (install.waitFor() != 0) {
                throw unavailable("micromamba could not install Prometheus; see " + log);
            }
            Files.move(prefix.resolve("bin/prometheus"), program, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            FileSystemUtils.deleteRecursively(scratch);
        }
    }

    private static RuntimeException unavailable(String cause) {
        String message = cause + ". Put prometheus or micromamba on the PATH.";
        assertThat(System.getenv("CI")).withFailMessage(message).isNotEqualTo("true");
        System.err.println("SKIPPED: " + message);
        return Assumptions.abort(message);
    }

    private static Optional<Path> onPath(String name) {
        return Pattern.compile(":")
                .splitAsStream(System.getenv().getOrDefault("PATH", ""))
                .map(directory -> Path.of(directory, name))
                .filter(Files::isExecutable)
                .findFirst();
    }
}
