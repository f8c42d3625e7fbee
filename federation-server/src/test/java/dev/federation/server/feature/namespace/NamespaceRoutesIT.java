package dev.federation.server.feature.namespace;

import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.server.support.Curl;
import dev.federation.server.support.NoBlocking;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
@ExtendWith(NoBlocking.class)
class NamespaceRoutesIT {
    private final RunningServer server = RunningServer.shared();
    private final Curl api = new Curl(server);

    @Test
    void anOmittedFieldStaysAndAnEmptyQuotaIsNone() {
        String path = "/namespaces/terms";
        assertThat(api.get(path).body()).isEqualTo(Json.MAPPER.readTree("""
                {"name": "terms", "quota": {}, "weight": 1, "usage": {}, "waiting": 0}"""));

        api.put(path, "{\"quota\": {\"requests.cpu\": 1.5, \"memory\": \"2Gi\", \"nvidia.com/gpu\": 0}}");
        Curl.Reply weighted = api.put(path, "{\"weight\": 3}");

        assertThat(weighted.body()).isEqualTo(Json.MAPPER.readTree("""
                {"name": "terms", "quota": {"cpu": "1500m", "memory": "2Gi", "nvidia.com/gpu": "0"}, "weight": 3,
                 "usage": {"cpu": "0", "memory": "0", "nvidia.com/gpu": "0"}, "waiting": 0}"""));
        assertThat(api.put(path, api.get(path).body().toString())).isEqualTo(weighted);
        Curl.Reply cleared = api.put(path, "{\"quota\": {}}");
        assertThat(cleared.body().get("quota")).isEmpty();
        assertThat(cleared.text("/weight")).isEqualTo("3");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            wrong | {"quotas": {}}                                | quota, weight and clusterSelector
            wrong | {"weight": 0}                                 | weight: must be 1 or more
            wrong | {"name": "other"}                             | differs from the name in the path
            wrong | {"quota": {"limits.cpu": 1}}                  | only what pods request
            wrong | {"quota": {"limits.nvidia.com/gpu": 1}}       | only what pods request
            wrong | {"quota": {"count/jobs.batch": 1}}            | only what pods request
            wrong | {"quota": {"requests.storage": "1Gi"}}        | is no resource
            wrong | {"quota": {"cpu": 1, "requests.cpu": 2}}      | names cpu a second time
            wrong | {"quota": {"cpu": "-1"}}                      | must not be negative
            wrong | {"quota": {"memory": "lots"}}                 | not a quantity
            Wrong | {}                                            | namespace:
            """)
    void badInputIsNamedAndChangesNothing(String name, String body, String detail) {
        Curl.Reply reply = api.put("/namespaces/" + name, body);

        assertThat(reply.status()).isEqualTo(422);
        assertThat(reply.text("/detail")).contains(detail);
        assertThat(api.get("/namespaces").each("name")).doesNotContain(name);
    }

    @Test
    void aCallerListsOnlyItsOwnInPages() {
        api.put("/namespaces/listed-a", "{}");
        api.put("/namespaces/listed-b", "{}");
        api.put("/namespaces/listed-c/workloads/p?clusterSelector=nowhere", pod("p", 1));
        Curl viewer = new Curl(server, server.issueToken("""
                {"role": "viewer", "namespaces": ["listed-a", "listed-c"]}""").get("token").asString());

        Curl.Reply first = viewer.get("/namespaces?limit=1");
        Curl.Reply second = viewer.get("/namespaces?limit=1&continue=" + first.text("/continue"));

        assertThat(first.each("name")).containsExactly("listed-a");
        assertThat(second.each("name")).containsExactly("listed-c");
        assertThat(second.each("waiting")).containsExactly("1");
        assertThat(second.body().has("continue")).isFalse();
    }

    @Test
    void workOverTheQuotaWaitsUntilThatIsRaised() {
        String path = "/namespaces/capped";
        String here = "?clusterSelector=federation.dev/cluster=capped";
        api.put(path, "{\"quota\": {\"cpu\": \"3\"}}");
        try (SocketAgent agent = SocketAgent.join(server, "capped", 8)) {
            api.put(path + "/workloads/a" + here, pod("a", 2));
            Curl.Reply over = api.put(path + "/workloads/b" + here, pod("b", 2));

            assertThat(over.text("/reason")).isEqualTo("OverQuota");
            assertThat(over.text("/message")).contains("2 cpu");
            assertThat(Stream.of("/usage/cpu", "/waiting").map(api.get(path)::text))
                    .containsExactly("2", "1");

            api.put(path, "{\"quota\": {\"cpu\": \"4\"}}");

            assertThat(Stream.of(agent.nextRun(), agent.nextRun())
                            .map(run -> run.objects().get(0).ref().name()))
                    .containsExactly("a", "b");
            assertThat(Stream.of("/usage/cpu", "/waiting").map(api.get(path)::text))
                    .containsExactly("4", "0");
        }
    }
}
