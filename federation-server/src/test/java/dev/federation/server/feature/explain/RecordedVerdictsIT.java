package dev.federation.server.feature.explain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/**
 * Twelve generated clusters with 150 pods each, and for every pod the nodes that kube-scheduler 1.34.3 accepted. Each
 * pod was judged alone, against the snapshot that is stored with it.
 */
class RecordedVerdictsIT {
    /** What kube-scheduler says of a node, and the filter that says it. */
    private static final Map<String, String> FILTERS = Map.of(
            "were unschedulable", "NodeUnschedulable",
            "had untolerated taint", "TaintToleration",
            "free ports", "NodePorts",
            "topology spread", "PodTopologySpread",
            "affinity rules", "InterPodAffinity");

    private final Curl api = new Curl(RunningServer.shared());

    @ParameterizedTest
    @ValueSource(strings = {"01", "02", "03", "04", "05", "06", "07", "08", "09", "10", "11", "12"})
    void everyVerdictMatchesNodeForNode(String number) throws IOException {
        JsonNode recording;
        try (InputStream file = new GZIPInputStream(
                getClass().getResourceAsStream("/scheduler-verdicts/cluster-" + number + ".json.gz"))) {
            recording = Json.MAPPER.readTree(file);
        }
        api.put("/clusters/recorded", "");
        assertThat(api.put(
                                "/clusters/recorded/snapshot",
                                recording.get("snapshot").toString())
                        .text("/state"))
                .isEqualTo("Offline");

        assertThat(recording.get("probes")).hasSize(150).allSatisfy(this::agrees);
    }

    private void agrees(JsonNode probe) {
        Curl.Reply reply = api.post(
                "/namespaces/" + probe.at("/pod/metadata/namespace").asString()
                        + "/explain?nodes=true&clusterSelector=federation.dev/cluster=recorded",
                probe.get("pod").toString());
        assertThat(reply.status()).as(reply.body().toString()).isEqualTo(200);
        JsonNode verdict = reply.body()
                .get("clusters")
                .valueStream()
                .filter(cluster -> cluster.get("name").asString().equals("recorded"))
                .findFirst()
                .orElseThrow();
        String said = probe.get("schedulerSaid").asString();

        assertThat(verdict.get("feasibleNodes"))
                .as("%s, where we say %s", said, verdict)
                .containsExactlyInAnyOrderElementsOf(probe.get("feasibleNodes"));
        assertThat(verdict.get("fits").asBoolean())
                .isEqualTo(!probe.get("feasibleNodes").isEmpty());
        assertThat(reply.body().get("chosen")).isEmpty();
        // If kube-scheduler rules a pod out before it looks at every node, there are no counts to compare.
        if (!said.contains("laim") && !said.contains("plugin(s)")) {
            FILTERS.forEach((words, filter) -> assertThat(ourCount(verdict, filter))
                    .as("%s in %s", filter, said)
                    .isEqualTo(itsCount(said, words)));
        }
    }

    private static int ourCount(JsonNode verdict, String filter) {
        return Stream.concat(
                        verdict.path("reasons").valueStream(),
                        verdict.path("excluded").valueStream())
                .filter(reason -> reason.get("filter").asString().equals(filter))
                .mapToInt(reason -> reason.get("nodes").asInt())
                .sum();
    }

    private static int itsCount(String said, String words) {
        return Pattern.compile("(\\d+) node\\(s\\)[^,]*" + words)
                .matcher(said)
                .results()
                .mapToInt(match -> Integer.parseInt(match.group(1)))
                .sum();
    }
}
