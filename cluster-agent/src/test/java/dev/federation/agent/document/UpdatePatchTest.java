package dev.federation.agent.document;

import static dev.federation.agent.Yamls.tree;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.Delegation;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class UpdatePatchTest {
    private static final DocumentRenderer DOCUMENTS = new DocumentRenderer(
            "f", new Delegation(new AttemptId(new UUID(0, 7), 1), 1, "ci", List.of(), Set.of(), List.of()));

    @Test
    void withoutFingerprintsAnUpdateDropsOnlyWhatWeSet() {
        ObjectNode live = tree("""
                {metadata: {resourceVersion: '5', managedFields: [
                  {manager: federation, fieldsV1: {'f:spec': {'f:list': {}, 'f:atomic': {},
                    'f:whole': {'.': {}, 'f:a': {}}, 'f:shared': {'f:ours': {}}}}},
                  {manager: other, fieldsV1: {'f:spec': {'f:added': {}, 'f:shared': {'f:theirs': {}}}}}]},
                 spec: {list: [x], atomic: {a: 1, b: 2}, whole: {a: 1}, shared: {ours: 1, theirs: 2}, added: 1}}
                """);

        assertThat(patch(live, "{atomic: {a: 1}}"))
                .isEqualTo(tree("{list: null, atomic: {b: null}, whole: null, shared: {ours: null}}"));
    }

    /** The columns are the earlier spec, the live one, our fields of it, the new spec and the patch. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {a: 1, b: 1} | {a: rewritten, b: 1} | {'f:a': {}, 'f:b': {}} | {a: 1, b: 2} | {b: 2}
            {a: 1} | {a: 1, resources: {cpu: 1}} | {'f:a': {}, 'f:resources': {}} | {a: 2} | {a: 2}
            {a: 1} | {a: 1, v: [{name: injected}]} | {'f:a': {}} | {a: 1, v: [{name: own}]} \
              | {v: [{name: injected}, {name: own}]}
            {c: [{name: old}]} | {c: [{name: old}, {name: proxy}]} | {'f:c': {'k:{"name":"old"}': {}}} \
              | {c: [{name: new}]} | {c: [{name: new}, {name: proxy}]}
            {args: [a]} | {args: [a, injected]} | {'f:args': {}} | {args: [b]} | {args: [b]}
            {m: [{name: a, at: x}, {name: b, at: z}]} | {m: [{name: a, at: x}, {name: b, at: z}]} \
              | {'f:m': {'k:{"at":"x"}': {}, 'k:{"at":"z"}': {}}} | {m: [{name: b, at: x}, {name: a, at: z}]} \
              | {m: [{name: b, at: x}, {name: a, at: z}]}
            """)
    void whatAWebhookWroteStaysUnlessTheRevisionChangesIt(
            String earlier, String spec, String ours, String next, String patch) {
        ObjectNode live = DOCUMENTS.forCreate(item("Widget", "spec: " + earlier));
        live.set("spec", tree(spec));
        live.withObjectProperty("metadata")
                .setAll(tree("managedFields: [{manager: federation, fieldsV1: {'f:spec': %s}}]".formatted(ours)));

        assertThat(patch(live, next)).isEqualTo(tree(patch));
    }

    @Test
    void aVariableThatIsSetTwiceGetsTheRevisionsLastValue() {
        ObjectNode live =
                DOCUMENTS.forCreate(item("Widget", "spec: {env: [{name: A, value: x}, {name: A, value: z}]}"));
        live.withObjectProperty("metadata").setAll(tree("""
                managedFields: [{manager: federation, fieldsV1: {'f:spec': {'f:env': {'k:{"name":"A"}': {}}}}}]"""));

        assertThat(patch(live, "{env: [{name: A, value: z}, {name: A, value: x}]}"))
                .isEqualTo(tree("env: [{name: A, value: z}, {name: A, value: x}]"));
    }

    @ParameterizedTest
    @CsvSource({"512Mi, ''", "2Gi, 2Gi"})
    void aPvcGrowsAndNeverShrinks(String asked, String sent) {
        String spec = "spec: {resources: {requests: {storage: %s}}}";
        ObjectNode live = DOCUMENTS.forCreate(item("PersistentVolumeClaim", spec.formatted("1Gi")));

        ObjectNode patch = new UpdatePatch(
                        DOCUMENTS, item("PersistentVolumeClaim", spec.formatted(asked)), live, null, false)
                .patch();

        assertThat(patch.at("/spec/resources/requests/storage").stringValue("")).isEqualTo(sent);
    }

    @ParameterizedTest
    @CsvSource({"'stringData: {}', ''", "'stringData: {p: old}', bmV3"})
    void anothersValueGivesWayToAChangedKeyAndNotToOneThatComesBack(String earlier, String sent) {
        ObjectNode live = filledByAnother();

        ObjectNode patch = new UpdatePatch(
                        DOCUMENTS, item("Secret", "stringData: {p: new}"), live, item("Secret", earlier), false)
                .patch();

        assertThat(patch.at("/data/p").stringValue("")).isEqualTo(sent);
    }

    @Test
    void aSecretThatAnotherHasFilledOutlastsAMove() {
        ObjectRef secret = new ObjectRef("v1", "Secret", "x");
        ObjectNode live = filledByAnother();
        assertThat(RetentionAnnotations.holdsOthersSecret(secret, live)).isTrue();

        live.withObject("/metadata/managedFields/0").put("manager", "federation");
        assertThat(RetentionAnnotations.holdsOthersSecret(secret, live)).isFalse();
    }

    private static ObjectNode filledByAnother() {
        return tree("{metadata: {managedFields: [{manager: other, fieldsV1:"
                + " {'f:data': {'f:p': {}}}}]}, data: {p: cmVhbA==}}");
    }

    @Test
    void aSecretsFingerprintsDoNotDependOnItsValues() {
        assertThat(DOCUMENTS
                        .forCreate(item("Secret", "{data: {a: YQ==}, stringData: {b: one}}"))
                        .path("metadata"))
                .isEqualTo(DOCUMENTS
                        .forCreate(item("Secret", "{data: {a: Yg==}, stringData: {b: two}}"))
                        .path("metadata"));
    }

    private static JsonNode patch(ObjectNode live, String spec) {
        return new UpdatePatch(DOCUMENTS, item("Widget", "spec: " + spec), live, null, false)
                .patch()
                .path("spec");
    }

    private static Delegation.Item item(String kind, String yaml) {
        return new Delegation.Item(
                new ObjectRef("v1", kind, "x"), "d", tree(yaml), List.of(), List.of(), Delegation.Tenure.REVISED);
    }
}
