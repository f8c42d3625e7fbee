package dev.federation.server.http.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.server.ops.settings.StartupException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.mock.env.MockEnvironment;

class OidcSettingsTest {
    private static final String ISSUER = "federation.oidc.issuers[0].";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            name                | ''                       | name must be
            url                 | http://issuer.test       | url must be an https URL
            url                 | http://127.0.0.1.test    | url must be an https URL
            jwks-url            | http://issuer.test/keys  | jwks-url must be an https URL
            audience            | ''                       | audience is required
            audiance            | x                        | audiance is not a setting
            rules[0].claim      | ref=main                 | rules[0].claim is not a setting
            rules[0].claims.ref | main                     | rules[0].claims.ref is not a setting
            rules[0].claims     | ''                       | rules[0].claims must have a condition
            rules[0].claims     | repository=*/*           | rules[0].claims must have a condition
            rules[0].claims     | aud=federation           | rules[0].claims must have a condition
            rules[0].claims     | repository               | rules[0].claims takes claim=value
            rules[0].claims     | repository!=acme/shop    | rules[0].claims takes claim=value
            rules[0].claims     | ref=refs/heads/main      | rules[0].claims must name the owner
            rules[0].claims     | repository=acme*         | rules[0].claims must name the owner
            rules[0].claims     | sub=repo:*:ref:refs/tags | rules[0].claims must name the owner
            rules[0].claims     | sub=environment:prod     | rules[0].claims must name the owner
            rules[0].claims     | sub=job_workflow_ref:a/* | rules[0].claims must name the owner
            rules[0].role       | agent                    | rules[0].role must be admin, submitter
            rules[0].role       | admin                    | rules[0].namespaces: does not apply
            rules[0].namespaces | ''                       | rules[0].namespaces: is required
            rules[0].namespaces | No_Name                  | rules[0].namespaces[0]:
            """)
    void anUnsafeOrMisspeltSettingStopsTheStart(String key, String value, String complaint) {
        MockEnvironment environment = new MockEnvironment()
                .withProperty(ISSUER + "name", "github")
                .withProperty(ISSUER + "url", "https://token.actions.githubusercontent.com")
                .withProperty(ISSUER + "audience", "federation")
                .withProperty(ISSUER + "rules[0].claims", "sub=repo:acme/*")
                .withProperty(ISSUER + "rules[0].role", "viewer")
                .withProperty(ISSUER + "rules[0].namespaces", "ci");
        assertThat(OidcSettings.read(environment).issuers()).hasSize(1);

        environment.setProperty(ISSUER + key, value);

        assertThatThrownBy(() -> OidcSettings.read(environment))
                .isInstanceOf(StartupException.class)
                .hasMessageStartingWith(ISSUER + complaint);
    }

    @Test
    void environmentVariablesWorkAndAreCheckedForSpellingToo() {
        Map<String, Object> variables = new HashMap<>(Map.of(
                "FEDERATION_OIDC_CA_FILE", "ca.pem",
                "FEDERATION_OIDC_ISSUERS_0_NAME", "gitlab",
                "FEDERATION_OIDC_ISSUERS_0_URL", "https://gitlab.com",
                "FEDERATION_OIDC_ISSUERS_0_AUDIENCE", "federation",
                "FEDERATION_OIDC_ISSUERS_0_SUBJECT_CLAIM", "user_login",
                "FEDERATION_OIDC_ISSUERS_0_RULES_0_CLAIMS_0", "project_path=acme/shop",
                "FEDERATION_OIDC_ISSUERS_0_RULES_0_ROLE", "admin"));

        OidcSettings settings = fromVariables(variables);

        assertThat(settings.caFile()).isEqualTo(Path.of("ca.pem"));
        assertThat(settings.issuers().get(0).subjectClaim()).isEqualTo("user_login");
        assertThat(settings.issuers().get(0).rules().get(0).conditions())
                .containsExactly(new ClaimRule.Condition("project_path", "acme/shop"));
        variables.put("FEDERATION_OIDC_ISSUERS_0_RULES_0_CLAIM_1", "ref_protected=true");
        assertThatThrownBy(() -> fromVariables(variables)).hasMessageContaining("claim[1] is not a setting");
    }

    @Test
    void theManualsExampleIsValid() throws IOException {
        String yaml = Files.readString(Path.of("../docs/operate/access.md")).split("```yaml\n|```\n", -1)[2];
        MockEnvironment environment = new MockEnvironment();
        new YamlPropertySourceLoader()
                .load("manual", new ByteArrayResource(yaml.getBytes(StandardCharsets.UTF_8)))
                .forEach(environment.getPropertySources()::addFirst);

        assertThat(OidcSettings.read(environment).issuers())
                .extracting(OidcSettings.Issuer::name)
                .containsExactly("github", "gitlab", "company");
    }

    private static OidcSettings fromVariables(Map<String, Object> variables) {
        MockEnvironment environment = new MockEnvironment();
        environment
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource(
                        StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME, Map.copyOf(variables)));
        return OidcSettings.read(environment);
    }
}
