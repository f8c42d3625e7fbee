package dev.federation.server.feature.explain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.server.support.Curl;
import dev.federation.server.support.LargeBundles;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import dev.federation.server.support.Yaml;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** On the real clock, where a decision about 5,000 replicas takes several turns. */
class LargeBundleIT {
    private static final String POOL = """
            {"scalableNodes": [{"labels": {"pool": "more"}, "allocatable": {"cpu": "8"}, "count": %d}]}""";
    private static final String WEB = "/namespaces/noisy/workloads/web";

    @Test
    void itIsExplainedAsItIsParkedAndIsPlacedOnceThePoolIsLargeEnough() {
        String bundle = Yaml.bundle(
                Yaml.withSpec(Yaml.deployment("web", 5000, 1), LargeBundles.APART.replace("APP", "web")),
                LargeBundles.DIVIDED);
        try (RunningServer server = RunningServer.start("federation.clusters.stale-after=4m");
                SocketAgent agent = new SocketAgent(server, SocketAgent.tokenFor(server, "cloud"))) {
            Curl api = new Curl(server);
            agent.hello().sync(2, 2);
            api.put("/clusters/cloud", POOL.formatted(4990));

            String why = api.post("/namespaces/noisy/explain", bundle).text("/message");
            assertThat(why).startsWith("No room for 8 of the 5000 replicas");

            api.put(WEB, bundle);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> why.equals(api.get(WEB).text("/message")));
            assertThat(api.get(WEB + "/explain").text("/message")).isEqualTo(why);

            api.put("/clusters/cloud", POOL.formatted(4998));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> "Placed".equals(api.get(WEB).text("/phase")));
        }
    }
}
