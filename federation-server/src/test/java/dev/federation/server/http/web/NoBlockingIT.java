package dev.federation.server.http.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.server.support.NoBlocking;
import dev.federation.server.support.ProbeRoutes;
import dev.federation.server.support.RunningServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NoBlocking.class)
class NoBlockingIT {
    @Test
    void aRouteThatReadsTheDatabaseOnAnEventLoopIsCaught() {
        RunningServer server = ProbeRoutes.server();
        server.client(server.adminToken())
                .get()
                .uri("/probe/blocking")
                .exchange()
                .expectStatus()
                .isOk();

        assertThat(NoBlocking.takeSeen())
                .anySatisfy(call -> assertThat(call).hasStackTraceContaining("ProbeRoutes.blocking"));
    }
}
