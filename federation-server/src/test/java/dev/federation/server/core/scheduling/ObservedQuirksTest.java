package dev.federation.server.core.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.api.model.projection.FactSource;
import dev.federation.api.rest.Reason;
import dev.federation.server.core.scheduling.admission.Admission;
import dev.federation.server.core.scheduling.admission.ResourceQuota;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import dev.federation.server.core.scheduling.nodefilter.NodeFilters;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import org.junit.jupiter.api.Test;

/** Where Kubernetes 1.34 does what its documentation does not lead one to expect. */
class ObservedQuirksTest {
    private static final String CPU = "requests: {cpu: 1}";

    private final ClusterModel cluster = TestFacts.model(TestFacts.nodes(4));

    private void add(FactSource source, String object) {
        cluster.put(source.project(Json.MAPPER.valueToTree(new org.yaml.snakeyaml.Yaml().load(object)), "test")
                .orElseThrow());
    }

    private void forbidPodsOfScope(String scope) {
        add(
                FactSource.QUOTAS,
                "{metadata: {name: q, namespace: ci}, spec: {hard: {pods: 0}, scopes: [" + scope + "]}}");
    }

    private IncomingPod admit(String resources, String spec) {
        String pod = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: "
                + "[{name: c, image: i, resources: {%s}}], %s}}".formatted(resources, spec);
        return Admission.admit(Yaml.read("ci", pod).podSets().get(0).template(), cluster.objects());
    }

    private boolean withinQuota(String resources, String spec) {
        return ResourceQuota.admitsAlone(admit(resources, spec).template(), cluster.objects());
    }

    private boolean findsANode(String spec) {
        return new NodeFilters(admit("", spec), cluster).nextFit(0) >= 0;
    }

    private static String avoiding(String namespaces) {
        return "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                + "[{topologyKey: kubernetes.io/hostname, labelSelector: {}, " + namespaces + "}]}}";
    }

    @Test
    void aPodWithResourcesOfItsOwnIsBestEffortWhateverItsContainersRequest() {
        forbidPodsOfScope("BestEffort");

        assertThat(withinQuota(CPU, "")).isTrue();
        assertThat(withinQuota(CPU, "resources: {" + CPU + "}")).isTrue();
        assertThat(withinQuota(CPU, "resources: {}")).isFalse();
    }

    @Test
    void namingItsOwnNamespaceIsCrossNamespaceAffinity() {
        forbidPodsOfScope("CrossNamespacePodAffinity");

        assertThat(withinQuota("", avoiding(""))).isTrue();
        assertThat(withinQuota("", avoiding("namespaces: [ci]"))).isFalse();
    }

    @Test
    void hugePagesNeedCpuOrMemoryWhichALimitRangeMaySupply() {
        String hugePages = "limits: {hugepages-2Mi: 2Mi}";
        assertThat(Admission.objection(admit(hugePages, ""), cluster.objects()))
                .map(Reason::filter)
                .hasValue("HugePages");

        add(
                FactSource.LIMIT_RANGES,
                "{metadata: {name: r, namespace: ci}, spec: {limits: [{type: Container, default: {cpu: 1}}]}}");

        assertThat(Admission.objection(admit(hugePages, ""), cluster.objects())).isEmpty();
    }

    @Test
    void aContainersHugePagesGiveThePodLimitsAndSoRequests() {
        IncomingPod pod = admit("limits: {memory: 1Ki, hugepages-2Mi: 2Mi}", "resources: {" + CPU + "}");

        assertThat(pod.template().resources().podRequests())
                .isEqualTo(TestFacts.resources("cpu=1,memory=1Ki,hugepages-2Mi=2Mi"));
    }

    @Test
    void aNamespaceSelectorThatOnlyExcludesCoversEveryNamespace() {
        add(FactSource.NAMESPACES, "{metadata: {name: other, labels: {team: x}}}");
        cluster.put(TestFacts.foreignPod("resident", "n0", 1));
        String selector = "namespaceSelector: {matchExpressions: [{key: team, operator: %s, values: [%s]}]}";

        assertThat(findsANode(avoiding(selector.formatted("In", "z")))).isTrue();
        assertThat(findsANode(avoiding(selector.formatted("NotIn", "x")))).isFalse();
    }

    @Test
    void anUnboundClaimThatIsMentionedTwiceNeedsTwoVolumes() {
        String volume = "{metadata: {name: %s}, spec: {storageClassName: local}, status: {phase: Available}}";
        String once = "{name: a, persistentVolumeClaim: {claimName: data}}";
        String twice = once + ", {name: b, persistentVolumeClaim: {claimName: data}}";
        add(
                FactSource.STORAGE_CLASSES,
                "{metadata: {name: local}, provisioner: kubernetes.io/no-provisioner, "
                        + "volumeBindingMode: WaitForFirstConsumer}");
        add(FactSource.CLAIMS, "{metadata: {name: data, namespace: ci}, spec: {storageClassName: local}}");
        add(FactSource.VOLUMES, volume.formatted("first"));
        assertThat(findsANode("volumes: [" + once + "]")).isTrue();
        assertThat(findsANode("volumes: [" + twice + "]")).isFalse();

        add(FactSource.VOLUMES, volume.formatted("second"));

        assertThat(findsANode("volumes: [" + twice + "]")).isTrue();
    }
}
