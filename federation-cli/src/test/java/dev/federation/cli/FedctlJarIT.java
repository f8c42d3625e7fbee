package dev.federation.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class FedctlJarIT {
    @Test
    void thePackagedJarExitsWithTheContainersCode() throws Exception {
        try (ScriptedServer server = new ScriptedServer()) {
            server.reply(424, "{}").reply(200, """
                    {"namespace": "ci", "name": "build", "revision": 1, "phase": "Failed", "exitCode": 3}
                    """);
            String java =
                    Path.of(System.getProperty("java.home"), "bin", "java").toString();
            ProcessBuilder command = new ProcessBuilder(java, "-jar", "target/fedctl.jar", "wait", "build", "-n", "ci");
            command.environment().remove("FEDERATION_CA_FILE");
            command.environment().putAll(server.environment());

            Process fedctl = command.redirectErrorStream(true).start();

            assertThat(fedctl.inputReader().lines()).contains("ci/build revision 1 is Failed");
            assertThat(fedctl.waitFor()).isEqualTo(3);
        }
    }
}
