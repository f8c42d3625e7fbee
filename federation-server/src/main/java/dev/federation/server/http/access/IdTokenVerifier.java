package dev.federation.server.http.access;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.jwk.source.JWKSecurityContextJWKSet;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jwt.SignedJWT;
import dev.federation.api.text.Excerpt;
import dev.federation.server.http.problem.ApiProblem;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.oauth2.core.OAuth2TokenValidatorResult;
import org.springframework.security.oauth2.jwt.BadJwtException;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.NimbusReactiveJwtDecoder;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Checks the ID tokens of one issuer, and maps their claims to a caller. */
final class IdTokenVerifier {
    /** Asymmetric only: with a shared secret, whoever can read the issuer's keys could sign. */
    static final Set<JWSAlgorithm> ALGORITHMS = Set.of(
            JWSAlgorithm.RS256,
            JWSAlgorithm.RS384,
            JWSAlgorithm.RS512,
            JWSAlgorithm.PS256,
            JWSAlgorithm.PS384,
            JWSAlgorithm.PS512,
            JWSAlgorithm.ES256,
            JWSAlgorithm.ES384,
            JWSAlgorithm.ES512);

    /** For an issuer whose clock is ahead. Expiry has no such allowance. */
    private static final Duration EARLY = Duration.ofMinutes(1);

    private static final int LONGEST_SUBJECT = 400;

    private final OidcSettings.Issuer issuer;
    private final NimbusReactiveJwtDecoder decoder;

    IdTokenVerifier(OidcSettings.Issuer issuer, IssuerKeyCache keys) {
        this.issuer = issuer;
        this.decoder = NimbusReactiveJwtDecoder.withJwkSource(
                        token -> keys.withId(token.getHeader().getKeyID()).flatMapMany(Flux::fromIterable))
                .jwtProcessorCustomizer(processor -> processor.setJWSKeySelector(
                        new JWSVerificationKeySelector<>(ALGORITHMS, new JWKSecurityContextJWKSet())))
                .build();
        // The claims are checked below, where each refusal can say what is wrong.
        decoder.setJwtValidator(token -> OAuth2TokenValidatorResult.success());
    }

    /** Takes a token whose {@code iss} is this issuer's. */
    Mono<Caller> caller(SignedJWT token) {
        return decoder.decode(token.getParsedString())
                .onErrorMap(
                        BadJwtException.class,
                        refused -> new BadCredentialsException(
                                "the token is not signed by a key of its issuer, or its claims are malformed"))
                // The decoder wraps a failure to get the keys.
                .onErrorMap(failure -> failure.getCause() instanceof ApiProblem unavailable ? unavailable : failure)
                .map(verified -> admit(verified, validUntil(verified)));
    }

    private Instant validUntil(Jwt token) {
        Instant now = Instant.now();
        Instant expiresAt = token.getExpiresAt();
        Instant notBefore = token.getNotBefore();
        List<String> audience = token.getAudience();
        if (expiresAt == null) {
            throw new BadCredentialsException("the token has no exp claim, and one that never expires is refused");
        }
        if (!now.isBefore(expiresAt)) {
            throw new BadCredentialsException("the token expired at " + expiresAt);
        }
        if (notBefore != null && now.plus(EARLY).isBefore(notBefore)) {
            throw new BadCredentialsException("the token is not valid before " + notBefore);
        }
        if (audience == null || !audience.contains(issuer.audience())) {
            throw new BadCredentialsException("the token's audience must be " + Excerpt.quoted(issuer.audience())
                    + (audience == null ? "" : ", not " + Excerpt.quoted(String.join(" ", audience))));
        }
        return expiresAt;
    }

    /** The first rule that matches gives the role, and all that match with that role give their namespaces. */
    private Caller admit(Jwt token, Instant expiresAt) {
        if (!(token.getClaims().get(issuer.subjectClaim()) instanceof String who) || who.isBlank()) {
            throw new BadCredentialsException("the token has no " + issuer.subjectClaim() + " claim to say who calls");
        }
        List<ClaimRule> matching = issuer.rules().stream()
                .filter(rule -> rule.matches(token.getClaims()))
                .toList();
        if (matching.isEmpty()) {
            throw ApiProblem.forbidden("the token is valid, but no rule of the issuer " + issuer.name()
                    + " matches its claims: " + testedClaims(token));
        }
        Role role = matching.get(0).role();
        Set<String> namespaces = matching.stream()
                .filter(rule -> rule.role() == role)
                .flatMap(rule -> rule.namespaces().stream())
                .collect(Collectors.toUnmodifiableSet());
        String subject = "oidc " + issuer.name() + " " + Excerpt.of(who, LONGEST_SUBJECT);
        return new Caller(subject, role, namespaces, null, expiresAt);
    }

    /** Lists the token's values of the claims that rules test. It does not reveal which values the rules want. */
    private String testedClaims(Jwt token) {
        return issuer.rules().stream()
                .flatMap(rule -> rule.conditions().stream())
                .map(ClaimRule.Condition::claim)
                .distinct()
                .map(claim -> token.hasClaim(claim)
                        ? claim + "="
                                + Excerpt.quoted(
                                        String.valueOf(token.getClaims().get(claim)))
                        : "no " + claim)
                .collect(Collectors.joining(", "));
    }
}
