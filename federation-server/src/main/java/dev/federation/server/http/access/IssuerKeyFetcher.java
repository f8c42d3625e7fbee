package dev.federation.server.http.access;

import com.nimbusds.jose.jwk.JWKSet;
import dev.federation.api.json.Json;
import dev.federation.api.net.Certificates;
import dev.federation.api.text.Excerpt;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.ops.egress.EgressProxy;
import dev.federation.server.ops.egress.TrustedAuthorities;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.text.ParseException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;
import reactor.netty.ByteBufFlux;
import reactor.netty.http.client.HttpClient;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Gets an issuer's keys, by way of its discovery document. It follows no redirect. */
final class IssuerKeyFetcher {
    private static final Logger LOG = LoggerFactory.getLogger(IssuerKeyFetcher.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final int MAX_BYTES = 1 << 20;

    private final EgressProxy egress;
    private final HttpClient client;

    IssuerKeyFetcher(EgressProxy egress, @Nullable Path caFile) {
        this.egress = egress;
        this.client = TrustedAuthorities.trusting(HttpClient.newConnection(), OidcSettings.CA_FILE, caFile);
    }

    /** A failure is a 503. Only the log has its cause, since the caller is not yet authenticated. */
    Mono<JWKSet> of(OidcSettings.Issuer issuer) {
        return Mono.justOrEmpty(issuer.jwksUrl())
                .switchIfEmpty(discover(issuer.url()))
                .flatMap(this::get)
                .flatMap(json -> Mono.fromCallable(() -> JWKSet.parse(json).toPublicJWKSet()))
                .timeout(TIMEOUT)
                .onErrorMap(failure -> {
                    LOG.warn("Cannot get the keys of the OIDC issuer {}: {}", issuer.name(), describe(failure));
                    return ApiProblem.unavailable("the token cannot be checked, since the server cannot get the keys"
                            + " of its issuer; the server's log says why");
                });
    }

    private Mono<URI> discover(String issuer) {
        return get(URI.create(issuer.replaceFirst("/$", "") + "/.well-known/openid-configuration"))
                .flatMap(json -> Mono.fromCallable(() -> keysUrl(issuer, Json.MAPPER.readTree(json))));
    }

    private static URI keysUrl(String issuer, JsonNode document) throws IOException {
        String named = document.path("issuer").asString("");
        if (!named.equals(issuer)) {
            throw new IOException("its discovery document is that of the issuer " + Excerpt.quoted(named));
        }
        return OidcSettings.safeUrl(document.path("jwks_uri").asString(""))
                .filter(url -> url.getScheme().equals("https") || issuer.startsWith("http:"))
                .orElseThrow(() -> new IOException("its discovery document has no https URL as jwks_uri"));
    }

    private Mono<String> get(URI url) {
        return egress.clientFor(url, client)
                .flatMap(via -> via.get()
                        .uri(url)
                        .response((head, body) -> head.status().code() == 200
                                ? text(body)
                                : Mono.<String>error(new IOException(
                                        url + " answered " + head.status().code())))
                        .single());
    }

    private static Mono<String> text(ByteBufFlux body) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        return body.asByteArray()
                .doOnNext(bytes::writeBytes)
                .any(part -> bytes.size() > MAX_BYTES)
                .flatMap(tooLarge -> tooLarge
                        ? Mono.error(new IOException("its reply is larger than 1 MiB"))
                        : Mono.just(bytes.toString(StandardCharsets.UTF_8)));
    }

    private static String describe(Throwable failure) {
        if (failure instanceof TimeoutException) {
            return "no answer within " + TIMEOUT.toSeconds() + " s";
        }
        if (failure instanceof JacksonException || failure instanceof ParseException) {
            return "its reply is not a discovery document or a key set";
        }
        return Certificates.refusal(failure, OidcSettings.CA_FILE)
                .orElseGet(() -> Excerpt.of(String.valueOf(failure.getMessage()), 300));
    }
}
