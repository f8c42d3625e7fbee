package dev.federation.agent.document;

import static dev.federation.agent.Yamls.item;
import static dev.federation.agent.Yamls.tree;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class StandInRendererTest {
    @Test
    void aStandInKeepsWhatASchedulerReadsAndNothingThatRuns() {
        String kept = """
                schedulerName: other, runtimeClassName: gvisor, nodeSelector: {a: b}, tolerations: [{operator: Exists}],
                affinity: {podAntiAffinity: {}}, topologySpreadConstraints: [{maxSkew: 1}]""";

        ObjectNode pod = standIns(item(RunnableKind.POD, """
                {spec: {%s, hostNetwork: true, priorityClassName: urgent, serviceAccountName: builder,
                 volumes: [{name: keys}], schedulingGates: [{name: later}],
                 containers: [{name: main, image: app, command: [run], env: [{name: KEY, value: secret}],
                  ports: [{containerPort: 80}], resources: {requests: {cpu: 2}}}]}}
                """.formatted(kept))).get(0);

        assertThat(tree(pod.path("spec").toString())).isEqualTo(tree("""
                {%s, priorityClassName: lowly, preemptionPolicy: Never, automountServiceAccountToken: false,
                 enableServiceLinks: false, terminationGracePeriodSeconds: 0, activeDeadlineSeconds: 660,
                 readinessGates: [{conditionType: federation.dev/stand-in}],
                 securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},
                 containers: [{name: main, image: pause, ports: [{containerPort: 80, hostPort: 80}],
                  resources: {requests: {cpu: 2}}, securityContext:
                   {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}}]}
                """.formatted(kept)));
        assertThat(pod.path("metadata").has("finalizers")).isFalse();
        assertThat(pod.at("/metadata/annotations").has(Marks.DIGEST)).isFalse();
    }

    @Test
    void aJobHasOneForEachPodThatIsDueWithTheGeneratedLabelsThatItsRulesMention() {
        List<ObjectNode> pods = standIns(item(RunnableKind.JOB, """
                {spec: {parallelism: 5, completions: 3, template: {spec: {
                 topologySpreadConstraints: [{labelSelector: {matchLabels: {job-name: x}}}]}}}}
                """));

        assertThat(pods).extracting(pod -> pod.at("/metadata/name")).hasSize(3).doesNotHaveDuplicates();
        assertThat(pods.get(0).at("/metadata/labels").propertyNames())
                .containsExactlyInAnyOrder(Marks.FEDERATION, Marks.WORKLOAD, Marks.ATTEMPT, Marks.STAND_IN, "job-name");
    }

    @Test
    void aWindowsStandInHasNoLinuxSettings() {
        ObjectNode pod = standIns(item(RunnableKind.POD, "spec: {os: {name: windows}, containers: [{name: main}]}"))
                .get(0);

        assertThat(pod.findValues("securityContext")).containsExactly(tree("runAsNonRoot: true"));
    }

    @Test
    void aUsersPodCannotPassForAStandIn() {
        Delegation.Item item = item(RunnableKind.POD, "metadata: {labels: {federation.dev/stand-in: 'true'}}");

        assertThat(new DocumentRenderer("f", delegation(item))
                        .forCreate(item)
                        .at("/metadata/labels")
                        .propertyNames())
                .contains(Marks.ATTEMPT)
                .doesNotContain(Marks.STAND_IN);
    }

    private static List<ObjectNode> standIns(Delegation.Item item) {
        return new StandInRenderer("f", delegation(item), new StandInSettings("pause", "lowly"))
                .pods("uid", Instant.EPOCH, Instant.EPOCH.plusSeconds(60));
    }

    private static Delegation delegation(Delegation.Item item) {
        return new Delegation(new AttemptId(new UUID(0, 7), 2), 1, "ci", List.of(item), Set.of(), List.of());
    }
}
