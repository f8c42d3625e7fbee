package dev.federation.lab.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.process.Command;
import dev.federation.lab.process.Jar;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FedctlIT extends EndToEnd {
    @Test
    void aPipelineAppliesWaitsGetsAndDeletes() throws IOException {
        fleet.addNodes(east, 1, "2");
        Path manifest = Fleet.REPOSITORY.resolve("examples/failing-job.yaml");

        fedctl(0, "apply", "build", "-f", manifest.toString());
        east.kubelet().finish(awaitBound(east, 1).get(0), 3);

        assertThat(fedctl(3, "wait", "build")).contains("Failed");
        assertThat(fedctl(0, "get", "workloads")).containsPattern("build .*Failed .*east");
        fedctl(0, "delete", "build");
        awaitGone("build");
        assertThat(east.pods(namespace)).isEmpty();
    }

    private String fedctl(int exitCode, String... arguments) throws IOException {
        List<String> words = new ArrayList<>(Jar.CLI.command(Fleet.REPOSITORY));
        words.addAll(List.of(arguments));
        words.addAll(List.of("--namespace", namespace));
        return Command.run(
                exitCode, Map.of("FEDERATION_URL", api.server().toString(), "FEDERATION_TOKEN", api.token()), words);
    }
}
