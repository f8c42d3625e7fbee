package dev.federation.server.feature.extender;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.server.runtime.lease.Leadership;
import dev.federation.server.runtime.lease.Lease;
import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import java.net.URI;
import org.junit.jupiter.api.Test;
import org.springframework.http.MediaType;
import tools.jackson.databind.JsonNode;

/** What kube-scheduler and a load balancer's probe are told. Neither takes anything but 200. */
class ExtenderErrorRewriterIT {
    private static final String FILTER = "/api/v1/extender/filter";

    @Test
    void theSchedulerGets200WhateverIsWrongAndAProbeOnlyWhileTheServerCanServe() {
        try (RunningServer server = RunningServer.start("federation.lease.duration=3s")) {
            JsonNode issued = server.issueToken("{\"role\": \"extender\"}");
            String token = issued.path("token").asString();
            String viewer = server.issueToken("{\"role\": \"viewer\", \"namespaces\": [\"*\"]}")
                    .path("token")
                    .asString();

            assertThat(error(server, FILTER, viewer)).contains("this token's role is viewer");
            assertThat(error(server, "/api/v1/extender/prioritize", token)).contains("no route");
            assertThat(error(server, "/extender/filter", token)).startsWith("federation: ");
            assertThat(error(server, "/api/v1/extender//filter", token)).contains("not allowed");
            new Curl(server).delete("/tokens/" + issued.path("id").asString());
            assertThat(error(server, FILTER, token)).contains("token").doesNotContain(token);
            await().untilAsserted(() -> assertThat(new Curl(server)
                            .get("/audit?outcome=Refused")
                            .body()
                            .findValuesAsString("status"))
                    .contains("403"));

            server.client(null).get().uri("/").exchange().expectStatus().isOk();
            server.client(null).head().uri("/").exchange().expectStatus().isOk();
            server.client(null)
                    .get()
                    .uri("/")
                    .accept(MediaType.TEXT_HTML)
                    .exchange()
                    .expectHeader()
                    .location("console/");

            server.database()
                    .jdbc()
                    .sql("update lease set holder = gen_random_uuid(), host = null, expires_at = 'infinity'")
                    .update();
            await().until(() -> server.bean(Lease.class).leadership() instanceof Leadership.OtherServer);

            assertThat(error(server, FILTER, viewer)).contains("try again shortly");
            server.client(null).get().uri("/").exchange().expectStatus().isEqualTo(503);
        }
    }

    private static String error(RunningServer server, String path, String password) {
        return server.client(null)
                .post()
                .uri(URI.create(server.url() + path))
                .headers(headers -> headers.setBasicAuth("scheduler", password))
                .bodyValue("{}")
                .exchange()
                .expectStatus()
                .isOk()
                .expectBody(JsonNode.class)
                .returnResult()
                .getResponseBody()
                .path("Error")
                .asString();
    }
}
