package dev.federation.lab.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.lab.kube.KubePrograms;
import dev.federation.lab.process.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;

/** Runs the shell lines that users copy, as they are written, in a folder that has the files which they name. */
class ManualIT extends EndToEnd {
    /** How the blocks start that build or start a program. Such a block may call no client. */
    private static final List<String> PROGRAMS = List.of(
            "mvn ",
            "./demo ",
            // RestoreIT runs these.
            "pg_dump ",
            "pg_restore ",
            "federation-server backup ",
            "federation-server restore ",
            "java -jar federation-server",
            "FEDERATION_TOKEN=fed_... KUBECONFIG=",
            "FEDERATION_URL=https://federation.example.com FEDERATION_TOKEN_FILE=");
    /** It needs an http check's open question, and so a server that may call out. */
    private static final String CALLBACK = "curl -H \"Authorization: Bearer $CALLBACK_TOKEN\"";

    private static final Pattern CLIENT = Pattern.compile("(?m)(^|[ (])(curl|api|fedctl) ");
    private static final Pattern HOST = Pattern.compile("://(?!127\\.0\\.0\\.1:)");
    private static final Pattern DEFINITION = Pattern.compile("(?m)^.*\\b(api|fedctl)\\(\\) \\{.*$");

    @TempDir
    Path folder;

    private SimulatedClusters clusters;
    private final Map<String, String> environment = new HashMap<>();

    @BeforeEach
    void beAUser() throws Exception {
        clusters = new SimulatedClusters(fleet);
        clusters.letPodsFinish();
        clusters.join("ci");
        String programs = KubePrograms.find(System.getenv(), System.err::println)
                .directory()
                .toString();
        environment.put(
                "PATH", String.join(":", System.getProperty("java.home") + "/bin", programs, System.getenv("PATH")));
        environment.put("HOME", folder.toString());
        environment.put("KUBECONFIG", east.kubeconfig().toAbsolutePath().toString());
        environment.put("FEDERATION_URL", fleet.server().url().toString());
        environment.put("FEDERATION_CA_FILE", "");
        environment.put("no_proxy", "127.0.0.1");
    }

    @AfterEach
    void leaveTheFleet() {
        clusters.close();
    }

    @Test
    void everyBlockOfTheManualRunsUnlessItIsListed() throws IOException {
        clusters.join("prod");
        environment.put("FEDERATION_TOKEN", fleet.admin().token());
        Files.writeString(
                Files.createDirectory(folder.resolve("federation-data")).resolve("admin-token"),
                fleet.admin().token());
        Files.createSymbolicLink(folder.resolve("federation-cli"), Fleet.REPOSITORY.resolve("federation-cli"));
        Files.createSymbolicLink(folder.resolve("helm"), Fleet.REPOSITORY.resolve("helm"));
        copy("hello-job.yaml", "job.yaml");
        copy("web.yaml", "web.yaml");
        Files.createDirectories(folder.resolve("chart/templates"));
        Files.writeString(folder.resolve("chart/Chart.yaml"), "{apiVersion: v2, name: web, version: 1.0.0}");
        copy("web.yaml", "chart/templates/web.yaml");
        List<ShellBlock> blocks = ShellBlock.all();
        String functions = blocks.stream()
                .flatMap(block -> DEFINITION.matcher(block.text()).results())
                .map(definition -> definition.group() + "\n")
                .collect(Collectors.joining());
        Map<String, String> printed = new HashMap<>();

        for (ShellBlock block : blocks) {
            if (PROGRAMS.stream().anyMatch(block.text().stripLeading()::startsWith)) {
                assertThat(block.text()).doesNotContainPattern(CLIENT);
            } else if (!block.text().startsWith(CALLBACK)) {
                // The fleet has a cluster named east already.
                String lines = block.text()
                        .replace("http://localhost:8080", fleet.server().url().toString())
                        .replaceAll("\\beast\\b", "north");
                printed.merge(block.page(), shell(0, "bash -euo pipefail", functions + lines), String::concat);
                deleteTheShopsService();
            }
        }

        String hello = "Hello from the federation\n";
        assertThat(printed.get("README.md").split(hello, -1)).hasSize(3);
        assertThat(printed.get("pipelines.md").split(hello, -1)).hasSize(3);
        assertThat(printed.get("pipelines.md")).containsPattern("shop/web revision \\d is Running on sim-prod");
        assertThat(printed.get("fedctl.md"))
                .contains("Waiting for check release", "check release is Passed for revision 1");
        assertThat(printed.get("checks.md")).contains("\"phase\":\"Waiting\"", "\"outcome\":\"Passed\"");
        assertThat(printed.get("teams.md"))
                .contains(
                        "check search/release created",
                        "clusterSelector of namespace search",
                        "needs the role admin or approver",
                        "not for the namespace \"shop\"",
                        "search/trial revision 1 is Succeeded on sim-prod",
                        "is revoked");
        assertThat(printed.get("logs.md")).contains(hello);
        assertThat(printed.get("api.md")).contains("\"state\":\"Offline\"");
    }

    @Test
    void eachCiExampleShowsTheLogsAndFailsWithTheContainersCode() throws IOException {
        environment.put(
                "FEDERATION_TOKEN", fleet.admin().issueToken("{\"role\": \"submitter\", \"namespaces\": [\"ci\"]}"));
        environment.put(
                "FEDCTL_URL",
                Fleet.REPOSITORY
                        .resolve("federation-cli/target/fedctl.jar")
                        .toUri()
                        .toString());
        environment.putAll(Map.of("CI_JOB_ID", "7", "CI_JOB_STATUS", "canceled"));
        copy("failing-job.yaml", "job.yaml");
        JsonNode gitlab = yaml("gitlab-ci.yaml").path("test");
        List<String> scripts = List.of(
                yaml("github-actions.yaml").at("/jobs/test/steps/1/run").asString(),
                lines(gitlab.path("script")),
                Files.readString(example("ci/Jenkinsfile")).split("'''", -1)[1]);

        for (String script : scripts) {
            assertThat(shell(3, "sh -e", script)).contains("2 tests failed\n");
        }

        environment.put("CI_JOB_ID", "8");
        fleet.admin()
                .put("/namespaces/ci/workloads/job-8", Manifests.job("too-big", "100"))
                .expect(201);
        assertThat(shell(0, "sh -e", lines(gitlab.path("after_script")))).contains("ci/job-8", "Cancelled");
    }

    /** Several pages deploy a service of this name. */
    private void deleteTheShopsService() {
        String path = "/namespaces/shop/workloads/web";
        fleet.admin().delete(path);
        Fleet.eventually().untilAsserted(() -> fleet.admin().get(path).expect(404));
    }

    private String shell(int exitCode, String shell, String lines) throws IOException {
        assertThat(lines).as("lines that may call only the test's server").doesNotContainPattern(HOST);
        List<String> words = new ArrayList<>(List.of("env", "-C", folder.toString()));
        words.addAll(List.of(shell.split(" ", -1)));
        words.addAll(List.of("-c", lines));
        try (Command command = new Command(environment, words)) {
            return command.awaitExit(exitCode);
        } catch (AssertionError failed) {
            throw new AssertionError("These lines failed:\n" + lines + failed.getMessage(), failed);
        }
    }

    private void copy(String example, String as) throws IOException {
        Files.copy(example(example), folder.resolve(as));
    }

    private static Path example(String name) {
        return Fleet.REPOSITORY.resolve("examples").resolve(name);
    }

    private static JsonNode yaml(String name) throws IOException {
        Object document = new Yaml().load(Files.readString(example("ci/" + name)));
        return Json.MAPPER.valueToTree(document);
    }

    private static String lines(JsonNode script) {
        return script.valueStream().map(JsonNode::asString).collect(Collectors.joining("\n"));
    }
}
