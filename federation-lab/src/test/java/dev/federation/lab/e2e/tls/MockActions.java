package dev.federation.lab.e2e.tls;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;

/** What a job of GitHub Actions has for signing in: an issuer, over TLS, and a URL that hands out brief tokens. */
final class MockActions implements AutoCloseable {
    private static final int LIFETIME_SECONDS = 5;

    final AtomicInteger minted = new AtomicInteger();

    private final KeyPair key;
    private final HttpsServer issuer = HttpsServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    private final HttpServer runner = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);

    MockActions(SSLContext identity) throws IOException, GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        key = generator.generateKeyPair();
        byte[] modulus = ((RSAPublicKey) key.getPublic()).getModulus().toByteArray();
        String keys = "{\"keys\": [{\"kty\": \"RSA\", \"kid\": \"k\", \"e\": \"AQAB\", \"n\": \"%s\"}]}"
                .formatted(encode(Arrays.copyOfRange(modulus, 1, modulus.length)));
        String discovery = "{\"issuer\": \"%1$s\", \"jwks_uri\": \"%1$s/keys\"}".formatted(issuerUrl());
        issuer.setHttpsConfigurator(new HttpsConfigurator(identity));
        issuer.createContext("/.well-known/openid-configuration", exchange -> answer(exchange, discovery));
        issuer.createContext("/keys", exchange -> answer(exchange, keys));
        runner.createContext("/id", exchange -> {
            minted.incrementAndGet();
            String audience = exchange.getRequestURI().getQuery().replace("api-version=2&audience=", "");
            answer(exchange, "{\"value\": \"%s\"}".formatted(token(audience, LIFETIME_SECONDS)));
        });
        issuer.start();
        runner.start();
    }

    String issuerUrl() {
        return "https://127.0.0.1:" + issuer.getAddress().getPort();
    }

    Map<String, String> jobEnvironment() {
        return Map.of(
                "ACTIONS_ID_TOKEN_REQUEST_URL",
                "http://127.0.0.1:" + runner.getAddress().getPort() + "/id?api-version=2",
                "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
                "the-jobs-own");
    }

    String token(String audience, int seconds) {
        long now = Instant.now().getEpochSecond();
        String claims = """
                {"iss": "%s", "aud": "%s", "sub": "repo:acme/shop", "repository": "acme/shop", "iat": %d, "exp": %d}
                """.formatted(issuerUrl(), audience, now, now + seconds);
        String signed =
                encode(bytes("{\"alg\": \"RS256\", \"typ\": \"JWT\", \"kid\": \"k\"}")) + "." + encode(bytes(claims));
        try {
            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initSign(key.getPrivate());
            signature.update(bytes(signed));
            return signed + "." + encode(signature.sign());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        issuer.stop(0);
        runner.stop(0);
    }

    private static void answer(HttpExchange exchange, String json) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(bytes(json));
        }
    }

    private static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
