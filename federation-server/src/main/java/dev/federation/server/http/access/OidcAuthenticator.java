package dev.federation.server.http.access;

import com.nimbusds.jwt.JWT;
import com.nimbusds.jwt.JWTParser;
import com.nimbusds.jwt.SignedJWT;
import dev.federation.api.text.Excerpt;
import dev.federation.server.ops.egress.EgressProxy;
import java.text.ParseException;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.core.env.Environment;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Authenticates OIDC ID tokens. A token's {@code iss} only picks among the configured issuers: the server never calls a
 * URL that a token names.
 */
@Component
final class OidcAuthenticator {
    private static final Pattern JWT_FORM = Pattern.compile("eyJ[\\w-]*\\.[\\w-]*\\.[\\w.-]*");

    private final Map<String, IdTokenVerifier> byUrl;

    @Autowired
    OidcAuthenticator(Environment environment, EgressProxy egress) {
        this(OidcSettings.read(environment), egress, Schedulers.parallel());
    }

    OidcAuthenticator(OidcSettings settings, EgressProxy egress, Scheduler time) {
        IssuerKeyFetcher fetch = new IssuerKeyFetcher(egress, settings.caFile());
        byUrl = settings.issuers().stream()
                .collect(Collectors.toUnmodifiableMap(
                        OidcSettings.Issuer::url,
                        issuer -> new IdTokenVerifier(issuer, new IssuerKeyCache(fetch.of(issuer), time))));
    }

    static boolean looksLikeJwt(String token) {
        return JWT_FORM.matcher(token).matches();
    }

    /** Fails with a {@link BadCredentialsException}, with 403 if no rule matches, or with 503 if the issuer is down. */
    Mono<Caller> caller(String text) {
        return Mono.defer(() -> {
            SignedJWT token;
            String url;
            try {
                token = signed(JWTParser.parse(text));
                url = Objects.requireNonNullElse(token.getJWTClaimsSet().getIssuer(), "");
            } catch (ParseException malformed) {
                throw new BadCredentialsException("the token is not a well-formed JWT");
            }
            IdTokenVerifier issuer = byUrl.get(url);
            if (issuer == null) {
                throw new BadCredentialsException(
                        "the token's issuer " + Excerpt.quoted(url) + " is not one of federation.oidc.issuers");
            }
            return issuer.caller(token);
        });
    }

    private static SignedJWT signed(JWT token) {
        if (token instanceof SignedJWT signed
                && IdTokenVerifier.ALGORITHMS.contains(signed.getHeader().getAlgorithm())) {
            return signed;
        }
        throw new BadCredentialsException("the token must be signed with RSA or ECDSA, and its alg is "
                + Excerpt.quoted(token.getHeader().getAlgorithm().getName()));
    }
}
