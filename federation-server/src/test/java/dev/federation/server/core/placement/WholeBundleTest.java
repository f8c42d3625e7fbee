package dev.federation.server.core.placement;

import static dev.federation.server.support.Stored.inCi;
import static dev.federation.server.support.Stored.node;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.pod;
import static dev.federation.server.support.Yaml.withSpec;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.MemberFact;
import dev.federation.api.model.projection.FactSource;
import dev.federation.api.rest.Phase;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.Stored;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WholeBundleTest {
    private final Story story = new Story();

    private static String beside(String kind, String app, String extra) {
        return "affinity: {" + kind
                + ": {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, "
                + "labelSelector: {matchLabels: {app: " + app + "}}" + extra + "}]}}";
    }

    private static String statefulSet(int replicas) {
        return deployment("db", replicas, 1)
                .replace("Deployment", "StatefulSet")
                .replace(
                        "spec: {replicas",
                        "spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: local, "
                                + "accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}], replicas");
    }

    private static Fact localVolume(String node) {
        return Stored.fact(FactSource.VOLUMES, """
                {metadata: {name: on-%1$s}, status: {phase: Available},
                 spec: {storageClassName: local, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce],
                  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [
                   {key: kubernetes.io/hostname, operator: In, values: [%1$s]}]}]}}}}""".formatted(node));
    }

    @Test
    void componentsThatFitOneByOneMustAlsoFitTogether() {
        story.join("a", 4);
        story.join("b", 4, 4);

        story.submit("app", deployment("web", 1, 3), job("migrate", 1, 3));

        assertThat(story.where("app")).isEqualTo("b");
    }

    @Test
    void threeReplicasThatRepelEachOtherNeedThreeNodes() {
        ScriptedMember a = story.join("a", 8, 8);

        assertThat(story.submit("web", withSpec(deployment("web", 3, 1), beside("podAntiAffinity", "web", "")))
                        .message())
                .endsWith("a: Node does not match the pod's anti-affinity rules (2 nodes) for pod 3 of 3");
        a.add(node("third", 8, ""));
        assertThat(story.where("web")).isEqualTo("a");
    }

    @Test
    void theTemplateHashKeepsAnotherRevisionsPodsFromMatching() {
        story.join("a", 8).add(Stored.pod("old", "n0", "app: web, pod-template-hash: abc", 2020));

        assertThat(story.submit(
                                "web",
                                withSpec(
                                        deployment("web", 1, 1),
                                        beside("podAntiAffinity", "web", ", matchLabelKeys: [pod-template-hash]")))
                        .phase())
                .isEqualTo(Phase.PLACED);
    }

    @Test
    void aHostPortIsTakenFromTheDecisionOn() {
        story.join("a", 8);
        UnaryOperator<String> listening =
                name -> pod(name, 1).replace("image: app", "image: app, ports: [{containerPort: 80, hostPort: 80}]");

        story.submit("first", listening.apply("first"));

        assertThat(story.submit("second", listening.apply("second")).message())
                .endsWith("Host port 80/TCP is in use (1 node)");
    }

    @Test
    void podsThatBelongTogetherFindTheNodeWithRoomForBoth() {
        story.join("a", 2, 8);

        story.submit(
                "app",
                withSpec(deployment("web", 1, 3), beside("podAffinity", "cache", "")),
                deployment("cache", 1, 1));

        assertThat(story.where("app")).isEqualTo("a");
    }

    @Test
    void aChainOfAffinitiesKeepsItsRoomWhenTheClusterChanges() {
        ScriptedMember a = story.join("a", 6);
        story.submit(
                "app",
                withSpec(deployment("web", 1, 4), beside("podAffinity", "api", "")),
                withSpec(deployment("api", 1, 1), beside("podAffinity", "db", "")),
                deployment("db", 1, 1));

        a.add(TestFacts.foreignPod("other", "n0", 0));

        assertThat(story.cluster("a").used()).containsEntry("cpu", "6");
    }

    @Test
    void serviceAffinityHoldsWhenTheFirstPodFitsOnlyBesideALaterOne() {
        story.join("a").add(node("x", 8, "region: eu"), node("z", 8, "region: us"));

        story.submit(
                "app",
                withSpec(deployment("web", 1, 1), beside("podAffinity", "cache", "")),
                withSpec(deployment("cache", 2, 1), beside("podAntiAffinity", "cache", "")),
                Yaml.placement("serviceAffinity: {labels: [region]}"));

        assertThat(story.phase("app")).isEqualTo(Phase.PENDING);
    }

    @Test
    void podsThatEachDependOnAllTheOthersAreLimitedInNumber() {
        UnaryOperator<String> repelling = manifest -> withSpec(manifest, beside("podAntiAffinity", "web", ""));

        assertThat(story.submit("web", repelling.apply(deployment("web", 5000, 1)))
                        .phase())
                .isEqualTo(Phase.PENDING);
        assertThatThrownBy(() -> story.submit("web", repelling.apply(deployment("web", 5001, 1))))
                .hasMessageContaining("limit of 5000 pods");
    }

    @Test
    void workThatWaitsForAPeerIsWokenByItsArrivalOrItsPlacement() {
        ScriptedMember a = story.join("a", 8);
        story.submit("for-foreign", withSpec(pod("one", 1), beside("podAffinity", "db", "")));
        story.submit("for-ours", withSpec(pod("two", 1), beside("podAffinity", "cache", "")));

        a.add(Stored.pod("db", "n0", "app: db", 2020));
        assertThat(Stream.of("for-foreign", "for-ours").map(story::where)).containsExactly("a", "-");
        story.submit("cache", deployment("cache", 1, 1));
        assertThat(story.where("for-ours")).isEqualTo("a");
    }

    @Test
    void replicasAreSpreadEachSeeingTheEarlierOnes() {
        story.join("a").add(node("big", 64, "zone: x"), node("small", 1, "zone: z"));
        String spread = "topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, "
                + "labelSelector: {matchLabels: {app: web}}}]";

        assertThat(story.submit("web", withSpec(deployment("web", 4, 1), spread))
                        .message())
                .contains("topology spread over zone", "pod 4 of 4");
        assertThat(story.submit("web", withSpec(deployment("web", 3, 1), spread))
                        .phase())
                .isEqualTo(Phase.PLACED);
    }

    @Test
    void noVolumeIsPromisedToTwoClaims() {
        ScriptedMember a = story.join("a", 8, 8);
        a.add(
                localVolume("n0"),
                Stored.fact(
                        FactSource.STORAGE_CLASSES,
                        "{metadata: {name: local}, provisioner: kubernetes.io/no-provisioner, "
                                + "volumeBindingMode: WaitForFirstConsumer}"));

        assertThat(story.submit("db", statefulSet(2)).message())
                .endsWith("No volume is available there for a claim (2 nodes) for pod 2 of 2");
        a.add(localVolume("n1"));
        assertThat(story.where("db")).isEqualTo("a");
        assertThat(story.submit("other", statefulSet(1).replace("db", "other")).phase())
                .isEqualTo(Phase.PENDING);
    }

    @Test
    void aQuotaCountsLimitsAndWhatIsInFlight() {
        ScriptedMember a = story.join("a", 64);
        a.add(inCi(
                FactSource.QUOTAS, "team", "status: {hard: {requests.cpu: 10, limits.cpu: 6}, used: {limits.cpu: 1}}"));
        UnaryOperator<String> limited = name -> pod(name, 1).replace("resources: {", "resources: {limits: {cpu: 3}, ");

        assertThat(story.submit("unlimited", pod("unlimited", 1)).message())
                .endsWith("needs every container to set limits.cpu");
        assertThat(story.submit("first", limited.apply("first")).phase()).isEqualTo(Phase.PLACED);
        assertThat(story.submit("second", limited.apply("second")).message())
                .endsWith("ResourceQuota team has 2 of limits.cpu left, and 3 is needed");

        a.add(inCi(FactSource.QUOTAS, "team", "status: {hard: {limits.cpu: 7}, used: {limits.cpu: 1}}"));
        assertThat(story.phase("second")).isEqualTo(Phase.PLACED);
    }

    @Test
    void aMissingRequestDefaultsToTheLimitBeforeALimitRangeApplies() {
        story.join("a", 8)
                .add(inCi(
                        FactSource.LIMIT_RANGES,
                        "defaults",
                        "spec: {limits: [{type: Container, defaultRequest: {cpu: 1}}]}"));

        story.submit("limit", pod("limit", 3).replace("requests", "limits"));
        story.submit("nothing", pod("nothing", 3).replace("requests: {cpu: 3}", ""));

        assertThat(story.cluster("a").used()).containsEntry("cpu", "4");
    }

    @Test
    void whatIsUnknownNeverMeansUnlimited() {
        story.join("no-nodes");
        story.join("no-status").add(Stored.fact(FactSource.NODES, "{metadata: {name: blank}}"));
        story.join("full", 4).add(TestFacts.foreignPod("hog", "n0", Integer.MAX_VALUE));
        story.register("silent", Map.of(), List.of(), false);

        assertThat(story.submit("p", pod("p", 1)).message())
                .contains(
                        "no-nodes: The cluster has no nodes",
                        "no-status: Insufficient cpu",
                        "full: Insufficient cpu",
                        "silent: Cluster is Pending");
        assertThat(story.submit("vast", pod("vast", 1).replace("cpu: 1", "memory: 9999Ei"))
                        .phase())
                .isEqualTo(Phase.PENDING);
    }

    @Test
    void aClusterThatDoesNotServeAVersionIsRuledOutByItsName() {
        ScriptedMember old = story.join("old", 8);
        old.add(new MemberFact(
                "v1.18.0",
                List.of("*"),
                List.of(),
                Set.of("Ingress.networking.k8s.io"),
                Set.of("networking.k8s.io/v1beta1 Ingress")));

        assertThat(story.submit("ingress", "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}}")
                        .message())
                .endsWith("old: The cluster does not serve networking.k8s.io/v1 Ingress");
    }
}
