package dev.federation.agent.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.agent.AgentSettings;
import dev.federation.api.net.HttpProxy;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

class SettingsTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            url                | ''              | FEDERATION_URL must be
            url                | 127.0.0.1:8080  | FEDERATION_URL must be
            url                | http://hub.test | FEDERATION_ALLOW_PLAIN_HTTP=true
            token              | ''              | set either FEDERATION_TOKEN or
            token              | two words       | must hold one token
            ca-file            | no-such-file    | cannot read FEDERATION_CA_FILE
            ca-file            | pom.xml         | holds no PEM certificate
            allowed-namespaces | ci,*-prod       | "*-prod" is not a namespace
            allowed-kinds      | deployments     | "deployments" is not a kind
            pod-security       | strict          | "strict" is not privileged, baseline or restricted
            allow.namespace-labels | team,*.io  | "*.io" is not a key
            stand-in-image     | my pause        | "my pause" is not the name of an image
            stand-in-priority-class | Low        | "Low" is not the name of a PriorityClass
            """)
    void aWrongSettingIsNamed(String name, String value, String complaint) {
        assertThatThrownBy(() -> settings(Map.of(name, value)))
                .isInstanceOf(AgentSettingException.class)
                .hasMessageContaining(complaint);
    }

    @Test
    void plainHttpGoesToAnotherMachineOrThroughAProxyOnlyIfAllowed() {
        assertThat(settings(Map.of()).proxy()).isNull();
        assertThat(settings(Map.of("url", "http://hub.test", "allow-plain-http", "true"))
                        .proxy())
                .isNotNull();
    }

    @Test
    void theTokenFileIsReadAnewEachTime() throws IOException {
        Path file = Files.writeString(directory.resolve("token"), "first\n");
        AgentSettings settings = settings(Map.of("token", "", "token-file", file.toString()));
        Files.writeString(file, "second\n");
        assertThat(settings.token().get()).isEqualTo("second");
    }

    @Test
    void extraKindsAddToTheDefaults() {
        assertThat(settings(Map.of("extra-kinds", "Role.rbac.authorization.k8s.io"))
                        .limits()
                        .allowedKinds())
                .contains("Pod", "Role.rbac.authorization.k8s.io");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            https://hub.example.com      | ''                    | true
            https://hub.example.com      | other.com,example.com | false
            https://hub.example.com      | .example.com          | false
            https://hub.example.com      | ample.com             | true
            https://hub.example.com      | hub.example.com:443   | false
            https://hub.example.com:8443 | hub.example.com:443   | true
            https://hub.example.com      | *                     | false
            https://192.0.2.7            | 192.0.2.0/24          | false
            https://192.0.2.7            | 192.0.2.128/25        | true
            """)
    void noProxyNamesTheServersThatAreDialledDirectly(URI server, String noProxy, boolean proxied) {
        ProcessEnvironment environment =
                new ProcessEnvironment(Map.of("HTTPS_PROXY", "proxy.example.com:3128", "no_proxy", noProxy));
        assertThat(environment.proxyFor(server))
                .isEqualTo(proxied ? new HttpProxy("proxy.example.com", 3128, null, "") : null);
    }

    @Test
    void aKubeconfigMustBeNamedAndHaveTheContext() throws IOException {
        assertThatThrownBy(() -> new ProcessEnvironment(Map.of()).kubeApi("")).hasMessageContaining("set KUBECONFIG");

        Path file = Files.writeString(directory.resolve("kubeconfig"), """
                current-context: east
                contexts: [{name: east, context: {cluster: east}}, {name: dangling, context: {cluster: none}}]
                clusters: [{name: east, cluster: {server: "https://127.0.0.1:1"}}]
                """);
        ProcessEnvironment environment = new ProcessEnvironment(Map.of("KUBECONFIG", file.toString()));
        assertThatThrownBy(() -> environment.kubeApi("west")).hasMessageContaining("no context named west");
        assertThatThrownBy(() -> environment.kubeApi("dangling")).hasMessageContaining("names no server");
    }

    private static AgentSettings settings(Map<String, String> changes) {
        Map<String, String> values =
                new HashMap<>(Map.of("federation.url", "http://127.0.0.1:1", "federation.token", "t"));
        changes.forEach((name, value) -> values.put("federation." + name, value));
        return new Binder(new MapConfigurationPropertySource(values))
                .bindOrCreate("federation", AgentProperties.class)
                .check(new ProcessEnvironment(Map.of("HTTPS_PROXY", "127.0.0.1:2")));
    }
}
