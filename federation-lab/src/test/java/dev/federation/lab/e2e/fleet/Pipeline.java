package dev.federation.lab.e2e.fleet;

import dev.federation.lab.process.Command;
import dev.federation.lab.process.Jar;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A user who has one token, one namespace and {@code fedctl}. */
record Pipeline(Api api, String namespace, Path directory) {
    /** A {@code fedctl} that has been started. The command's output is its standard error alone. */
    record Step(Command command, Path standardOutput) {
        String printed() throws IOException {
            return Files.readString(standardOutput);
        }

        /** Returns what it has printed. */
        String awaitExit(int exitCode) throws IOException {
            command.awaitExit(exitCode);
            return printed();
        }
    }

    static Pipeline of(Api admin, String namespace, Path directory) {
        String token = admin.issueToken("{\"role\": \"submitter\", \"namespaces\": [\"%s\"]}".formatted(namespace));
        return new Pipeline(new Api(admin.server(), token), namespace, directory);
    }

    Step run(String manifest) throws IOException {
        Path file = Files.writeString(Files.createTempFile(directory, "job-", ".yaml"), manifest);
        return fedctl("run", "-f", file.toString());
    }

    Step fedctl(String... arguments) throws IOException {
        Path standardOutput = Files.createTempFile(directory, "output-", ".txt");
        List<String> words = new ArrayList<>(List.of("sh", "-c", "exec \"$@\" >\"$0\"", standardOutput.toString()));
        words.addAll(Jar.CLI.command(Fleet.REPOSITORY));
        words.addAll(List.of(arguments));
        words.addAll(List.of("--namespace", namespace));
        Map<String, String> environment = Map.of(
                "FEDERATION_URL", api.server().toString(),
                "FEDERATION_TOKEN", api.token(),
                "JAVA_TOOL_OPTIONS", RealCluster.memory(32));
        return new Step(new Command(environment, words), standardOutput);
    }
}
