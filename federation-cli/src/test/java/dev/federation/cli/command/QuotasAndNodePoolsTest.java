package dev.federation.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.cli.ScriptedServerTestBase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Quotas, and nodes that are yet to be added. */
class QuotasAndNodePoolsTest extends ScriptedServerTestBase {
    private static final String CI = """
            {"name": "ci", "quota": {"cpu": "100"}, "weight": 2, "usage": {"cpu": "8", "pods": "2"}, "waiting": 3}""";
    private static final String EAST = """
            {"name": "east", "state": "Ready", "scalableNodes": [{"name": "gpu", "labels": {"pool": "gpu"},
              "allocatable": {"cpu": "32"}, "count": 4, "readyWithin": "10m"}]}""";

    @Test
    void aNamespaceChangesOnlyInWhatIsGiven() {
        server.reply(200, CI).reply(200, CI).reply(200, CI).reply(200, CI);

        assertThat(fedctl("namespace", "ci", "--quota", "cpu=100,nvidia.com/gpu=16"))
                .isZero();
        assertThat(fedctl("namespace", "ci", "--weight", "2")).isZero();
        assertThat(fedctl("namespace", "ci", "--quota")).isZero();
        assertThat(fedctl("namespace", "ci")).isZero();

        assertThat(server.requests)
                .containsExactly(
                        "PUT /api/v1/namespaces/ci {\"quota\":{\"cpu\":\"100\",\"nvidia.com/gpu\":\"16\"}}",
                        "PUT /api/v1/namespaces/ci {\"weight\":2}",
                        "PUT /api/v1/namespaces/ci {\"quota\":{}}",
                        "GET /api/v1/namespaces/ci");
    }

    @Test
    void namespacesAreListedAndDescribed() {
        server.reply(200, "{\"items\": [" + CI + "]}").reply(200, CI);

        assertThat(fedctl("get", "namespaces")).isZero();
        assertThat(fedctl("describe", "namespace", "ci")).isZero();

        assertThat(out()).isEqualToNormalizingNewlines("""
                NAME   WEIGHT   WAITING   QUOTA     USAGE          CLUSTERS
                ci     2        3         cpu=100   cpu=8,pods=2   all
                Name:       ci
                Weight:     2
                Waiting:    3
                Clusters:   all
                Resources:
                  NAME   USED   QUOTA
                  cpu    8      100
                  pods   2      -
                """);
    }

    @Test
    void poolsAreDeclaredOneToAnOptionAndDescribed() {
        server.reply(200, EAST).reply(200, EAST).reply(200, EAST);

        assertThat(fedctl(
                        "cluster",
                        "register",
                        "east",
                        "--scalable-nodes",
                        "name=gpu,count=4,cpu=32,label=pool=gpu,taint=a=b:NoSchedule,readyWithin=5m",
                        "--scalable-nodes",
                        "count=1,cpu=2"))
                .isZero();
        assertThat(fedctl("register", "east", "--scalable-nodes")).isZero();
        assertThat(fedctl("describe", "cluster", "east")).isZero();

        assertThat(Json.MAPPER.readTree(server.requests.get(0).split(" ", 3)[2]))
                .isEqualTo(Json.MAPPER.readTree("""
                {"scalableNodes": [
                  {"name": "gpu", "labels": {"pool": "gpu"}, "allocatable": {"cpu": "32"}, "count": 4,
                   "taints": [{"key": "a", "value": "b", "effect": "NoSchedule"}], "readyWithin": "5m"},
                  {"labels": {}, "taints": [], "allocatable": {"cpu": "2"}, "count": 1}]}"""));
        assertThat(server.requests.get(1)).endsWith("{\"scalableNodes\":[]}");
        assertThat(out()).containsPattern("gpu +4 +10m +cpu=32 +pool=gpu +-");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            register east --scalable-nodes cpu=2         | needs count=N
            register east --scalable-nodes count=1,cpu   | is not KEY=VALUE
            delete namespace ci                          | fedctl namespace ci --quota
            """)
    void aMisuseSendsNothing(String words, String problem) {
        assertThat(fedctl(words.split(" "))).isEqualTo(2);
        assertThat(err.toString()).contains(problem).hasLineCount(1);
        assertThat(server.requests).isEmpty();
    }
}
