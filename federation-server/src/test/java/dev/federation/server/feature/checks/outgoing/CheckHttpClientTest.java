package dev.federation.server.feature.checks.outgoing;

import static dev.federation.server.feature.checks.kind.RunningCheck.client;
import static dev.federation.server.feature.checks.kind.RunningCheck.definition;
import static dev.federation.server.feature.checks.kind.RunningCheck.input;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.json.InvalidField;
import dev.federation.server.feature.checks.kind.PauseAwareScheduler;
import dev.federation.server.ops.settings.StartupException;
import dev.federation.server.support.Receiver;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;

@Timeout(60)
class CheckHttpClientTest {
    @AutoClose
    private final Receiver receiver = new Receiver();

    private static CompletableFuture<CallResult> post(CheckHttpClient client, String url) {
        return post(client, url, Map.of());
    }

    private static CompletableFuture<CallResult> post(CheckHttpClient client, String url, Map<String, String> labels) {
        return client.endpoint(definition(Map.of("url", url)))
                .post(input(7, labels), Map.of(), new byte[] {'x'})
                .toFuture();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            http://other.test/                 | is not in the server's setting federation.checks.allowed-hosts
            http://scan.test/                  | scan.test:80 is not in
            http://scan.test:443/              | use https, or list http://scan.test:443 in the server's setting
            https://scan.test:8443/            | scan.test:8443 is not in
            https://other.test?scan.test       | other.test:443 is not in
            https://scan.test@other.test/      | no user or password
            https://me:s3cret@scan.test/       | no user or password
            https://other.test#.scan.test      | no fragment
            https://other.test\\.scan.test/    | is not a URL
            https://{{name}}.scan.test/        | not in its host
            https://scan.test:{{revision}}/    | not in its host
            https://scan.test{{name}}          | not in its host
            https://scan.test/{{s}}?k=s3cret   | unknown placeholder "s"
            https://scan.test/{{name           | no }} closes
            https://scan.test/a b?k=s3cret     | is not a URL
            https://scan.test/é                | must be ASCII
            https://scan.test:65536/           | must be an http or https URL
            https:///path                      | must be an http or https URL
            ftp://scan.test/                   | must be an http or https URL
            """)
    void aUrlIsRefusedWithItsCause(String url, String cause) {
        assertThatThrownBy(() -> client("allowed-hosts=scan.test:443").endpoint(definition(Map.of("url", url))))
                .isInstanceOf(InvalidField.class)
                .hasMessageStartingWith("url: ")
                .hasMessageContaining(cause)
                .hasMessageNotContaining("s3cret");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Host              | s3cret           | only the server may set
            content-length    | s3cret           | only the server may set
            Webhook-Signature | s3cret           | only the server may set
            Two words         | s3cret           | not the name of a header
            x-team            | s3cret           | given twice
            X-Key             | 's3cret\r\nX: y' | printable ASCII on one line
            X-Key             | ''               | printable ASCII on one line
            """)
    void aHeaderIsRefusedWithoutItsValue(String name, String value, String cause) {
        Map<String, ?> settings = Map.of("url", receiver.url(), "headers", Map.of(name, value, "X-Team", "a"));

        assertThatThrownBy(() -> client().endpoint(definition(settings)))
                .hasMessageContaining(cause)
                .hasMessageNotContaining("s3cret");
    }

    @Test
    void theWorkloadsTextStaysOnePartOfTheUrl() throws Exception {
        String url = receiver.url() + "/{{namespace}}/{{labels.a/b}}?in={{cluster}}&r={{revision}}&l={{labels.a/b}}";
        try (CheckHttpClient client = client()) {
            CompletableFuture<CallResult> reply = post(client, url, Map.of("a/b", "../x?y&z=#%2F {{name}}é"));

            Receiver.Request request = receiver.next();
            request.answer(200, "{}");
            String encoded = "..%2Fx%3Fy%26z%3D%23%252F%20%7B%7Bname%7D%7D%C3%A9";
            assertThat(request.uri()).isEqualTo("/shop/" + encoded + "?in=east&r=7&l=" + encoded);
            assertThat(reply.get()).isInstanceOf(CallResult.Received.class);
            assertThatThrownBy(() -> post(client, url, Map.of("a/b", ".."))).hasMessageContaining("another path");
            assertThatThrownBy(() -> post(client, url, Map.of("a/b", ""))).hasMessageContaining("no value");
        }
    }

    @Test
    void aReplyIsReadUpToTheLimitAndNoFurther() throws Exception {
        try (CheckHttpClient client = client("max-reply-bytes=10")) {
            CompletableFuture<CallResult> fits = post(client, receiver.url());
            receiver.next().answer(200, "\"12345678\"");
            CompletableFuture<CallResult> endless = post(client, receiver.url());
            receiver.next().answerForever(Flux.just("\"12345678\"", " "));

            assertThat(((CallResult.Received) fits.get()).json().stringValue()).isEqualTo("12345678");
            assertThat((CallResult.Received) endless.get())
                    .matches(reply -> reply.tooLarge() && reply.json().isMissingNode());
        }
    }

    @Test
    void aHostThatStallsInItsBodyRunsOutOfTimeAndFreesItsTurn() throws Exception {
        PauseAwareScheduler time = new PauseAwareScheduler(Instant.EPOCH);
        try (CheckHttpClient client = client(time, "call-timeout=1m", "max-calls-per-host=1")) {
            CompletableFuture<CallResult> stalled = post(client, receiver.url());
            receiver.next().answerForever(Flux.just("{"));
            CompletableFuture<CallResult> queued = post(client, receiver.url());

            assertThat(time.skip()).hasMinutes(1);
            assertThat(stalled.get()).isEqualTo(new CallResult.NoReply("did not answer within 1m"));
            receiver.next().answer(200, "{}");
            assertThat(queued.get()).isInstanceOf(CallResult.Received.class);
        }
    }

    @Test
    void callsToOneHostTakeTurnsAndHoldUpNoOtherHost() throws Exception {
        try (CheckHttpClient client = client("max-calls-per-host=1");
                Receiver other = new Receiver()) {
            CompletableFuture<CallResult> first = post(client, receiver.url() + "/first");
            Receiver.Request held = receiver.next();
            CompletableFuture<CallResult> second = post(client, receiver.url() + "/second");
            CompletableFuture<CallResult> elsewhere = post(client, other.url());
            other.next().answer(200, "{}");
            assertThat(elsewhere.get()).isInstanceOf(CallResult.Received.class);
            assertThat(receiver.unread()).isEmpty();

            held.answer(200, "{}");
            receiver.next().answer(200, "{}");
            assertThat(second.get()).isEqualTo(first.get()).isInstanceOf(CallResult.Received.class);
        }
    }

    @Test
    void aPrivateAuthorityIsTrustedOnlyIfNamedAndOnlyForTheCertificatesHost(@TempDir Path directory) throws Exception {
        Path pem = directory.resolve("ca.pem");
        SslContext identity = selfSigned(directory.resolve("keys.p12"), pem);
        try (Receiver tls = new Receiver(server -> server.secure(spec -> spec.sslContext(identity)));
                CheckHttpClient trusting = client("ca-file=" + pem, "allowed-hosts=127.0.0.1,localhost");
                CheckHttpClient wary = client()) {
            CompletableFuture<CallResult> trusted = post(trusting, "https://" + tls.host());
            tls.next().answer(200, "{}");
            CompletableFuture<CallResult> plain = post(trusting, receiver.url());
            receiver.next().answer(200, "{}");

            assertThat(trusted.get()).isEqualTo(plain.get()).isInstanceOf(CallResult.Received.class);
            assertThat(post(wary, "https://" + tls.host()).get())
                    .isEqualTo(post(trusting, "https://localhost:" + tls.port()).get())
                    .asString()
                    .contains("federation.checks.ca-file");
        }
        Files.writeString(pem, "");
        assertThatThrownBy(() -> client("ca-file=" + pem))
                .isInstanceOf(StartupException.class)
                .hasMessageStartingWith("federation.checks.ca-file must be");
    }

    private static SslContext selfSigned(Path keys, Path pem) throws Exception {
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        Process making = new ProcessBuilder(
                        keytool,
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-alias",
                        "a",
                        "-dname",
                        "CN=receiver",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-storepass",
                        "password",
                        "-keystore",
                        keys.toString())
                .start();
        assertThat(making.waitFor()).isZero();
        char[] password = "password".toCharArray();
        KeyStore store = KeyStore.getInstance(keys.toFile(), password);
        X509Certificate certificate = (X509Certificate) store.getCertificate("a");
        String encoded = Base64.getMimeEncoder().encodeToString(certificate.getEncoded());
        Files.writeString(pem, "-----BEGIN CERTIFICATE-----\n" + encoded + "\n-----END CERTIFICATE-----\n");
        return SslContextBuilder.forServer((PrivateKey) store.getKey("a", password), certificate)
                .build();
    }
}
