package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Manifests.deployment;
import static dev.federation.lab.e2e.fleet.Manifests.placement;
import static dev.federation.lab.e2e.fleet.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.Machine;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ServiceAffinityIT extends EndToEnd {
    private static final String REGION = "topology.kubernetes.io/region";
    private static final String BY_REGION = placement("serviceAffinity: {labels: [" + REGION + "]}");
    private static final String SERVICE = """
            apiVersion: v1
            kind: Service
            metadata: {name: shop}
            spec: {selector: {part-of: shop}, ports: [{port: 80}]}
            """;

    /** Each node is named after its region. The first region of one cluster is not the first of the other. */
    @BeforeEach
    void addRegions() {
        fleet.addNodes(east, inRegion("asia"), inRegion("europe"), inRegion("oceania"));
        fleet.addNodes(west, inRegion("oceania"), inRegion("europe"), inRegion("asia"));
    }

    @Test
    void sixDeploymentsOfOneServiceSentAtOnceAreBoundInOneRegion() {
        submitAtOnce(6, "web", name -> partOfShop(name) + "---\n" + SERVICE + BY_REGION);

        List<String> regions = Stream.of(east, west)
                .flatMap(plane -> awaitBound(plane, 3).stream())
                .map(pod -> pod.getSpec().getNodeName())
                .distinct()
                .toList();

        assertThat(regions).hasSize(1);
        assertThat(Stream.of(east, west)
                        .flatMap(plane ->
                                plane.client().apps().deployments().inNamespace(namespace).list().getItems().stream())
                        .map(ServiceAffinityIT::requiredTerms))
                .hasSize(6)
                .containsOnly(List.of(
                        new NodeSelectorTerm(List.of(new NodeSelectorRequirement(REGION, "In", regions)), List.of())));
    }

    @Test
    void aMembersOwnServiceAndPodSetTheRegionInAnotherCluster() {
        createByHand(
                west,
                SERVICE,
                pod("local", "1").replace("labels: {", "labels: {part-of: shop, ") + "  nodeName: europe\n");
        String web = partOfShop("web")
                + placement("serviceAffinity: {labels: [" + REGION + "]}, prefer: [{matchLabels: {site: east}}]");
        awaitFeasibleNodes(east, web, "europe");

        placeAtOnceIn(east, "web", web);

        Pod pod = awaitBound(east, 1).get(0);
        assertThat(pod.getSpec().getNodeName()).isEqualTo("europe");
    }

    private static Machine inRegion(String region) {
        return Machine.named(region).cpu("3").label(REGION, region);
    }

    private static String partOfShop(String name) {
        return deployment(name, 1, "busybox").replace("{labels: {", "{labels: {part-of: shop, ");
    }

    private static List<NodeSelectorTerm> requiredTerms(Deployment deployment) {
        return deployment
                .getSpec()
                .getTemplate()
                .getSpec()
                .getAffinity()
                .getNodeAffinity()
                .getRequiredDuringSchedulingIgnoredDuringExecution()
                .getNodeSelectorTerms();
    }
}
