package dev.federation.lab.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.lab.kube.SharedPlanes;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;

@ExtendWith(SharedPlanes.class)
class ChartValuesIT {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            federation-server | databse.url=x                      | databse
            federation-server | replicas=2                         | replicas above 1 need an external database
            federation-server | database.url=postgres://db/x       | /database/url
            federation-server | database.existingSecret=db         | database.url is not set
            federation-server | ingress.enabled=true               | ingress.host must be set
            federation-server | serviceAccount.create=false        | serviceAccount.name must name
            federation-server | ingress.enabled=true,ingress.host=a | ingress.allowPlainHttp=true
            federation-server | tls.enabled=false,tls.existingSecret=a | tls.enabled is false
            federation-server | javaOptions=-Da=$(A) -Dpassword=b  | has a password beside
            federation-server | httpRoute.enabled=true             | httpRoute.hostnames must be set
            cluster-agent     | server.url=http://hub.test         | server.allowPlainHttp=true
            cluster-agent     | server.url=http://localhost.test   | server.allowPlainHttp=true
            cluster-agent     | ca.pem=BEGIN PRIVATE KEY           | no private key
            cluster-agent     | namespaces={ci-*}                  | /namespaces/0
            cluster-agent     | namespaces={kube-system}           | namespaces lists kube-system
            cluster-agent     | namespaces={federation-system}     | namespaces lists federation-system
            cluster-agent     | extraKinds[0].kind=Role            | resource
            cluster-agent     | ca.pem=x,ca.existingSecret=ca      | set only one of ca.pem
            """)
    void aWrongValueIsRefusedByName(String chart, String values, String problem, @TempDir Path home) {
        Tools tools = new Tools(SharedPlanes.west(), home);

        assertThat(tools.run(1, "helm", "template", ChartPod.chart(chart), "-n=federation-system", "--set=" + values))
                .contains(problem);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            federation-server | database.url=jdbc:postgresql://db/f?user=a&password=hunter2
            federation-server | settings.spring.datasource.password=hunter2
            federation-server | extraEnv[0].name=SPRING_DATASOURCE_PASSWORD,extraEnv[0].value=hunter2
            federation-server | extraEnv[0].name=HTTPS_PROXY,extraEnv[0].value=http://a:hunter2@proxy
            federation-server | javaOptions=-Djavax.net.ssl.trustStorePassword=hunter2
            federation-server | extraEnv[0].name=FEDERATION_ENCRYPTIONKEY,extraEnv[0].value=hunter2
            cluster-agent     | proxy.url=http://a:hunter2@proxy:3128
            cluster-agent     | token.value=hunter2
            """)
    void aPasswordIsRenderedOnlyAsASecretsDataAndTheSameEachTime(String chart, String values, @TempDir Path home) {
        Tools tools = new Tools(SharedPlanes.west(), home);

        String rendered = tools.helm("template", ChartPod.chart(chart), "--set=" + values);

        assertThat(rendered).doesNotContain("hunter2").contains("kind: NetworkPolicy");
        assertThat(objects(rendered, "Secret"))
                .flatMap(secret -> secret.path("data").valueStream().toList())
                .map(value -> new String(Base64.getDecoder().decode(value.asString()), StandardCharsets.UTF_8))
                .anyMatch(value -> value.contains("hunter2"));
        assertThat(tools.helm("template", ChartPod.chart(chart), "--set=" + values))
                .isEqualTo(rendered);
    }

    @Test
    void aGatewayAndAnAgentBesideTheServerTrustItsCaUnderANameInItsCertificate(@TempDir Path home) throws IOException {
        Tools tools = new Tools(SharedPlanes.west(), home);
        String values = tools.file("values.yaml", """
                httpRoute: {enabled: true, hostnames: [hub.test], parentRefs: [{name: public, sectionName: https}]}
                """);

        String server = tools.helm("template", "federation-server", ChartPod.chart("federation-server"), "-f", values);
        String agent = tools.helm("template", ChartPod.chart("cluster-agent"));

        String ca = variable(server, "FEDERATION_CA_SECRET");
        List<String> hosts = List.of(variable(server, "FEDERATION_TLS_HOSTS").split(",", -1));
        JsonNode validation = objects(server, "BackendTLSPolicy").get(0).at("/spec/validation");
        assertThat(validation.at("/caCertificateRefs/0/name").asString()).isEqualTo(ca);
        assertThat(validation.path("hostname").asString()).isIn(hosts);
        assertThat(objects(server, "HTTPRoute").get(0).at("/spec/rules/0/backendRefs/0/port"))
                .isEqualTo(objects(server, "Service").get(0).at("/spec/ports/0/port"));
        assertThat(variable(server, "FEDERATION_ADVERTISE_URL")).isEqualTo("https://hub.test");
        URI url = URI.create(variable(agent, "FEDERATION_URL"));
        assertThat(url).hasScheme("https");
        assertThat(url.getHost()).isIn(hosts);
        assertThat(objects(agent, "Deployment")
                        .get(0)
                        .findValue("configMap")
                        .path("name")
                        .asString())
                .isEqualTo(ca);
    }

    private static String variable(String rendered, String name) {
        return objects(rendered, "Deployment").get(0).findValues("env").stream()
                .flatMap(JsonNode::valueStream)
                .filter(variable -> variable.path("name").asString().equals(name))
                .map(variable -> variable.path("value").asString())
                .findFirst()
                .orElseThrow();
    }

    private static List<JsonNode> objects(String rendered, String kind) {
        return StreamSupport.stream(new Yaml().loadAll(rendered).spliterator(), false)
                .<JsonNode>map(Json.MAPPER::valueToTree)
                .filter(object -> object.path("kind").asString("").equals(kind))
                .toList();
    }
}
