package dev.federation.lab.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.fail;

import dev.federation.lab.process.Directories;
import dev.federation.lab.process.Program;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.DynamicTest;
import tools.jackson.databind.json.JsonMapper;

/**
 * Runs a test class in a JVM that has namespaces of its own for network, mounts and processes. Whatever the tests start
 * sees no other network than their loopback, and ends when they do.
 */
public final class Enclosure {
    private static final Duration HANG = Duration.ofMinutes(10);

    private Enclosure() {}

    /**
     * Runs the tests side by side, and then reports each as a test of this JVM.
     *
     * @param logs a directory, which is emptied
     */
    public static Stream<DynamicTest> run(Class<?> tests, Path logs) throws IOException {
        requireNodePrograms(tests);
        Path log = Directories.emptied(logs).resolve("tests.log");
        Path outcomes = logs.resolve("outcomes.json");
        Program enclosed = new Program(
                tests.getSimpleName(),
                List.of(
                        "sh",
                        script("enclose.sh"),
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        EnclosedTests.class.getName(),
                        tests.getName(),
                        outcomes.toString()),
                log,
                Program.Orphaned.TERM);
        enclosed.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        // Every JVM inside is killed in the end, and would leave its files in /tmp.
        enclosed.environment().put("JDK_JAVA_OPTIONS", "-Djava.io.tmpdir=/dev/shm -XX:-UsePerfData");
        enclosed.start();
        try {
            await().atMost(HANG).until(() -> !enclosed.isRunning());
        } finally {
            enclosed.stop();
        }
        assertThat(outcomes)
                .as("the outcomes, after:%n%s", Files.readString(log))
                .exists();
        EnclosedTests.Outcome[] all = JsonMapper.shared().readValue(outcomes, EnclosedTests.Outcome[].class);
        assertThat(all).isNotEmpty();
        return Stream.of(all)
                .map(outcome -> DynamicTest.dynamicTest(outcome.test(), () -> {
                    if (!outcome.passed()) {
                        fail(outcome.test() + ": " + outcome.failure());
                    }
                }));
    }

    static String script(String name) {
        return Path.of(URI.create(Enclosure.class.getResource(name).toString())).toString();
    }

    private static void requireNodePrograms(Class<?> tests) throws IOException {
        try {
            NodePrograms.find();
        } catch (NodePrograms.Unavailable e) {
            if ("true".equals(System.getenv("CI"))) {
                throw new IllegalStateException("With CI=true no test may be skipped. " + e.getMessage(), e);
            }
            System.err.println("!!! SKIPPING " + tests.getSimpleName() + " !!! " + e.getMessage());
            Assumptions.abort(e.getMessage());
        }
    }
}
