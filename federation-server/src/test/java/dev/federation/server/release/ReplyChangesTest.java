package dev.federation.server.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class ReplyChangesTest {
    private static final String EARLIER =
            "{reason: Moving, message: 2 pods leave north, placements: [{cluster: north}]}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | /w        | Moving | Cluster north gives up 2 of its 3 pods
            false | /w/events | Moving | Cluster north gives up 2 of its 3 pods
            false | /w        | Moving | Its pods leave north
            false | /w        | Moving | 2 pods leave
            false | /w        | Moving | ''
            false | /w        | Queued | 2 pods leave north
            """)
    void newWordsAreNoChangeAndALostFactIsOne(boolean same, String path, String reason, String message) {
        ObjectNode earlier = Json.MAPPER.valueToTree(new org.yaml.snakeyaml.Yaml().load(EARLIER));
        JsonNode now = earlier.deepCopy().put("reason", reason).put("message", message);

        assertThat(ReplyChanges.between(path, earlier, now).isEmpty()).isEqualTo(same);
    }
}
