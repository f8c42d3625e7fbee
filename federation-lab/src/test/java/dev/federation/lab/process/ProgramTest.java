package dev.federation.lab.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgramTest {
    @TempDir
    Path logs;

    @Test
    void aProgramThatExitsEarlyIsReportedWithItsLog() {
        Program program =
                new Program("sulk", List.of("sh", "-c", "echo port taken"), logs.resolve("log"), Program.Orphaned.KILL);
        program.start();

        assertThatThrownBy(() -> program.awaitReady(() -> false))
                .hasMessageContainingAll("sulk has exited", "port taken");
    }

    @Test
    void aProgramEndsWhenItsJvmIsKilled() throws IOException {
        String java = ProcessHandle.current().info().command().orElseThrow();
        List<String> words = List.of(
                java,
                "-cp",
                System.getProperty("java.class.path"),
                Parent.class.getName(),
                logs.resolve("log").toString());
        try (Command jvm = new Command(Map.of(), words)) {
            // The program, and the shell that watches over it.
            List<ProcessHandle> started = await().atMost(Duration.ofMinutes(1))
                    .until(() -> jvm.process().descendants().toList(), found -> found.size() == 2);

            jvm.process().destroyForcibly();

            await().untilAsserted(() -> assertThat(started)
                    .noneMatch(process -> process.info().command().isPresent()));
        }
    }

    static final class Parent {
        public static void main(String[] arguments) throws IOException {
            Program program = new Program(
                    "tail", List.of("tail", "-f", "/dev/null"), Path.of(arguments[0]), Program.Orphaned.KILL);
            program.start();
            program.awaitReady(() -> false);
        }
    }
}
