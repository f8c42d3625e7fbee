package dev.federation.agent.document;

import static dev.federation.agent.Yamls.item;
import static dev.federation.agent.Yamls.tree;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSecurityLevel;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.label.Requirement;
import dev.federation.api.wire.Delegation;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.node.ObjectNode;

class DocumentRendererTest {
    private static final AttemptId ATTEMPT = new AttemptId(new UUID(0, 7), 2);
    private static final String MARKS =
            "federation.dev/federation: f, federation.dev/workload: %s, federation.dev/attempt: '2'"
                    .formatted(ATTEMPT.workload());

    @Test
    void aJobIsChangedInTheDocumentedWaysAndNoOther() {
        Delegation.Item written = item(RunnableKind.JOB, """
                {future: {empty: {}}, spec: {ttlSecondsAfterFinished: 0, selector: {matchLabels: {app: x}},
                 template: {metadata: {labels: {app: x}}, spec: {runtimeClassName: gvisor}}}}
                """);
        Delegation.Item job = new Delegation.Item(
                written.ref(), "d", written.document().deepCopy(), List.of("n1"), List.of(), Delegation.Tenure.NEW);

        assertThat(documents(job).forCreate(job)).isEqualTo(tree("""
                {apiVersion: batch/v1, kind: Job, future: {empty: {}},
                 metadata: {name: x, namespace: ci, labels: {%s}, annotations: {federation.dev/digest: d}},
                 spec: {selector: {matchLabels: {app: x}}, template: {
                  metadata: {labels: {app: x, %s}, annotations: {federation.dev/runnable: Job.batch/x}},
                  spec: {runtimeClassName: gvisor, affinity: {nodeAffinity: {
                   preferredDuringSchedulingIgnoredDuringExecution: [
                    {weight: 100, preference: {matchFields: [{key: metadata.name, operator: In, values: [n1]}]}}]}}}}}}
                """.formatted(MARKS, MARKS)));
        assertThat(job.document()).isEqualTo(written.document());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            null                                       | [{matchExpressions: [EU, NOT_B]}]
            []                                         | [{matchExpressions: [EU, NOT_B]}]
            [{matchExpressions: [SSD]}]                | [{matchExpressions: [SSD, EU, NOT_B]}]
            [{matchExpressions: [SSD]}, {matchFields: [N1]}] \
                | [{matchExpressions: [SSD, EU, NOT_B]}, {matchFields: [N1], matchExpressions: [EU, NOT_B]}]
            [{}, {matchExpressions: [SSD]}]            | [{}, {matchExpressions: [SSD, EU, NOT_B]}]
            [{matchExpressions: []}]                   | [{matchExpressions: []}]
            """)
    void requiredLabelsNarrowEveryTermThatCanMatchANode(String written, String sent) {
        Delegation.Item web =
                pinned(RunnableKind.DEPLOYMENT, "spec: {template: {spec: %s}}".formatted(requiring(written)));

        assertThat(documents(web).forCreate(web).at("/spec/template/spec")).isEqualTo(tree(requiring(sent)));
    }

    @ParameterizedTest
    @EnumSource(RunnableKind.class)
    void aRunnableWithNoAffinityIsGivenTheRequiredLabels(RunnableKind kind) {
        Delegation.Item runnable = pinned(kind, "{}");

        assertThat(documents(runnable).forCreate(runnable).at(kind.templatePointer() + "/spec"))
                .isEqualTo(tree(requiring("[{matchExpressions: [EU, NOT_B]}]")));
        assertThat(runnable.document()).isEmpty();
    }

    @Test
    void nullsWhereMarksGoAreFilledIn() {
        Delegation.Item pod = item(RunnableKind.POD, "metadata: {labels: null, annotations: null, finalizers: null}");
        assertThat(documents(pod).forCreate(pod).at("/metadata/labels")).isEqualTo(tree("{" + MARKS + "}"));
    }

    @ParameterizedTest
    @CsvSource({
        "privileged, PRIVILEGED, false",
        "baseline, BASELINE, false",
        "nonsense, BASELINE, false",
        "restricted, BASELINE, true",
        "baseline, RESTRICTED, true"
    })
    void aNewNamespaceGetsNoLevelThatCouldBeLaxerThanTheClustersDefault(
            String asked, PodSecurityLevel agents, boolean restricted) {
        ObjectNode written = tree("""
                metadata: {finalizers: [example.com/stay], labels: {team: a, pod-security.kubernetes.io/enforce: %s,
                 pod-security.kubernetes.io/enforce-version: v1.0, pod-security.kubernetes.io/audit: privileged}}
                """.formatted(asked));
        DocumentRenderer renderer = documents(new Delegation.Item(
                new ObjectRef("v1", "Namespace", "ci"), "d", written, List.of(), List.of(), Delegation.Tenure.NEW));

        assertThat(renderer.namespace(agents).path("metadata"))
                .isEqualTo(tree("{name: ci, labels: {team: a, federation.dev/federation: f%s}}"
                        .formatted(restricted ? ", pod-security.kubernetes.io/enforce: restricted" : "")));
    }

    private static Delegation.Item pinned(RunnableKind kind, String yaml) {
        List<Requirement> labels = List.of(
                Requirement.equal("region", "eu"), new Requirement("zone", Requirement.Operator.NOT_IN, List.of("b")));
        return new Delegation.Item(kind.named("x"), "d", tree(yaml), List.of(), labels, Delegation.Tenure.NEW);
    }

    /** A pod spec with these node selector terms, in which capitals stand for expressions. */
    private static String requiring(String terms) {
        return "{affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: %s}}}}"
                .formatted(terms)
                .replace("EU", "{key: region, operator: In, values: [eu]}")
                .replace("NOT_B", "{key: zone, operator: NotIn, values: [b]}")
                .replace("SSD", "{key: ssd, operator: Exists}")
                .replace("N1", "{key: metadata.name, operator: In, values: [n1]}");
    }

    private static DocumentRenderer documents(Delegation.Item item) {
        return new DocumentRenderer("f", new Delegation(ATTEMPT, 1, "ci", List.of(item), Set.of(), List.of()));
    }
}
