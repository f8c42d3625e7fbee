package dev.federation.server.http.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.server.runtime.lease.Lease;
import dev.federation.server.support.Curl;
import dev.federation.server.support.LocalIssuer;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.TestDatabase;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(180)
class LargeIdTokensIT {
    @AutoClose
    private final LocalIssuer issuer = new LocalIssuer();

    @Test
    void aTokenWith800GroupsIsTakenAndALargerOneIsToldTheLimitAlsoThroughAStandby() {
        TestDatabase database = TestDatabase.fresh();
        String[] settings = Stream.concat(issuer.settings(0).stream(), Stream.of("federation.lease.duration=1h"))
                .toArray(String[]::new);
        try (RunningServer active = RunningServer.start(database, settings);
                RunningServer standby = RunningServer.start(database, settings)) {
            assertThat(standby.bean(Lease.class).isHeld()).isFalse();
            assertThat(withGroups(800).length()).isGreaterThan(40_000);

            for (RunningServer server : List.of(active, standby)) {
                assertThat(new Curl(server, withGroups(800))
                                .get("/namespaces/oidc/workloads")
                                .status())
                        .isEqualTo(200);

                Curl.Reply refused = new Curl(server, withGroups(1000)).get("/namespaces/oidc/workloads");
                assertThat(refused.status()).isEqualTo(431);
                assertThat(refused.text("/detail")).contains("49152 bytes", "server.max-http-request-header-size");
            }
        }
    }

    private String withGroups(int count) {
        return issuer.sign(issuer.claims()
                .claim(
                        "groups",
                        Stream.generate(() -> UUID.randomUUID().toString())
                                .limit(count)
                                .toList()));
    }
}
