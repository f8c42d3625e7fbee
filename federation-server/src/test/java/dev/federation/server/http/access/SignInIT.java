package dev.federation.server.http.access;

import static dev.federation.server.support.Replies.expectProblem;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import dev.federation.server.support.Curl;
import dev.federation.server.support.LocalIssuer;
import dev.federation.server.support.NoBlocking;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.Yaml;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.test.web.reactive.server.WebTestClient;

@Timeout(120)
@ExtendWith(NoBlocking.class)
class SignInIT {
    private static final String WORKLOAD = "/namespaces/oidc/workloads/p";

    private final RunningServer server = RunningServer.shared();
    private final LocalIssuer issuer = RunningServer.SHARED_ISSUER;

    @Test
    void aPipelineSubmitsAndAPersonApprovesUnderTheirOwnNames() {
        Curl admin = new Curl(server);
        Curl pipeline = new Curl(server, issuer.sign(issuer.claims()));
        Curl person = new Curl(
                server,
                issuer.sign(
                        issuer.claims().subject("ann").claim("repository", null).claim("groups", List.of("release"))));
        String passed = "{\"revision\": 1, \"outcome\": \"Passed\"}";
        admin.put("/namespaces/oidc/checks/ok", "{\"type\": \"external\"}");

        assertThat(pipeline.put(WORKLOAD + "?check=ok&clusterSelector=no=where", Yaml.pod("p", 1))
                        .status())
                .isEqualTo(201);
        assertThat(pipeline.get("/namespaces/other/workloads").status()).isEqualTo(403);
        assertThat(pipeline.put(WORKLOAD + "/checks/ok", passed).status()).isEqualTo(403);

        assertThat(person.put(WORKLOAD + "/checks/ok", passed).text("/checks/0/answeredBy"))
                .isEqualTo("oidc local0 ann");
        assertThat(admin.get("/audit?namespace=oidc&name=p").each("subject"))
                .containsExactlyInAnyOrder(
                        "oidc local0 ann", "oidc local0 repo:acme/shop", "oidc local0 repo:acme/shop");
        pipeline.delete(WORKLOAD);
    }

    @Test
    void eachRefusalReachesTheCallerWithItsCause() {
        expectProblem(whoami(issuer.claims().claim("exp", Instant.now().getEpochSecond() - 1)), 401, "expired");
        expectProblem(whoami(issuer.claims().audience("vault")), 401, "audience");
        expectProblem(whoami(issuer.claims().issuer(issuer.url() + "/other")), 401, "issuer");
        expectProblem(whoami(issuer.claims().claim("repository", "else/shop")), 403, "no rule");
        expectProblem(whoami(LocalIssuer.sign(issuer.claims(), LocalIssuer.newKey("first"))), 401, "not signed");
        expectProblem(whoami(new PlainJWT(issuer.claims().build()).serialize()), 401, "none");
        expectProblem(whoami(issuer.claims().issuer(RunningServer.BROKEN_ISSUER.url())), 503, "cannot get the keys");
        whoami(issuer.claims().claim("exp", 253_402_300_799L)).expectStatus().isOk();
    }

    private WebTestClient.ResponseSpec whoami(JWTClaimsSet.Builder claims) {
        return whoami(issuer.sign(claims));
    }

    private WebTestClient.ResponseSpec whoami(String token) {
        return server.client(token).get().uri("/api/v1/whoami").exchange();
    }
}
