package dev.federation.server.feature.cluster;

import static dev.federation.server.support.Yaml.bundle;
import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.client.ClusterChange;
import dev.federation.api.client.FederationClient;
import dev.federation.api.client.NamespaceChange;
import dev.federation.api.client.NodePoolRequest;
import dev.federation.api.client.WorkloadQuery;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.rest.Drain;
import dev.federation.api.rest.NamespaceView;
import dev.federation.api.rest.NodePoolView;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.support.NoBlocking;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** A drain as the Java client sees it, with that client's other calls about the fleet. */
@Timeout(120)
@ExtendWith(NoBlocking.class)
class DrainIT {
    private static final String NAMESPACE = "drained";

    private final RunningServer server = RunningServer.shared();
    private final FederationClient client = new FederationClient(URI.create(server.url()), server.adminToken());

    @Test
    void aServiceLeavesOnceItsNewCopyIsAvailableAndAJobStays() {
        try (SocketAgent old = join("drained-old")) {
            submit("web", deployment("web", 1, 1));
            old.report(old.nextRun(), RunnableStatus.State.AVAILABLE, null, null);
            submit("build", job("build", 1, 1));
            old.report(old.nextRun(), RunnableStatus.State.RUNNING, null, null);
            try (SocketAgent next = join("drained-next")) {
                Drain drain = client.drain("drained-old");

                assertThat(drain.moving()).extracting(Drain.Entry::name).containsExactly("web");
                assertThat(drain.staying()).extracting(Drain.Entry::name).containsExactly("build");
                assertThat(client.cluster("drained-old").cordoned()).isTrue();
                assertThat(client.workload(NAMESPACE, "web").placements())
                        .extracting(placement -> placement.cluster() + " " + placement.leaving())
                        .containsExactlyInAnyOrder("drained-old Drained", "drained-next null");
                assertThat(namesIn("drained-old")).containsExactly("build", "web");

                next.report(next.nextRun(), RunnableStatus.State.AVAILABLE, null, null);

                old.next(ServerMessage.Remove.class);
                assertThat(namesIn("drained-old")).containsExactly("build");
                assertThat(client.drain("drained-old").moving()).isEmpty();
            }
        }
    }

    @Test
    void theClientSetsAndReadsPoolsQuotasAndRevisions() {
        NodePoolRequest pool = new NodePoolRequest(null, Map.of(), List.of(), Map.of("cpu", "4"), 2, null);
        assertThat(client.registerCluster("drained-pool", new ClusterChange(null, null, null, null, List.of(pool)))
                        .scalableNodes())
                .containsExactly(
                        new NodePoolView("pool-1", Map.of(), List.of(), Map.of("cpu", "4", "pods", "110"), 2, "10m"));
        NamespaceView changed = client.changeNamespace(NAMESPACE, new NamespaceChange(null, 4));
        assertThat(changed.weight()).isEqualTo(4);
        assertThat(client.namespaces()).contains(client.namespace(NAMESPACE));

        submit("settings", bundle(configMap("c", "1"), pod("huge", 99)));
        submit("settings", bundle(configMap("c", "2"), pod("huge", 99)));

        assertThat(client.rollBack(NAMESPACE, "settings", null).revision()).isEqualTo(3);
        assertThat(client.revisions(NAMESPACE, "settings"))
                .extracting(
                        revision -> revision.manifest().get(0).at("/data/key").asString())
                .containsExactly("1", "2", "1");
    }

    private SocketAgent join(String cluster) {
        client.registerCluster(cluster, ClusterChange.labelled(Map.of("for", NAMESPACE)));
        return SocketAgent.join(server, cluster, 4);
    }

    private void submit(String name, String manifest) {
        client.submit(
                NAMESPACE,
                name,
                manifest.getBytes(StandardCharsets.UTF_8),
                new PlacementOverrides("for=" + NAMESPACE, null, List.of()));
    }

    private List<String> namesIn(String cluster) {
        return client.workloads(new WorkloadQuery(null, null, null, cluster)).stream()
                .map(WorkloadView::name)
                .toList();
    }
}
