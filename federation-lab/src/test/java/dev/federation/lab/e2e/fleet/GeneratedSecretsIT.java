package dev.federation.lab.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.client.FederationClient;
import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.kube.SharedPlanes;
import dev.federation.lab.process.AgentProcess;
import dev.federation.lab.process.Command;
import dev.federation.lab.process.Directories;
import dev.federation.lab.process.Jar;
import dev.federation.lab.process.Program;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The keys and the CA that the server's chart has its init container create. */
@ExtendWith(SharedPlanes.class)
class GeneratedSecretsIT {
    private static final String SERVER = "federation-server";
    private static final String CHART = ChartPod.chart(SERVER);
    private static final String NO_PODS = "--set=replicas=0";

    private final KubeControlPlane plane = SharedPlanes.west();
    private final String home = "hub-" + UUID.randomUUID().toString().substring(0, 8);
    private final String inHome = "--namespace=" + home;

    @TempDir
    Path folder;

    private Tools tools;

    @BeforeEach
    void createTheNamespace() {
        tools = new Tools(plane, folder);
        tools.kubectl("create", "namespace", home);
    }

    @Test
    void theDefaultsAppliedAsArgoCdDoesGiveTlsAndAnAgentJoinsWithNothingMore() throws IOException {
        String rendered = tools.helm("template", SERVER, CHART, inHome, NO_PODS);
        assertThat(tools.helm("template", SERVER, CHART, inHome, NO_PODS)).isEqualTo(rendered);
        String file = tools.file("rendered.yaml", rendered);
        tools.kubectl("apply", "-f", file);
        Stream.of("a", "b")
                .map(this::pod)
                .map(replica ->
                        CompletableFuture.runAsync(() -> replica.runInitContainer(0), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
        List<Map<String, String>> generated = List.of(secret("keys"), secret("ca"));

        ChartPod pod = pod("a");
        Path logs = Directories.emptied(Path.of("target/logs/generated-secrets"));
        Program server =
                Jar.SERVER.program(Fleet.REPOSITORY, Jar.QUICK_START, pod.environment(), logs.resolve("server.log"));
        server.start();
        try {
            server.awaitReady(pod::passesItsProbes);
            String ca = tools.file(
                    "ca.crt",
                    tools.kubectl("get", "configmap", SERVER + "-ca", inHome, "-o=jsonpath={.data.ca\\.crt}"));
            URI url = URI.create("https://" + pod.address("api"));
            String admin = pod.environment().get("FEDERATION_ADMIN_TOKEN");
            assertThatThrownBy(new FederationClient(url, admin)::clusters).hasMessageContaining("is not trusted");
            assertThat(asTheService(pod.address("api"), "/", ca)).contains("is serving");
            assertThat(asTheService(pod.address("management"), "/actuator/prometheus", ca))
                    .contains("federation_turn_age_seconds");
            joinAnAgent(url, admin, ca, logs);
        } finally {
            server.stop();
        }

        String account = "--as=system:serviceaccount:" + home + ":" + SERVER;
        assertThat(tools.run(1, "kubectl", "create", "secret", "generic", "other", inHome, account))
                .contains("forbidden");
        assertThat(tools.run(1, "kubectl", "get", "secret", "cluster-agent-token", inHome, account))
                .contains("forbidden");
        tools.kubectl("delete", "-f", file, "--wait=false");
        tools.kubectl("delete", "all,secrets", inHome, "-l=app.kubernetes.io/instance=" + SERVER, "--wait=false");
        assertThat(List.of(secret("keys"), secret("ca"))).isEqualTo(generated);
    }

    @Test
    void anUpgradeFromTheFirstReleaseKeepsItsKeyAndToken() {
        tools.helm("install", SERVER, "src/test/resources/charts/federation-server-0.1.0.tgz", inHome, NO_PODS);
        Map<String, String> keys = secret("keys");

        tools.helm("upgrade", SERVER, CHART, inHome, "--reuse-values");
        pod("a").runInitContainer(0);
        assertThat(pod("a").environment()).containsKey("FEDERATION_TLS_CA_KEY");
        tools.helm("upgrade", SERVER, CHART, inHome, NO_PODS);
        tools.helm("uninstall", SERVER, inHome);

        assertThat(secret("keys")).isEqualTo(keys).containsKeys("admin-token", "encryption-key");
    }

    private void joinAnAgent(URI url, String admin, String ca, Path logs) throws IOException {
        String fedctl = "'" + String.join("' '", Jar.CLI.command(Fleet.REPOSITORY)) + "'";
        String join = " cluster join member --set replicas=0,standIns.priorityClass.create=false --agent-namespace ";
        Command.run(
                0,
                Map.of(
                        "PATH",
                        tools.programs().directory() + ":" + System.getenv("PATH"),
                        "HOME",
                        folder.toString(),
                        "KUBECONFIG",
                        plane.kubeconfig().toString(),
                        "FEDERATION_HOME",
                        Fleet.REPOSITORY.toString(),
                        "FEDERATION_URL",
                        url.toString(),
                        "FEDERATION_TOKEN",
                        admin,
                        "FEDERATION_CA_FILE",
                        ca,
                        "NO_PROXY",
                        "127.0.0.1"),
                List.of("bash", "-eo", "pipefail", "-c", fedctl + join + home + " | sh"));
        ChartPod pod = new ChartPod(plane, home, "cluster-agent", folder.resolve("agent"));
        try (AgentProcess agent = pod.agent(logs.resolve("agent.log"))) {
            agent.start();
            agent.awaitJoined(pod::passesItsProbes);
        } finally {
            tools.helm("uninstall", "cluster-agent", inHome);
        }
    }

    /** Connects to the address on loopback, and checks the certificate against the Service's name. */
    private String asTheService(String address, String path, String ca) throws IOException {
        String url = "https://" + SERVER + "." + home + ".svc" + path;
        return Command.run(
                0,
                Map.of(),
                List.of("curl", "-sSf", "--noproxy", "*", "--cacert", ca, "--connect-to", "::" + address, url));
    }

    private ChartPod pod(String name) {
        return new ChartPod(plane, home, SERVER, folder.resolve(name));
    }

    private Map<String, String> secret(String suffix) {
        return plane.client()
                .secrets()
                .inNamespace(home)
                .withName(SERVER + "-" + suffix)
                .require()
                .getData();
    }
}
