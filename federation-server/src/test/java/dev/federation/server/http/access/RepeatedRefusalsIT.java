package dev.federation.server.http.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.server.support.Curl;
import dev.federation.server.support.NoBlocking;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** All callers here have one address, as they do behind an ingress. */
@Timeout(120)
@ExtendWith(NoBlocking.class)
class RepeatedRefusalsIT {
    private static RunningServer server;

    @BeforeAll
    static void start() {
        server = RunningServer.start("federation.limits.requests-per-second=10", "federation.limits.auth-failures=20");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void repeatedWrongTokensGet429WhileValidOnesFromTheSameAddressAreServed() {
        String unused = token("{\"role\": \"viewer\", \"namespaces\": [\"*\"]}");

        List<Curl.Reply> replies = atOnce(120, i -> new Curl(server, "fed_guess" + i).later("GET", "/whoami", ""));

        assertThat(replies).extracting(Curl.Reply::status).containsOnly(401, 429);
        assertThat(replies)
                .filteredOn(reply -> reply.status() == 429)
                .allSatisfy(reply ->
                        assertThat(reply.text("/detail")).contains("unknown or was revoked", "limits.auth-failures"));
        assertThat(new Curl(server, unused).get("/clusters").status()).isEqualTo(200);
        try (SocketAgent agent = SocketAgent.join(server, "east", 1)) {
            agent.flush();
            assertThat(new Curl(server, unused).get("/clusters/east").text("/state"))
                    .isEqualTo("Ready");
        }
    }

    @Test
    void forbiddenRequestsCountAgainstTheirTokensRateAndNoOthers() {
        Curl hasty = new Curl(server, token("{\"role\": \"viewer\", \"namespaces\": [\"mine\"]}"));

        List<Curl.Reply> replies = atOnce(150, i -> hasty.later("GET", "/tokens", ""));

        assertThat(replies).extracting(Curl.Reply::status).containsOnly(403, 429);
        assertThat(replies).anyMatch(reply -> reply.text("/detail").contains("limits.requests-per-second"));
        assertThat(new Curl(server).get("/tokens").status()).isEqualTo(200);
    }

    @Test
    void theExtenderHasNoRate() {
        Curl scheduler = new Curl(server, token("{\"role\": \"extender\"}"));
        assertThat(atOnce(100, i -> scheduler.later("POST", "/extender/filter", "{}")))
                .extracting(Curl.Reply::status)
                .containsOnly(200);
    }

    private static String token(String request) {
        return server.issueToken(request).get("token").asString();
    }

    private static List<Curl.Reply> atOnce(int count, IntFunction<CompletableFuture<Curl.Reply>> request) {
        List<CompletableFuture<Curl.Reply>> sent =
                IntStream.range(0, count).mapToObj(request).toList();
        return sent.stream().map(CompletableFuture::join).toList();
    }
}
