package dev.federation.api.model.projection;

import static dev.federation.api.Documents.field;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Resources;
import dev.federation.api.facts.Taint;
import dev.federation.api.facts.Toleration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodTemplatesTest {
    @ParameterizedTest
    @CsvSource({"n1, ssd, 8, true", "n1, ssd, 4, false", "n2, ssd, 4, true", "n2, hdd, 8, false"})
    void aNodeMustMatchTheSelectorAndOneTerm(String name, String disk, String cores, boolean matches) {
        PodTemplate pod = PodTemplates.read(field("""
                spec:
                  containers: [{}]
                  nodeSelector: {disk: ssd}
                  affinity:
                    nodeAffinity:
                      requiredDuringSchedulingIgnoredDuringExecution:
                        nodeSelectorTerms:
                        - matchExpressions: [{key: cores, operator: Gt, values: ['4']}]
                        - matchFields: [{key: metadata.name, operator: In, values: [n2]}]
                """), "ci");
        NodeFact node = new NodeFact(name, Map.of("disk", disk, "cores", cores), List.of(), false, Resources.NONE);

        assertThat(pod.nodeSelector().matches(node)).isEqualTo(matches);
    }

    @Test
    void tolerationsAndTaintsGetTheirDefaults() {
        assertThat(Taints.readTolerations(
                        field("[{operator: Exists}, {key: a}, {key: a, value: b, effect: NoExecute}]")))
                .containsExactly(
                        new Toleration("", null, ""),
                        new Toleration("a", "", ""),
                        new Toleration("a", "b", "NoExecute"));
        assertThat(Taints.read(field("[{key: a, effect: NoSchedule}]")))
                .containsExactly(new Taint("a", "", "NoSchedule"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {requests: {cpu: abc}} | requests.cpu: "abc" is not a quantity
            {limits: {memory: 1GB}} | limits.memory: "1GB" is not a quantity
            {requests: {cpu: -1}} | requests.cpu: "-1" must not be negative
            {requests: {cpu: [1]}} | requests.cpu: must be a string, not a list
            {requests: {cpu: 2}, limits: {cpu: 1500m}} | requests.cpu: 2 is more than the limit of 1500m
            {limits: {gpu: 1}} | limits.gpu: is no resource
            {limits: {nvidia.com/gpu: 0.5}} | limits[nvidia.com/gpu]: must be a whole number
            {requests: [cpu]} | requests: must be an object, not a list
            """)
    void aWrongAmountIsNamedByItsField(String resources, String message) {
        assertThatThrownBy(() -> PodTemplates.read(field("spec: {containers: [{resources: " + resources + "}]}"), "ci"))
                .hasMessageStartingWith("spec.containers[0].resources." + message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            nodeSelector: {gpu: true} | nodeSelector.gpu: must be a string
            nodeName: Node_1 | nodeName: "Node_1" must consist of
            tolerations: [{value: a}] | tolerations[0].operator: must be Exists when there is no key
            tolerations: [{key: a, operator: exists}] | tolerations[0].operator: must be Equal or Exists
            tolerations: [{key: a, operator: Exists, value: b}] | tolerations[0].value: must be empty
            tolerations: [{key: a, effect: Never}] | tolerations[0].effect: "Never" is not NoSchedule
            initContainers: [{restartPolicy: always}] | initContainers[0].restartPolicy: must be Always
            resources: {limits: {a.io/b: 1}} | resources.limits[a.io/b]: only cpu, memory and hugepages
            affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {}}} | needs at least one term
            """)
    void aWrongRuleIsNamedByItsField(String rule, String message) {
        assertThatThrownBy(() -> PodTemplates.read(field("spec: {containers: [{}], " + rule + "}"), "ci"))
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [{key: a}] | [0].effect: is required
            [{effect: NoSchedule}] | [0].key: is required
            [{key: a, effect: NoSchedule, valu: b}] | [0].valu: unknown field
            [{key: a, effect: NoSchedule}, {key: a, value: b, effect: NoSchedule}] | [1]: an earlier taint
            """)
    void aWrongTaintIsNamedByItsField(String taints, String message) {
        assertThatThrownBy(() -> Taints.read(field(taints))).hasMessageStartingWith(message);
    }
}
