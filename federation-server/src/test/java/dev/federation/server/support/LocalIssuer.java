package dev.federation.server.support;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** An OIDC issuer on loopback. */
public final class LocalIssuer implements AutoCloseable {
    public static final String AUDIENCE = "https://federation.test";

    public final AtomicInteger requests = new AtomicInteger();
    public volatile JWK key = newKey("first");
    public volatile int status = 200;
    public volatile String discovery;

    private final HttpServer server;

    public LocalIssuer() {
        try {
            server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        discovery = "{\"issuer\": \"%1$s\", \"jwks_uri\": \"%1$s/keys\"}".formatted(url());
        server.createContext("/.well-known/openid-configuration", exchange -> answer(exchange, discovery));
        server.createContext("/keys", exchange -> answer(exchange, new JWKSet(key).toString()));
        server.start();
    }

    public static JWK newKey(String id) {
        try {
            return new ECKeyGenerator(Curve.P_256).keyID(id).generate();
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
    }

    public static String sign(JWTClaimsSet.Builder claims, JWK with) {
        boolean rsa = with instanceof RSAKey;
        SignedJWT token = new SignedJWT(
                new JWSHeader.Builder(rsa ? JWSAlgorithm.RS256 : JWSAlgorithm.ES256)
                        .keyID(with.getKeyID())
                        .build(),
                claims.build());
        try {
            token.sign(rsa ? new RSASSASigner(with.toRSAKey()) : new ECDSASigner(with.toECKey()));
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
        return token.serialize();
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** As {@code name=value}: the shop's main branch submits, and groups approve or view. */
    public List<String> settings(int index) {
        return List.of(
                        "name=local" + index,
                        "url=" + url(),
                        "audience=" + AUDIENCE,
                        "rules[0].claims=repository=acme/*,ref_protected=true",
                        "rules[0].role=submitter",
                        "rules[0].namespaces=oidc",
                        "rules[1].claims=groups=release",
                        "rules[1].role=approver",
                        "rules[1].namespaces=oidc",
                        "rules[2].claims=groups=staff",
                        "rules[2].role=viewer",
                        "rules[2].namespaces=*",
                        "rules[3].claims=groups=payments",
                        "rules[3].role=approver",
                        "rules[3].namespaces=payments")
                .stream()
                .map(setting -> "federation.oidc.issuers[" + index + "]." + setting)
                .toList();
    }

    /** Valid for five minutes, and matched by the first rule. */
    public JWTClaimsSet.Builder claims() {
        return new JWTClaimsSet.Builder()
                .issuer(url())
                .subject("repo:acme/shop")
                .audience(AUDIENCE)
                .claim("exp", Instant.now().getEpochSecond() + 300)
                .claim("repository", "acme/shop")
                .claim("ref_protected", true);
    }

    public String sign(JWTClaimsSet.Builder claims) {
        return sign(claims, key);
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void answer(HttpExchange exchange, String body) throws IOException {
        requests.incrementAndGet();
        try (exchange) {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(StandardCharsets.UTF_8));
        }
    }
}
