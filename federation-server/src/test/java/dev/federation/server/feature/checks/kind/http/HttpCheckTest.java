package dev.federation.server.feature.checks.kind.http;

import static dev.federation.server.feature.checks.kind.RunningCheck.definition;
import static dev.federation.server.feature.checks.kind.RunningCheck.input;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.standardwebhooks.Webhook;
import dev.federation.api.json.Json;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.server.core.workload.CheckResult;
import dev.federation.server.feature.checks.kind.Check;
import dev.federation.server.feature.checks.kind.CheckInput;
import dev.federation.server.feature.checks.kind.PauseAwareScheduler;
import dev.federation.server.feature.checks.kind.RunningCheck;
import dev.federation.server.feature.checks.outgoing.CheckHttpClient;
import dev.federation.server.support.Receiver;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpCheckTest {
    private static final String SECRET = "whsec_" + "s3cret++".repeat(4);
    private static final Instant START = Instant.parse("2029-03-01T12:00:00Z");
    private static final CheckInput INPUT = input(7, Map.of("team", "a\"b é"));
    private static final UUID ID = INPUT.request().id();
    private static final HttpCheckAnswer PASSED = new HttpCheckAnswer(CheckOutcome.PASSED, "clean");

    @AutoClose
    private final Receiver receiver = new Receiver();

    @AutoClose
    private final CheckHttpClient client = RunningCheck.client("max-reply-bytes=100");

    private final PauseAwareScheduler time = new PauseAwareScheduler(START);
    private PendingCallbacks callbacks =
            new PendingCallbacks(URI.create("https://fed.test/base/"), Base64.getEncoder()::encodeToString);

    private Check read(String secret) {
        Map<String, ?> settings =
                Map.of("url", receiver.url() + "/hook", "secret", secret, "headers", Map.of("X-Key", "k"));
        return new HttpCheckKind(client, callbacks, time).read("shop", definition(settings));
    }

    private RunningCheck ask() {
        return new RunningCheck(read(SECRET), INPUT);
    }

    @Test
    void theRequestDescribesTheWorkloadAndEachTryIsSignedAsTheReferenceLibrarySigns() throws Exception {
        RunningCheck running = ask();
        Receiver.Request first = receiver.next();
        first.answer(503, "");
        time.skip();
        Receiver.Request second = receiver.next();
        second.answer(200, "{\"outcome\": \"Passed\", \"message\": \"clean\", \"more\": 1}");

        assertThat(running.next().isFinal()).isFalse();
        assertThat(running.last()).isEqualTo(CheckResult.passed("clean", receiver.host()));
        assertThat(first.json()).isEqualTo(second.json()).isEqualTo(Json.MAPPER.readTree("""
                {"id": "%1$s", "check": "gate", "namespace": "shop", "name": "web", "revision": 7, "cluster": "east",
                 "images": ["app"], "labels": {"team": "a\\"b é"}, "deadline": "2030-01-01T00:00:00Z",
                 "callback": {"url": "https://fed.test/base/api/v1/callbacks/%1$s", "token": "%2$s"}}
                """.formatted(
                        ID, callbacks.addressOf(ID).token())));
        assertSigned(first, START);
        assertSigned(second, START.plusSeconds(1));
        assertThat(second.headers().get("X-Key")).isEqualTo("k");
        assertThat(second.headers().get("Content-Type")).isEqualTo("application/json");
    }

    private static void assertSigned(Receiver.Request request, Instant at) throws Exception {
        assertThat(request.headers().get("webhook-id")).isEqualTo(ID.toString());
        assertThat(request.headers().get("webhook-timestamp")).isEqualTo(String.valueOf(at.getEpochSecond()));
        assertThat(request.headers().get("webhook-signature"))
                .isEqualTo(new Webhook(SECRET).sign(ID.toString(), at.getEpochSecond(), request.body()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"s3cret++s3cret++s3cret++s3cret++", "whsec_s3cret++", "whsec_s3cret and more than 24 bytes"})
    void aSecretInAnotherFormIsRefusedWithoutBeingShown(String secret) {
        assertThatThrownBy(() -> read(secret))
                .hasMessageStartingWith("secret: must be whsec_")
                .hasMessageNotContaining("s3cret");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            200 | {"outcome": "Failed", "message": "2 CVEs"}  | 2 CVEs
            200 | OK                                          | answered 200 without a JSON object
            200 | "Passed"                                    | answered 200 without a JSON object
            200 | {"outcome": "Failed", "outcome": "Passed"}  | answered 200 without a JSON object
            200 | {"outcome": "Passed"} {"outcome": "Failed"} | answered 200 without a JSON object
            204 | ''                                          | answered 204 without a JSON object
            200 | {}                                          | answered 200, but its outcome is required
            200 | {"outcome": "passed"}                       | outcome must be Passed or Failed
            200 | {"outcome": "Pending"}                      | outcome must be Passed or Failed
            200 | {"outcome": true}                           | outcome must be a string
            400 | {"outcome": "Passed"}                       | answered 400
            401 | {"outcome": "Passed"}                       | answered 401
            """)
    void nothingButAClearPassPasses(int status, String body, String message) throws Exception {
        RunningCheck running = ask();
        receiver.next().answer(status, body);

        CheckResult result = running.last();
        assertThat(result.outcome()).isEqualTo(CheckOutcome.FAILED);
        assertThat(result.message()).contains(message);
    }

    @ParameterizedTest
    @ValueSource(ints = {301, 302, 303, 307, 308})
    void aRedirectFailsAndIsNotFollowed(int status) throws Exception {
        try (Receiver target = new Receiver()) {
            RunningCheck running = ask();
            receiver.next().answer(status, "", "Location", target.url());

            String message = receiver.host() + " answered " + status + ", and redirects are not followed";
            assertThat(running.last()).isEqualTo(CheckResult.failed(message, receiver.host()));
            assertThat(target.unread()).isEmpty();
        }
    }

    @Test
    void aLargeErrorPageIsRetriedAndALargeAnswerFails() throws Exception {
        RunningCheck running = ask();
        receiver.next().answer(502, "x".repeat(101));
        time.skip();
        receiver.next().answer(200, "{\"outcome\": \"Passed\"}" + " ".repeat(100));

        assertThat(running.next().message()).contains("answered 502");
        assertThat(running.last())
                .returns(CheckOutcome.FAILED, CheckResult::outcome)
                .matches(result -> result.message().endsWith("federation.checks.max-reply-bytes"));
    }

    @Test
    void retriesBackOffToHalfAMinuteAndEachSaysWhy() throws Exception {
        int[] statuses = {500, 503, 408, 429, 504, 500, 502};
        int[] seconds = {1, 2, 4, 8, 16, 30, 30};
        try (RunningCheck running = ask()) {
            for (int i = 0; i < statuses.length; i++) {
                receiver.next().answer(statuses[i], "{\"outcome\": \"Passed\"}");
                assertThat(running.next())
                        .isEqualTo(CheckResult.pending("%s answered %d; asking again after %ds"
                                .formatted(receiver.host(), statuses[i], seconds[i])));
                assertThat(time.skip()).hasSeconds(seconds[i]);
            }
            receiver.next().hangUp();
            assertThat(running.next().message()).contains("broke off the connection");
            assertThat(time.skip()).hasSeconds(30);
            receiver.next().answer(200, "{\"outcome\": \"Passed\"}");
            assertThat(running.last().outcome()).isEqualTo(CheckOutcome.PASSED);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            120                           | PT2M
            Thu, 01 Mar 2029 12:05:00 GMT | PT5M
            Thu, 01 Mar 2029 11:00:00 GMT | PT1S
            0                             | PT1S
            -5                            | PT1S
            soon                          | PT1S
            99999999999999999999999       | PT24H
            """)
    void retryAfterLengthensThePause(String header, Duration pause) throws Exception {
        try (RunningCheck running = ask()) {
            receiver.next().answer(429, "", "Retry-After", header);

            assertThat(running.next().isFinal()).isFalse();
            assertThat(time.skip()).isEqualTo(pause);
            assertSigned(receiver.next(), START.plus(pause));
        }
    }

    @Test
    void after202OnlyTheFirstCallbackCounts() throws Exception {
        RunningCheck running = ask();
        receiver.next().answer(202, "{\"outcome\": \"Passed\", \"message\": \"scanning\"}");
        assertThat(running.next())
                .isEqualTo(CheckResult.pending("waiting for " + receiver.host() + " to call back: scanning"));

        assertThat(callbacks.answer(ID, new HttpCheckAnswer(CheckOutcome.FAILED, "2 CVEs")))
                .isTrue();
        assertThat(callbacks.answer(ID, PASSED)).isFalse();
        assertThat(running.last()).isEqualTo(CheckResult.failed("2 CVEs", receiver.host()));
    }

    @Test
    void aCallbackMayOvertakeTheReplyButNotOutliveTheQuestion() throws Exception {
        RunningCheck dropped = ask();
        receiver.next();
        dropped.close();
        assertThat(callbacks.answer(ID, PASSED)).isFalse();

        RunningCheck running = ask();
        receiver.next();
        assertThat(callbacks.answer(ID, PASSED)).isTrue();
        assertThat(running.last()).isEqualTo(CheckResult.passed("clean", receiver.host()));
    }

    @Test
    void aTokenIsForOneQuestion() {
        String token = callbacks.addressOf(ID).token();

        assertThat(callbacks.isTokenFor(ID, token)).isTrue();
        assertThat(callbacks.isTokenFor(input(8, Map.of()).request().id(), token))
                .isFalse();
    }

    @Test
    void withNoAdvertisedUrlNoCallbackIsOfferedAnd202Fails() throws Exception {
        callbacks = new PendingCallbacks(null, Base64.getEncoder()::encodeToString);
        RunningCheck running = ask();
        Receiver.Request request = receiver.next();
        request.answer(202, "");

        assertThat(request.json().has("callback")).isFalse();
        assertThat(running.last())
                .returns(CheckOutcome.FAILED, CheckResult::outcome)
                .matches(result -> result.message().endsWith("federation.advertise-url is not set"));
    }
}
