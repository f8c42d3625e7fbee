package dev.federation.cli.command.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.cli.ScriptedServerTestBase;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real shell runs the printed lines, with functions for kubectl and Helm. HelmIT uses the real ones. */
class JoinCommandTest extends ScriptedServerTestBase {
    private static final String AWKWARD = "it's $(echo a) `b` \"c\" \\ *\n{d,e}";

    @TempDir
    Path folder;

    @Test
    void awkwardWordsReachTheProgramsAsTheyWereGivenAndTheTokenIsNoArgument() throws Exception {
        grantTheRegistration();

        assertThat(fedctl("cluster", "join", "east", "--labels=a=b", "--context", AWKWARD, "--chart", AWKWARD))
                .isZero();

        assertThat(server.requests)
                .containsExactly(
                        "PUT /api/v1/clusters/east {\"labels\":{\"a\":\"b\"}}",
                        "POST /api/v1/tokens {\"role\":\"agent\",\"cluster\":\"east\"}");
        assertThat(argumentsSeen(0))
                .contains("[--context=" + AWKWARD + "]", "[--kube-context=" + AWKWARD + "]", "[" + AWKWARD + "]")
                .doesNotContain("fed_secret", "ZmVkX3NlY3JldA");
        assertThat(out()).contains("ZmVkX3NlY3JldA==");
        assertThat(err.toString()).contains("token t1 is issued", "warning: a pod cannot reach");
    }

    @Test
    void helmDoesNotRunIfKubectlFails() throws Exception {
        grantTheRegistration();

        assertThat(fedctl("cluster", "join", "east", "--url=https://hub.example.com"))
                .isZero();

        assertThat(argumentsSeen(1)).contains("[apply]").doesNotContain("[upgrade]");
        assertThat(err.toString()).doesNotContain("warning");
    }

    @Test
    void aPrivateKeyBesideTheCertificatesIsLeftOut() throws Exception {
        grantTheRegistration();
        Path file =
                Files.writeString(folder.resolve("both.pem"), pem("PRIVATE KEY", "a2V5") + pem("CERTIFICATE", "Y2E="));

        assertThat(fedctl("cluster", "join", "east", "--ca-file", file.toString()))
                .isZero();

        assertThat(out()).contains("\n    Y2E=\n", "ca.existingConfigMap").doesNotContain("a2V5", "PRIVATE");
    }

    @Test
    void anAgentIsGivenPlainHttpOnlyIfThatIsAllowed() throws Exception {
        assertThat(fedctl("cluster", "join", "east", "--url=http://hub.test")).isNotZero();
        assertThat(err.toString()).contains("FEDERATION_ALLOW_PLAIN_HTTP=true");
        assertThat(server.requests).isEmpty();

        grantTheRegistration();
        environment.put("FEDERATION_ALLOW_PLAIN_HTTP", "true");
        assertThat(fedctl("cluster", "join", "east", "--url=http://hub.test")).isZero();
        assertThat(argumentsSeen(0)).contains("[--set=server.allowPlainHttp=true]");
    }

    private void grantTheRegistration() {
        server.reply(201, "{\"name\": \"east\", \"state\": \"Pending\"}")
                .reply(201, "{\"id\": \"t1\", \"token\": \"fed_secret\"}");
    }

    private String argumentsSeen(int kubectlExitCode) throws Exception {
        String programs = "kubectl() { printf '[%s]' \"$@\"; return " + kubectlExitCode + "; }\n"
                + "helm() { printf '[%s]' \"$@\"; }\n";
        Process shell = new ProcessBuilder("sh", "-c", programs + out()).start();
        String seen = new String(shell.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(shell.waitFor()).isEqualTo(kubectlExitCode);
        return seen;
    }

    private static String pem(String type, String body) {
        return "-----BEGIN %1$s-----\r\n%2$s\r\n-----END %1$s-----\r\n".formatted(type, body);
    }
}
