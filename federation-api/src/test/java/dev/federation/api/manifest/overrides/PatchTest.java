package dev.federation.api.manifest.overrides;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.manifest.parse.ManifestParser;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

class PatchTest {
    private static final String DOCUMENT = "{a: {b: 1}, l: [{}, {}], s: x}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {op: add, path: /a/c, value: null}       | /a | {b: 1, c: null}
            {op: add, path: /a/b, value: [2]}        | /a | {b: [2]}
            {op: add, path: /l/-, value: 1}          | /l | [{}, {}, 1]
            {op: add, path: /l/1, value: 1}          | /l | [{}, 1, {}]
            {op: add, path: /l/2, value: 1}          | /l | [{}, {}, 1]
            {op: add, path: /a/x~1y, value: 2}       | /a | {b: 1, x/y: 2}
            {op: add, path: /a/x~01~00~0, value: 2}  | /a | {b: 1, x~1~0~: 2}
            {op: add, path: /a/, value: 2}           | /a | {b: 1, "": 2}
            {op: add, path: /a/0, value: 2}          | /a | {b: 1, "0": 2}
            {op: remove, path: /a/b}                 | /a | {}
            {op: remove, path: /l/0}                 | /l | [{}]
            {op: replace, path: /l/1, value: 2}      | /l | [{}, 2]
            {op: replace, path: "", value: {a: 3}}   | /a | 3
            {op: move, from: /a/b, path: /a/bb}      | /a | {bb: 1}
            {op: move, from: /a, path: /a}           | /a | {b: 1}
            {op: copy, from: /a, path: /a/c}         | /a | {b: 1, c: {b: 1}}
            {op: test, path: /a, value: {b: 1.0}}    | /a | {b: 1}
            """)
    void anOperationDoesWhatTheRfcSaysToACopy(String operation, String part, String expected) {
        ObjectNode document = (ObjectNode) yaml(DOCUMENT);

        assertThat(patch(operation).applyTo(document).at(part)).isEqualTo(yaml(expected));
        assertThat(document).isEqualTo(yaml(DOCUMENT));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {op: replace, path: /a/c, value: 1}        | nothing is at that path
            {op: replace, path: /l/-, value: 1}        | nothing is at that path
            {op: remove, path: /a/c}                   | nothing is at that path
            {op: remove, path: /l/2}                   | nothing is at that path
            {op: remove, path: /l/-}                   | nothing is at that path
            {op: remove, path: /l/01}                  | nothing is at that path
            {op: remove, path: ""}                     | the whole document cannot be removed
            {op: test, path: /c, value: null}          | nothing is at that path
            {op: test, path: /a/b, value: "1"}         | another value is at that path
            {op: add, path: /c/d, value: 1}            | no object or list is there to hold it; add that first
            {op: add, path: /s/d, value: 1}            | no object or list is there to hold it; add that first
            {op: add, path: /l/3, value: 1}            | the list has no such position
            {op: add, path: /l/x, value: 1}            | the list has no such position
            {op: add, path: /l/99999999999, value: 1}  | the list has no such position
            {op: add, path: "", value: 1}              | the document must stay an object
            {op: copy, from: /c, path: /d}             | nothing is at the path in from
            {op: move, from: /l/0, path: /l/0/x}       | a value cannot move into itself
            """)
    void whatTheRfcForbidsFailsWithoutAQuote(String operation, String problem) {
        assertThatThrownBy(() -> patch(operation).applyTo((ObjectNode) yaml(DOCUMENT)))
                .isExactlyInstanceOf(IllegalArgumentException.class)
                .hasMessage(problem)
                .hasNoCause();
    }

    private static Patch patch(String operation) {
        return new Patch(
                LabelSelector.EVERYTHING, new ObjectRef("v1", "Pod", "a"), (ArrayNode) yaml("[" + operation + "]"));
    }

    private static JsonNode yaml(String value) {
        return ManifestParser.parse("value: " + value).documents().get(0).get("value");
    }
}
