package dev.federation.server.http.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClaimRuleTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            repo:acme/*                   | repo:acme@1/shop@2:ref:main         | acme/shop      | true
            repo:acme/shop:ref:main       | repo:acme@1/shop@2:ref:main         | acme/shop      | true
            repo:acme/shop:ref:main       | repo:acme/shop:ref:main             | acme/shop      | true
            repo:acme/shop                | repo:acme@1/shop@2                  | acme/shop      | true
            repo:acme@1/shop@2:*          | repo:acme@1/shop@2:ref:main         | acme/shop      | true
            repo:acme@1/*                 | repo:acme@1/shop@2:ref:main         | acme/shop      | true
            repo:acme@1/*                 | repo:acme@11/shop@2:ref:main        | acme/shop      | false
            repo:acme@1/shop@2:*          | repo:acme/shop:ref:main             | acme/shop      | false
            repo:acme/*                   | repo:acme-evil@1/shop@2:ref:main    | acme-evil/shop | false
            repo:acme/shop:*              | repo:acme@1/shop2@2:ref:main        | acme/shop2     | false
            repo:acme/shop:ref:main       | repo:acme@1/shop@2:ref:main@3       | acme/shop      | false
            repo:acme/*                   | repo:evil@1/x@2:repo:acme@1/shop@2  | evil/x         | false
            repo:acme/*                   | repo:acme@1/shop@2:ref:main         | evil/x         | false
            """)
    void aRuleByNameMatchesGitHubsSubjectWithIdsAndARuleWithIdsMatchesOnlyThose(
            String pattern, String subject, String repository, boolean matches) {
        assertThat(rule("sub=" + pattern).matches(Map.of("sub", subject, "repository", repository)))
                .isEqualTo(matches);
    }

    @Test
    void idsAreLeftOutOfNoOtherClaim() {
        Map<String, Object> claims =
                Map.of("sub", "repo:acme@1/shop@2", "repository", "acme/shop", "environment", "test");

        assertThat(rule("repository=acme/shop", "environment=repo:acme/shop").matches(claims))
                .isFalse();
    }

    private static ClaimRule rule(String... conditions) {
        return ClaimRule.read(
                "rule",
                new ClaimRule.Written(List.of(conditions), "viewer", List.of("ci")),
                URI.create("https://token.actions.githubusercontent.com"));
    }
}
