package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.process.Command;
import dev.federation.lab.process.Jar;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged fedctl against the packaged server. ManualIT runs the commands that the manual shows. */
class FedctlIT extends EndToEnd {
    private static final String JOB =
            Fleet.REPOSITORY.resolve("examples/failing-job.yaml").toString();
    private static final String LOG_LINE = "2 tests failed";

    private final List<Command> commands = new ArrayList<>();
    private SimulatedClusters clusters;

    @BeforeEach
    void joinAClusterThatHasLogs() {
        clusters = new SimulatedClusters(fleet);
        clusters.join("ci");
    }

    @AfterEach
    void endWhatIsLeft() throws IOException {
        for (Command command : commands) {
            command.close();
        }
        clusters.close();
    }

    @Test
    void runsOfOneFileAreCancelledBySignalsOrOutlastAKilledServer() throws IOException {
        Command interrupted = start(api, "run", "-f", JOB);
        Command terminated = start(api, "run", "-f", JOB);
        Command running = start(api, "run", "-f", JOB, "--name", "build");
        Command watch = start(api, "get", "workloads", "--watch");
        awaitOutput(LOG_LINE, interrupted, terminated, running);
        Command logs = start(api, "logs", "-f", "build");

        Command.run(
                0,
                Map.of(),
                List.of("bash", "-c", "kill -INT " + interrupted.process().pid()));
        terminated.process().destroy();
        assertThat(interrupted.awaitExit(130)).contains("is Failed on sim-ci (Cancelled");
        assertThat(terminated.awaitExit(143)).contains("is Failed on sim-ci (Cancelled");

        awaitOutput(LOG_LINE, logs);
        fleet.server().kill();
        Command late = start(api, "run", "-f", JOB);
        Command wait = start(api, "wait", "build");
        awaitOutput("trying again", running, logs, watch, late, wait);
        clusters.letPodsFinish();
        fleet.server().start();

        assertThat(running.awaitExit(3)).containsOnlyOnce(LOG_LINE).doesNotContain("incomplete");
        assertThat(late.awaitExit(3)).containsOnlyOnce(LOG_LINE);
        assertThat(logs.awaitExit(0)).containsOnlyOnce(LOG_LINE);
        assertThat(wait.awaitExit(3)).contains("/build revision 1 is Failed");
        eventually().untilAsserted(() -> assertThat(watch.output()).containsPattern("build +Failed +sim-ci"));
        assertThat(api.get("/namespaces/" + namespace + "/workloads")
                        .expect(200)
                        .path("items"))
                .hasSize(4);

        assertThat(start(api, "run", "-f", JOB, "--name", "build").awaitExit(3))
                .contains("/build revision 2 is Failed")
                .containsOnlyOnce(LOG_LINE);
    }

    @Test
    void theOtherCommandsDoWhatTheySay(@TempDir Path folder) throws IOException {
        Api admin = fleet.admin();
        Path check = Files.writeString(folder.resolve("check.yaml"), "type: external\nrequired: true\n");
        Command defined = start(admin, "create", "check", "gate", "-f", check.toString());
        Command registered =
                start(admin, "register", "spare", "--labels", "env=none", "--taints", "spot:NoSchedule", "-o", "wide");
        Command explained = start(api, "explain", "-f", JOB, "-o", "wide");
        assertThat(explained.awaitExit(0)).containsPattern("sim-ci +Ready +yes +yes +sim-ci-1");
        assertThat(registered.awaitExit(0)).containsPattern("spare +Pending .*env=none.* spot:NoSchedule");
        defined.awaitExit(0);

        Command gated = start(api, "run", "-f", JOB, "--name", "gated");
        submit("held", Manifests.job("held", "1"));
        awaitOutput("is Waiting", gated);
        assertThat(start(admin, "approve", "gated").awaitExit(2)).contains("--revision is required");
        Command rejected = start(admin, "reject", "gated", "--revision", "1", "-m", "not today");
        Command cancelled = start(api, "cancel", "held", "--revision", "1");
        Command cordoned = start(admin, "cordon", "spare");
        assertThat(rejected.awaitExit(0)).contains("check gate is Failed for revision 1");
        assertThat(gated.awaitExit(1)).contains("CheckFailed", "not today");
        assertThat(cancelled.awaitExit(0)).contains("Cancelled");
        cordoned.awaitExit(0);

        Command listed = start(api, "get", "clusters", "-l", "env=none", "-o", "yaml");
        Command tokens = start(admin, "get", "tokens");
        Command checks = start(api, "get", "checks");
        start(api, "delete", "held").awaitExit(0);
        assertThat(listed.awaitExit(0))
                .contains("name: spare", "cordoned: true")
                .doesNotContain("sim-ci");
        assertThat(tokens.awaitExit(0)).containsPattern("submitter +" + namespace + " ");
        assertThat(checks.awaitExit(0)).containsPattern("gate +external +true");
        awaitGone("held");
    }

    @Test
    void aServiceThatIsRunAgainStaysOneWorkload(@TempDir Path folder) throws IOException {
        String web = Manifests.deployment("web", 1, "shop:1");
        Path first = Files.writeString(folder.resolve("1.yaml"), web);
        Path second = Files.writeString(folder.resolve("2.yaml"), web.replace("shop:1", "shop:2"));
        Path renamed = Files.writeString(folder.resolve("3.yaml"), Manifests.job("migrate-3", "1") + "---\n" + web);

        start(api, "run", "-f", first.toString()).awaitExit(0);
        assertThat(start(api, "run", "-f", second.toString()).awaitExit(0)).contains("/web revision 2 is Running");
        assertThat(start(api, "apply", "-f", renamed.toString()).awaitExit(1))
                .contains("Deployment web belongs to workload " + namespace + "/web");

        assertThat(api.get("/namespaces/" + namespace + "/workloads")
                        .expect(200)
                        .path("items"))
                .hasSize(1);
        api.post(path("web") + "/cancel?keepServing=true", "").expect(409);
    }

    private Command start(Api as, String... arguments) throws IOException {
        // A build that runs in the background would hand down an ignored SIGINT.
        List<String> words = new ArrayList<>(List.of("env", "--default-signal=INT"));
        words.addAll(Jar.CLI.command(Fleet.REPOSITORY));
        words.addAll(List.of("--namespace", namespace));
        words.addAll(List.of(arguments));
        Map<String, String> settings = Map.of(
                "FEDERATION_URL", as.server().toString(), "FEDERATION_TOKEN", as.token(), "FEDERATION_CA_FILE", "");
        Command command = new Command(settings, words);
        commands.add(command);
        return command;
    }

    private static void awaitOutput(String part, Command... each) {
        for (Command command : each) {
            eventually().untilAsserted(() -> assertThat(command.output()).contains(part));
        }
    }
}
