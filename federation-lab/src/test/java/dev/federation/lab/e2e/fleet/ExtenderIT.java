package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.kube.Machine;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** To spare a third control plane, east is also the host. A taint keeps its virtual nodes from counting as its room. */
class ExtenderIT extends EndToEnd {
    private String token;

    @BeforeEach
    void makeEastTheHost() {
        token = fleet.admin().issueToken("{\"role\": \"extender\"}");
        east.configureScheduler("""
                extenders:
                  - urlPrefix: http://scheduler:%s@%s/api/v1/extender
                    filterVerb: filter
                    nodeCacheCapable: false
                """.formatted(token, api.server().getAuthority()));
        fleet.addNodes(
                east,
                virtualNodeFor(east),
                virtualNodeFor(west),
                Machine.named("fast").cpu("2").label("disk", "ssd"));
        fleet.addNodes(west, Machine.named("large").cpu("8"));
        createByHand(east);
    }

    @AfterEach
    void restoreTheScheduler() {
        east.configureScheduler("");
    }

    @Test
    void aRealSchedulerBindsToTheVirtualNodeOfTheMemberInWhichThePodFits() {
        // Left to itself, the scheduler would share each three between the two virtual nodes.
        for (int i = 0; i < 3; i++) {
            createInHost("large-" + i, "6", Map.of());
            createInHost("picky-" + i, "1", Map.of("clusterSelector", "{\"nodeSelector\": {\"disk\": \"ssd\"}}"));
        }

        assertThat(awaitBound(east, 6))
                .extracting(
                        pod -> pod.getMetadata().getName().split("-")[0],
                        pod -> pod.getSpec().getNodeName())
                .containsOnly(tuple("large", "to-west"), tuple("picky", "to-east"));
    }

    @Test
    void aPodThatFitsNoMemberSaysWhatEachClusterLacks() {
        createInHost("huge", "9", Map.of());

        eventually()
                .untilAsserted(
                        () -> assertThat(east.pods(namespace).get(0).getStatus().getConditions())
                                .extracting(PodCondition::getMessage)
                                .singleElement(STRING)
                                .containsPattern("cluster east: [^,]*taint[^,]*, Insufficient cpu")
                                .contains("cluster west: Insufficient cpu")
                                .doesNotContain(token));
        assertThat(east.pods(namespace).get(0).getSpec().getNodeName()).isNull();
    }

    private void createInHost(String name, String cpu, Map<String, String> annotations) {
        Pod pod = east.client().getKubernetesSerialization().unmarshal(pod(name, cpu) + """
                  nodeSelector: {type: virtual-kubelet}
                  tolerations: [{key: virtual-kubelet.io/provider, operator: Exists}]
                """, Pod.class);
        pod.getMetadata().setAnnotations(annotations);
        east.client().resource(pod).inNamespace(namespace).create();
    }

    private static Machine virtualNodeFor(KubeControlPlane member) {
        return Machine.named("to-" + member.name())
                .cpu("100")
                .label("type", "virtual-kubelet")
                .label("clusterID", member.name())
                .taint("virtual-kubelet.io/provider", "lab", "NoSchedule");
    }
}
