package dev.federation.lab.e2e.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.agent.link.Dialer;
import dev.federation.agent.link.WebSocketDialer;
import dev.federation.api.client.ClusterChange;
import dev.federation.api.client.FederationClient;
import dev.federation.api.client.FederationException;
import dev.federation.api.client.TokenRequest;
import dev.federation.api.net.HttpProxy;
import dev.federation.api.rest.ClusterState;
import dev.federation.api.wire.ServerMessage;
import dev.federation.lab.kube.SharedPlanes;
import dev.federation.lab.process.Command;
import dev.federation.lab.process.Installed;
import dev.federation.lab.process.Jar;
import dev.federation.lab.process.Ports;
import dev.federation.lab.process.Program;
import dev.federation.lab.process.ServerProcess;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The three packaged programs behind tinyproxy, with a private CA. One story, since the server is its own. */
@ExtendWith(SharedPlanes.class)
class TlsIT {
    private static final Path REPOSITORY = Path.of("..").toAbsolutePath().normalize();
    private static final ConditionFactory SOON =
            Awaitility.await().pollInSameThread().atMost(Duration.ofMinutes(1));

    private final int proxyPort = Ports.free();
    private final String proxyUrl = "http://ci:pass%2Dword@127.0.0.1:" + proxyPort;
    private final List<AutoCloseable> started = new ArrayList<>();

    @TempDir
    Path directory;

    private Authority authority;
    private MockActions actions;
    private ServerProcess server;
    private URI url;

    @BeforeEach
    void needPrograms() {
        Installed.program("tinyproxy");
        Installed.program("openssl");
    }

    @AfterEach
    void stopAll() throws Exception {
        for (int i = started.size() - 1; i >= 0; i--) {
            started.get(i).close();
        }
    }

    @Test
    void agentAndPipelineReachATlsServerThroughAProxy() throws Exception {
        authority = Authority.create(directory.resolve("first"));
        actions = new MockActions(authority.identity());
        started.add(actions);
        startProxy();
        startServer();
        FederationClient admin = new FederationClient(url, server.adminToken(), authority.caFile());

        anAgentJoins(admin);
        theIssuersKeysComeThroughTheProxy();
        aRunOutlastsItsTokens(admin);
        mistakesAreNamed();
        aRenewedCertificateIsServedWithoutARestart();
    }

    private void anAgentJoins(FederationClient admin) throws IOException {
        admin.registerCluster("far", new ClusterChange(null, null, null, null));
        Map<String, String> settings = environment();
        settings.putAll(Map.of(
                "SERVER_ADDRESS", "127.0.0.1",
                "SERVER_PORT", Integer.toString(Ports.free()),
                "KUBECONFIG", SharedPlanes.east().kubeconfig().toString(),
                "FEDERATION_TOKEN", admin.issueToken(TokenRequest.agent("far")).token()));
        try (Command agent = new Command(settings, Jar.AGENT.command(REPOSITORY))) {
            SOON.untilAsserted(() ->
                    assertThat(admin.cluster("far").state()).as(agent.output()).isEqualTo(ClusterState.READY));
        }
        assertThat(tunnelsTo(url)).isPositive();
    }

    private void theIssuersKeysComeThroughTheProxy() throws IOException {
        assertThat(new FederationClient(url, actions.token("federation", 300), authority.caFile()).workloads("ci"))
                .isEmpty();
        assertThat(tunnelsTo(URI.create(actions.issuerUrl()))).isEqualTo(2);
    }

    private void aRunOutlastsItsTokens(FederationClient admin) throws IOException {
        long tunnels = tunnelsTo(url);
        Map<String, String> job = environment();
        job.putAll(actions.jobEnvironment());
        job.put("FEDERATION_GITHUB_AUDIENCE", "federation");
        String manifest = REPOSITORY.resolve("examples/too-big-job.yaml").toString();
        try (Command run = new Command(job, fedctl("run", "-n", "ci", "--name", "long", "-f", manifest))) {
            SOON.until(() -> actions.minted.get() >= 4 || !run.process().isAlive());
            assertThat(run.process().isAlive()).as(run.output()).isTrue();
            admin.cancel("ci", "long", null);

            assertThat(run.awaitExit(1)).contains("Cancelled").doesNotContain("warning:", "error:");
        }
        assertThat(tunnelsTo(url)).isGreaterThan(tunnels);
        Map<String, String> asAdmin = environment();
        asAdmin.put("FEDERATION_TOKEN", server.adminToken());
        assertThat(Command.run(0, asAdmin, fedctl("get", "audit", "long")))
                .containsPattern("Done .* PUT .* long +oidc github repo:acme/shop");
    }

    private void mistakesAreNamed() throws IOException {
        URI otherName = URI.create("https://localhost:" + url.getPort());
        HttpProxy wrongLogin = new HttpProxy("127.0.0.1", proxyPort, "ci", "wrong");
        Map<String, String> settings = environment();
        settings.putAll(Map.of("FEDERATION_TOKEN", "t", "HTTPS_PROXY", "http://127.0.0.1:" + proxyPort));

        assertThat(Command.run(1, settings, fedctl("get", "clusters"))).contains("the proxy wants a user and password");
        assertThatThrownBy(() -> new FederationClient(url, "t").clusters())
                .hasMessageContaining("not trusted; name its authority's PEM file in FEDERATION_CA_FILE");
        assertThatThrownBy(() -> new FederationClient(otherName, "t", authority.caFile()).clusters())
                .hasMessageContaining("for another host name");
        assertThat(dial(url, null, null)).contains("not trusted; name its authority's PEM file in FEDERATION_CA_FILE");
        assertThat(dial(otherName, authority.caFile(), null)).contains("for another host name");
        assertThat(dial(url, authority.caFile(), wrongLogin))
                .contains("through the proxy")
                .doesNotContain("wrong");
    }

    private void aRenewedCertificateIsServedWithoutARestart() throws IOException {
        Authority next = Authority.create(directory.resolve("second"));
        FederationClient trustingNext = new FederationClient(url, server.adminToken(), next.caFile());
        assertThatThrownBy(trustingNext::clusters).hasMessageContaining("not trusted");

        next.mountAt(directory.resolve("tls"));

        SOON.ignoreException(FederationException.class)
                .until(() -> !trustingNext.clusters().isEmpty());
    }

    private void startProxy() throws IOException {
        Path settings = Files.writeString(
                directory.resolve("tinyproxy.conf"), """
                Listen 127.0.0.1
                Port %d
                Timeout 600
                BasicAuth ci pass-word
                LogFile "%s"
                LogLevel Info
                """.formatted(proxyPort, directory.resolve("proxy.log")));
        Files.createFile(directory.resolve("proxy.log"));
        Program proxy = new Program(
                "tinyproxy",
                List.of("tinyproxy", "-d", "-c", settings.toString()),
                directory.resolve("proxy.out"),
                Program.Orphaned.KILL);
        proxy.start();
        started.add(proxy::kill);
        SOON.until(() -> Files.readString(directory.resolve("proxy.log")).contains("Accepting connections"));
    }

    /** It counts as started once the management port answers in plain HTTP. */
    private void startServer() throws IOException {
        Path mount = directory.resolve("tls");
        authority.mountAt(mount);
        server = new ServerProcess(REPOSITORY, directory.resolve("server.log"))
                .with("SERVER_SSL_BUNDLE", "api")
                .with("SPRING_SSL_BUNDLE_PEM_API_KEYSTORE_CERTIFICATE", mount + "/tls.crt")
                .with("SPRING_SSL_BUNDLE_PEM_API_KEYSTORE_PRIVATEKEY", mount + "/tls.key")
                .with("SPRING_SSL_BUNDLE_PEM_API_RELOADONUPDATE", "true")
                .with("SPRING_SSL_BUNDLE_WATCH_FILE_QUIETPERIOD", "200ms")
                .with("HTTPS_PROXY", proxyUrl)
                .with("NO_PROXY", "")
                .with("FEDERATION_OIDC_CA_FILE", authority.caFile().toString())
                .with("FEDERATION_OIDC_ISSUERS_0_NAME", "github")
                .with("FEDERATION_OIDC_ISSUERS_0_URL", actions.issuerUrl())
                .with("FEDERATION_OIDC_ISSUERS_0_AUDIENCE", "federation")
                .with("FEDERATION_OIDC_ISSUERS_0_RULES_0_CLAIMS", "repository=acme/shop")
                .with("FEDERATION_OIDC_ISSUERS_0_RULES_0_ROLE", "submitter")
                .with("FEDERATION_OIDC_ISSUERS_0_RULES_0_NAMESPACES", "ci");
        started.add(server);
        server.start();
        url = URI.create("https://127.0.0.1:" + server.url().getPort());
    }

    private Map<String, String> environment() {
        return new HashMap<>(Map.of(
                "FEDERATION_URL",
                url.toString(),
                "FEDERATION_TOKEN",
                "",
                "FEDERATION_CA_FILE",
                authority.caFile().toString(),
                "HTTPS_PROXY",
                proxyUrl,
                "NO_PROXY",
                ""));
    }

    private long tunnelsTo(URI target) throws IOException {
        return Files.readAllLines(directory.resolve("proxy.log")).stream()
                .filter(line -> line.contains("CONNECT " + target.getAuthority()))
                .count();
    }

    private static List<String> fedctl(String... arguments) {
        return Stream.concat(Jar.CLI.command(REPOSITORY).stream(), Stream.of(arguments))
                .toList();
    }

    /** Why the agent's dialer gives up. */
    private static String dial(URI server, Path caFile, HttpProxy proxy) {
        CompletableFuture<String> why = new CompletableFuture<>();
        new WebSocketDialer(server, () -> "t", caFile, proxy).dial(new Dialer.Listener() {
            @Override
            public void opened(Dialer.Socket socket) {
                socket.close();
            }

            @Override
            public void received(ServerMessage message) {}

            @Override
            public void closed(String reason) {
                why.complete(reason);
            }
        });
        return assertThat(why).succeedsWithin(Duration.ofMinutes(1)).actual();
    }
}
