package dev.federation.api.model.policy;

import static dev.federation.api.Documents.tree;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.MemberFact;
import dev.federation.api.facts.NamespaceFact;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.OwnerPolicy;
import dev.federation.api.facts.PodSecurityLevel;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class OwnerLimitsTest {
    private static final String ENFORCE = PodSecurityLevel.ENFORCE_LABEL;
    private static final ObjectRef POD = RunnableKind.POD.named("p");
    private static final ObjectRef WIDGET = new ObjectRef("example.com/v1", "Widget", "w");
    private static final ObjectRef NAMESPACE = new ObjectRef("v1", "Namespace", "ci");
    private static final OwnerLimits DEFAULTS = new OwnerLimits(member("v1.34.3", OwnerPolicy.DEFAULT), null);

    @ParameterizedTest
    @EnumSource
    void theTemplateOfEveryRunnableIsJudged(RunnableKind kind) {
        assertThat(judge(DEFAULTS, kind.named("x"), runnable(kind, "{containers: [{name: c}]}")))
                .isEmpty();
        for (String list : List.of("containers", "initContainers", "ephemeralContainers")) {
            String spec = "{%s: [{securityContext: {privileged: true}}]}".formatted(list);
            assertThat(judge(DEFAULTS, kind.named("x"), runnable(kind, spec))).contains("\"baseline\": privileged");
        }
        assertThat(judge(DEFAULTS, kind.named("x"), runnable(kind, "{priorityClassName: system-node-critical}")))
                .contains("federation.allow.system-priority-classes");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {groups: [{template: {spec: {containers: [{name: c}], volumes: [{hostPath: {}}]}}}]} | hostPath volumes
            {steps: [{container: {securityContext: {privileged: true}}}]}                       | privileged
            {hostNetwork: 'true'}                                                               | host namespaces
            {driver: {priorityClassName: system-cluster-critical}}                              | priority class
            {annotations: {container.apparmor.security.beta.kubernetes.io/c: unconfined}}       | AppArmor
            """)
    void aCustomResourceIsSearchedForPodFields(String spec, String complaint) {
        assertThat(judge(DEFAULTS, WIDGET, tree("spec: " + spec))).contains(complaint);
    }

    @Test
    void aCustomResourceWithoutPodsPassesTheStrictestLevel() {
        OwnerLimits strict = new OwnerLimits(member("v1.34.3", at(PodSecurityLevel.RESTRICTED)), null);

        assertThat(judge(strict, WIDGET, tree("spec: {containers: [a, b], volumes: 3, ports: [{port: 80}]}")))
                .isEmpty();
        assertThat(judge(strict, WIDGET, tree("spec: {containers: [{name: c}]}")))
                .contains("runAsNonRoot != true");
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            BASELINE,   ,           false, '{hostPID: true}',        baseline
            PRIVILEGED, ,           false, '{hostPID: true}',
            BASELINE,   privileged, false, '{hostPID: true}',
            BASELINE,   privileged, true,  '{hostPID: true}',        baseline
            PRIVILEGED, baseline,   true,  '{hostPID: true}',        baseline
            RESTRICTED, baseline,   false, '{containers: [{}]}',
            RESTRICTED, baseline,   true,  '{containers: [{}]}',     restricted
            BASELINE,   restricted, false, '{containers: [{}]}',     restricted
            """)
    void theOwnersLevelReplacesTheAgentsButOneThatAnAgentWroteDoesNot(
            PodSecurityLevel agents, String label, boolean byAgent, String spec, String violated) {
        Map<String, String> labels = label == null ? Map.of() : Map.of(ENFORCE, label);
        OwnerLimits limits =
                new OwnerLimits(member("v1.34.3", at(agents)), new NamespaceFact("ci", labels, false, byAgent));

        assertThat(judge(limits, POD, tree("spec: " + spec)))
                .matches(violated == null ? "" : ".*PodSecurity \"" + violated + "\".*");
    }

    @ParameterizedTest
    @CsvSource({"v1.34.3, latest, true", "v1.34.3, v1.33, false", "v1.33.9-gke.1, latest, false"})
    void aCheckThatTheOwnersVersionLacksIsNotApplied(String cluster, String pinned, boolean refused) {
        Map<String, String> labels = Map.of(ENFORCE, "baseline", ENFORCE + "-version", pinned);
        OwnerLimits limits =
                new OwnerLimits(member(cluster, OwnerPolicy.DEFAULT), new NamespaceFact("ci", labels, false, false));

        assertThat(judge(limits, POD, tree("spec: {containers: [{livenessProbe: {tcpSocket: {host: db}}}]}")))
                .matches(refused ? ".*probe or lifecycle host.*" : "");
    }

    @Test
    void anAgentThatStatesNoPolicyIsTakenToAllowAll() {
        JsonNode pod = tree("spec: {hostPID: true, priorityClassName: system-node-critical}");

        assertThat(judge(new OwnerLimits(member("v1.34.3", null), null), POD, pod))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            labels: {name: ci, app.kubernetes.io/managed-by: Helm, helm.sh/chart: c-1} | true
            annotations: {helm.sh/resource-policy: keep, meta.helm.sh/release-name: r} | true
            labels: {name: monitoring}                                                 | false
            labels: {app.kubernetes.io/name: ingress-nginx}                            | false
            labels: {shared-gateway-access: 'true'}                                    | false
            labels: {openshift.io/run-level: '0'}                                      | false
            annotations: {openshift.io/sa.scc.uid-range: 0/1}                          | false
            annotations: {linkerd.io/inject: enabled}                                  | false
            """)
    void aNewNamespaceMayHaveOnlyWhatDescribesIt(String metadata, boolean passes) {
        JsonNode namespace = tree("metadata: {" + metadata + "}");

        assertThat(judge(DEFAULTS, NAMESPACE, namespace)).matches(passes ? "" : ".*federation.allow.namespace-.*");
    }

    private static String judge(OwnerLimits limits, ObjectRef ref, JsonNode document) {
        return limits.objection(ref, RequestedPrivileges.of(ref, document))
                .map(OwnerLimits.Objection::message)
                .orElse("");
    }

    private static JsonNode runnable(RunnableKind kind, String podSpec) {
        ObjectNode document = Json.MAPPER.createObjectNode();
        document.withObject(kind.templatePointer()).set("spec", tree(podSpec));
        return document;
    }

    private static OwnerPolicy at(PodSecurityLevel level) {
        return new OwnerPolicy(level, false, false, List.of(), List.of());
    }

    private static MemberFact member(String version, OwnerPolicy policy) {
        return new MemberFact(version, List.of("*"), List.of(), Set.of(), Set.of(), policy);
    }
}
