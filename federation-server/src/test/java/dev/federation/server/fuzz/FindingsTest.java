package dev.federation.server.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Inputs that once got past their reader. */
class FindingsTest {
    /** The loop would fail on these at the next placement. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "'nodeSelector': {'requirements': [{'operator': 'In'}]}",
                "'nodeSelector': {'requirements': [{'key': 'k'}]}",
                "'nodeSelector': {}, 'tolerations': [{'key': 'k'}]",
                "'nodeSelector': {}, 'tolerations': [{'effect': ''}]"
            })
    void aFactThatLacksAValueDeepInsideIsRefused(String fields) throws IOException {
        String delta = "{'type': 'Delta', 'sequence': 1,"
                + " 'changed': [{'fact': 'RuntimeClass', 'name': 'name', 'overhead': {}, %s}]}";

        assertThat(accepts(Parser.AGENT, delta.formatted("'nodeSelector': {}"))).isTrue();
        assertThat(accepts(Parser.AGENT, delta.formatted(fields))).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[{'fact': 'StorageClass', 'name': 'n', 'allowedTopologies': {}}]",
                "[{'fact': 'StorageClass', 'name': 'n', 'allowedTopologies': {'labels': {}, 'terms': [{}]}}]"
            })
    void aStoredSnapshotThatLacksAValueIsRefused(String facts) throws IOException {
        assertThat(accepts(Parser.SNAPSHOT, facts)).isFalse();
    }

    private static boolean accepts(Parser parser, String json) throws IOException {
        return parser.contract().accepts(json.replace('\'', '"').getBytes(StandardCharsets.UTF_8));
    }
}
