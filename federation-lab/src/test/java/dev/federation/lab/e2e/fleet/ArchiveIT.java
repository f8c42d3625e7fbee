package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.Machine;
import dev.federation.lab.process.Command;
import dev.federation.lab.process.Ports;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive, unpacked outside the checkout into a path with a space, and called through symbolic links. */
class ArchiveIT extends EndToEnd {
    private static final String VERSION = System.getProperty("federation.version");

    private final List<Command> commands = new ArrayList<>();

    @TempDir
    Path folder;

    @AfterEach
    void stopThePrograms() throws IOException {
        for (Command command : commands) {
            command.close();
        }
    }

    @Test
    void itsServerAgentAndFedctlRunAJob() throws IOException {
        Path home = unpack();
        west.addNode(Machine.named("only"));
        int port = Ports.free();
        Path adminToken = folder.resolve("federation-data/admin-token");
        String url = "FEDERATION_URL=http://127.0.0.1:" + port;

        Command server = start("./federation-server", "--server.port=" + port, "--management.server.port=0");
        Api anyone = new Api(URI.create("http://127.0.0.1:" + port), "none");
        eventually()
                .atMost(Duration.ofMinutes(3))
                .untilAsserted(() -> assertThat(anyone.send("GET", "/clusters", "")
                                .handle((reply, failure) -> failure == null)
                                .join())
                        .as(server.output())
                        .isTrue());
        String admin = "FEDERATION_TOKEN=" + Files.readString(adminToken).strip();
        String script =
                start(url, admin, "./fedctl", "cluster", "join", "member").awaitExit(0);
        String chart = "'" + home.toRealPath().resolve("helm/cluster-agent") + "'";
        assertThat(script).contains(chart);
        Path token = Files.write(
                folder.resolve("token"), Base64.getDecoder().decode(script.split("token: \"|\"}\nEND", -1)[1]));
        start(
                url,
                "FEDERATION_TOKEN_FILE=" + token,
                "KUBECONFIG=" + west.kubeconfig(),
                "SERVER_PORT=0",
                "./cluster-agent");
        String job = home.resolve("examples/failing-job.yaml").toString();
        Command run = start(url, admin, "./fedctl", "run", "-n", "ci", "-f", job, "--log-wait=1s");
        eventually()
                .atMost(Duration.ofMinutes(3))
                .until(() ->
                        west.pods("ci").stream().anyMatch(pod -> pod.getSpec().getNodeName() != null));
        west.kubelet().finish(west.pods("ci").get(0), 3);

        assertThat(run.awaitExit(3)).contains("is Failed on member");
        for (String name : List.of("federation-server", "cluster-agent")) {
            assertThat(new Tools(west, folder)
                            .helm("template", home.resolve("helm/" + name).toString()))
                    .contains("image: \"" + name + ":" + VERSION + "\"");
        }
    }

    private Path unpack() throws IOException {
        Path archive = Fleet.REPOSITORY.resolve("federation-dist/target/federation-" + VERSION + ".tar.gz");
        Path place = Files.createDirectory(folder.resolve("my programs"));
        Command.run(0, Map.of(), List.of("tar", "-xzf", archive.toString(), "-C", place.toString()));
        Path home = place.resolve("federation-" + VERSION);
        for (String program : List.of("federation-server", "cluster-agent", "fedctl")) {
            Files.createSymbolicLink(folder.resolve(program), folder.relativize(home.resolve("bin/" + program)));
        }
        return home;
    }

    /** Variables, then a program and its arguments. It has none of this JVM's environment. */
    private Command start(String... words) throws IOException {
        List<String> line = new ArrayList<>(List.of("env", "-i", "-C", folder.toString()));
        line.add("PATH=" + System.getenv("PATH"));
        line.add("JAVA_HOME=" + System.getProperty("java.home"));
        line.add("JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1");
        line.add("SERVER_ADDRESS=127.0.0.1");
        line.addAll(List.of(words));
        commands.add(0, new Command(Map.of(), line));
        return commands.get(0);
    }
}
