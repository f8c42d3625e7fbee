package dev.federation.server.http.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.ops.egress.EgressProxy;
import dev.federation.server.support.LocalIssuer;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.mock.env.MockEnvironment;
import org.springframework.security.authentication.BadCredentialsException;
import reactor.test.scheduler.VirtualTimeScheduler;

/** Against issuers on loopback. The keys age on virtual time. */
@Timeout(60)
class OidcAuthenticatorTest {
    @AutoClose
    private final LocalIssuer issuer = new LocalIssuer();

    @AutoClose
    private final LocalIssuer other = new LocalIssuer();

    private final VirtualTimeScheduler time = VirtualTimeScheduler.create();
    private OidcAuthenticator tokens = trusting(issuer, other);

    @Test
    void aGoodTokenGetsTheRoleAndNamespacesOfItsRuleUntilItExpires() throws Exception {
        issuer.key = new RSAKeyGenerator(2048).keyID("rsa").generate();
        Instant end = Instant.ofEpochSecond(Instant.now().getEpochSecond() + 100);

        Caller caller = signIn(issuer.sign(issuer.claims().claim("exp", end.getEpochSecond())));

        assertThat(caller)
                .isEqualTo(new Caller("oidc local0 repo:acme/shop", Role.SUBMITTER, Set.of("oidc"), null, end));
        assertThat(signIn(other.sign(other.claims())).subject()).isEqualTo("oidc local1 repo:acme/shop");
    }

    @Test
    void theFirstMatchingRuleGivesTheRoleAndOnlyRulesOfThatRoleAddNamespaces() {
        Caller caller = signIn(issuer.sign(issuer.claims()
                .subject("ann\nINFO forged")
                .claim("repository", null)
                .claim("groups", List.of("staff", "payments", "release"))));

        assertThat(caller.role()).isEqualTo(Role.APPROVER);
        assertThat(caller.namespaces()).containsExactlyInAnyOrder("oidc", "payments");
        assertThat(caller.subject()).isEqualTo("oidc local0 ann<U+000A>INFO forged");
    }

    @Test
    void everyConditionOfARuleMustHold() {
        expectProblem(issuer.sign(issuer.claims().claim("ref_protected", "false")), 403, "ref_protected=\"false\"");
        expectProblem(issuer.sign(issuer.claims().claim("repository", "not-acme/shop")), 403, "no rule");
        expectProblem(issuer.sign(issuer.claims().claim("repository", null)), 403, "no repository");
    }

    @Test
    void aRefusalSaysWhichClaimIsWrong() {
        long now = Instant.now().getEpochSecond();

        expectRefusal(issuer.claims().claim("exp", now - 1), "the token expired at");
        expectRefusal(issuer.claims().claim("exp", null), "no exp claim");
        expectRefusal(issuer.claims().claim("nbf", now + 200), "not valid before");
        expectRefusal(issuer.claims().audience("vault"), "audience must be \"https://federation.test\", not \"vault\"");
        expectRefusal(issuer.claims().claim("aud", null), "audience must be");
        expectRefusal(issuer.claims().subject(null), "no sub claim");
        expectRefusal(issuer.claims().claim("exp", "soon"), "well-formed");
    }

    @Test
    void anIssuerThatIsNotConfiguredIsNeverCalled() {
        tokens = trusting(issuer);

        expectRefusal(other.sign(other.claims()), "is not one of federation.oidc.issuers");
        expectRefusal(issuer.claims().issuer(issuer.url() + "/"), "is not one of");

        assertThat(other.requests).hasValue(0);
        assertThat(issuer.requests).hasValue(0);
    }

    @Test
    void onlyTheIssuersOwnKeyAndAnAsymmetricAlgorithmWillDo() throws Exception {
        SignedJWT symmetric = new SignedJWT(
                new JWSHeader.Builder(JWSAlgorithm.HS256).keyID("first").build(),
                issuer.claims().build());
        symmetric.sign(new MACSigner(issuer.key.toPublicJWK().toJSONString()));

        expectRefusal(other.sign(issuer.claims()), "not signed by a key of its issuer");
        expectRefusal(new PlainJWT(issuer.claims().build()).serialize(), "its alg is \"none\"");
        expectRefusal(symmetric.serialize(), "its alg is \"HS256\"");
        expectRefusal("eyJ.a.b", "well-formed");
    }

    @Test
    void aRotatedKeyIsTakenOnFirstSightAndTheOldOneNoLonger() {
        String old = issuer.sign(issuer.claims());
        signIn(old);
        issuer.key = LocalIssuer.newKey("second");

        CompletableFuture<Caller> early =
                tokens.caller(issuer.sign(issuer.claims())).toFuture();
        time.advanceTimeBy(IssuerKeyCache.PAUSE);

        assertThat(early.join().role()).isEqualTo(Role.SUBMITTER);
        time.advanceTimeBy(IssuerKeyCache.PAUSE);
        expectRefusal(old, "not signed by a key");
    }

    @Test
    void aWithdrawnKeyStopsWorkingThoughNobodyShowsANewOne() {
        String old = issuer.sign(issuer.claims());
        signIn(old);
        issuer.key = LocalIssuer.newKey("second");
        assertThat(signIn(old).role()).isEqualTo(Role.SUBMITTER);

        time.advanceTimeBy(IssuerKeyCache.FRESH_FOR);

        expectRefusal(old, "not signed by a key");
    }

    @Test
    void unknownKeyIdsShareOneFetchAfterAPauseAndHoldUpNoKnownKey() {
        String good = issuer.sign(issuer.claims());
        signIn(good);
        issuer.requests.set(0);

        List<CompletableFuture<Caller>> unknown = IntStream.range(0, 20)
                .mapToObj(i -> LocalIssuer.sign(issuer.claims(), LocalIssuer.newKey("made-up-" + i)))
                .map(token -> tokens.caller(token).toFuture())
                .toList();
        signIn(good);
        assertThat(issuer.requests).hasValue(0);
        time.advanceTimeBy(IssuerKeyCache.PAUSE);

        unknown.forEach(each -> assertThatThrownBy(each::join).hasCauseInstanceOf(BadCredentialsException.class));
        assertThat(issuer.requests).as("discovery and keys, once").hasValue(2);
    }

    @Test
    void anIssuerThatIsDownGives503ForItsOwnTokensOnlyAndIsNotHammered() {
        issuer.status = 500;
        String token = issuer.sign(issuer.claims());

        expectProblem(token, 503, "cannot get the keys");
        expectProblem(token, 503, "cannot get the keys");
        assertThat(issuer.requests).hasValue(1);
        assertThat(signIn(other.sign(other.claims())).role()).isEqualTo(Role.SUBMITTER);

        issuer.status = 200;
        time.advanceTimeBy(IssuerKeyCache.PAUSE);
        assertThat(signIn(token).role()).isEqualTo(Role.SUBMITTER);
    }

    @Test
    void knownKeysOutlastAnOutageButNotForEver() {
        String token = issuer.sign(issuer.claims());
        signIn(token);
        issuer.status = 503;

        time.advanceTimeBy(IssuerKeyCache.FRESH_FOR);
        assertThat(signIn(token).role()).isEqualTo(Role.SUBMITTER);

        time.advanceTimeBy(IssuerKeyCache.KEPT_FOR);
        expectProblem(token, 503, "cannot get the keys");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"<html>", "{\"issuer\": \"%1$s/else\", \"jwks_uri\": \"%1$s/keys\"}", "{\"issuer\": \"%s\"}"})
    void aWrongDiscoveryDocumentIsNotFollowed(String document) {
        issuer.discovery = document.replace("%1$s", issuer.url()).replace("%s", issuer.url());

        expectProblem(issuer.sign(issuer.claims()), 503, "cannot get the keys");

        assertThat(issuer.requests).hasValue(1);
    }

    private OidcAuthenticator trusting(LocalIssuer... issuers) {
        MockEnvironment environment = new MockEnvironment();
        IntStream.range(0, issuers.length)
                .boxed()
                .flatMap(index -> issuers[index].settings(index).stream())
                .map(setting -> setting.split("=", 2))
                .forEach(parts -> environment.setProperty(parts[0], parts[1]));
        return new OidcAuthenticator(OidcSettings.read(environment), new EgressProxy(environment), time);
    }

    private Caller signIn(String token) {
        assertThat(OidcAuthenticator.looksLikeJwt(token)).isTrue();
        return tokens.caller(token).block();
    }

    private void expectRefusal(JWTClaimsSet.Builder claims, String why) {
        expectRefusal(issuer.sign(claims), why);
    }

    private void expectRefusal(String token, String why) {
        assertThatThrownBy(() -> signIn(token))
                .isInstanceOf(BadCredentialsException.class)
                .hasMessageContaining(why);
    }

    private void expectProblem(String token, int status, String why) {
        assertThatThrownBy(() -> signIn(token)).isInstanceOfSatisfying(ApiProblem.class, problem -> {
            assertThat(problem.status().value()).isEqualTo(status);
            assertThat(problem.detail()).contains(why);
        });
    }
}
