package dev.federation.server.feature.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterRoutesIT {
    private final RunningServer server = RunningServer.shared();
    private final Curl api = new Curl(server);

    @Test
    void anOmittedFieldStaysAsItIs() {
        Curl.Reply created = api.put("/clusters/partial", """
                {"labels": {"env": "ci"}, "taints": [{"key": "gpu", "effect": "NoSchedule"}], "weight": 3}""");
        assertThat(created.status()).isEqualTo(201);
        assertThat(created.text("/state")).isEqualTo("Pending");

        assertThat(api.put("/clusters/partial", "{\"cordoned\": true}").status())
                .isEqualTo(200);

        Curl.Reply read = api.get("/clusters/partial");
        assertThat(Stream.of("/labels/env", "/taints/0/key", "/weight", "/cordoned", "/nodes")
                        .map(read::text))
                .containsExactly("ci", "gpu", "3", "true", "0");
        assertThat(api.put("/clusters/partial", read.body().toString()).body())
                .as("what was read can be sent back")
                .isEqualTo(read.body());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bad      | {"label": {}}                                  | 422 | label: unknown field
            bad      | {"labels": {"a b": "c"}}                       | 422 | labels
            bad      | {"labels": {"federation.dev/cluster": "x"}}    | 422 | always the cluster's name
            bad      | {"taints": [{"key": "a", "effect": "Never"}]}  | 422 | taints[0].effect
            bad      | {"cordoned": "yes"}                            | 422 | cordoned
            bad      | {"weight": -1}                                 | 422 | weight
            bad      | {"scalableNodes": [{}]}                        | 422 | scalableNodes[0].allocatable: is required
            bad      | {"labels":                                     | 400 | line 1
            Bad_Name | {}                                             | 422 | cluster name
            """)
    void badInputIsNamedAndRegistersNothing(String name, String body, int status, String detail) {
        Curl.Reply reply = api.put("/clusters/" + name, body);

        assertThat(reply.status()).isEqualTo(status);
        assertThat(reply.text("/detail")).contains(detail);
        assertThat(api.get("/clusters/" + name).status()).isEqualTo(404);
    }

    @Test
    void theListComesInPages() {
        api.put("/clusters/paged-1", "");
        api.put("/clusters/paged-2", "");

        List<String> names = new ArrayList<>();
        String next = "";
        do {
            Curl.Reply page = api.get("/clusters?limit=1&continue=" + next);
            names.addAll(page.each("name"));
            next = page.text("/continue");
        } while (!next.isEmpty());

        assertThat(names).contains("paged-1", "paged-2").doesNotHaveDuplicates().isSorted();
    }

    @Test
    void deletingAClusterEndsItsAgentsConnectionAndTokens() {
        String token = SocketAgent.tokenFor(server, "doomed");
        try (SocketAgent agent = new SocketAgent(server, token).hello().sync(1)) {
            assertThat(api.delete("/clusters/doomed").status()).isEqualTo(204);

            assertThat(agent.refusal()).contains("was removed");
        }
        api.put("/clusters/doomed", "");
        assertThat(new Curl(server, token).get("/agent").status()).isEqualTo(401);
    }

    @Test
    void poolsGetTheirDefaultsAndCanBeSentBack() {
        Curl.Reply declared = api.put("/clusters/pooled", """
                {"scalableNodes": [{"allocatable": {"cpu": 2, "memory": "8Gi"}, "count": 3},
                  {"name": "pool-1", "labels": {"pool": "gpu"}, "taints": [{"key": "gpu", "effect": "NoSchedule"}],
                   "allocatable": {"nvidia.com/gpu": "8", "pods": "20"}, "count": 0, "readyWithin": "90s"}]}""");

        assertThat(declared.body().get("scalableNodes")).isEqualTo(Json.MAPPER.readTree("""
                [{"name": "pool-2", "labels": {}, "taints": [],
                  "allocatable": {"cpu": "2", "memory": "8Gi", "pods": "110"}, "count": 3, "readyWithin": "10m"},
                 {"name": "pool-1", "labels": {"pool": "gpu"},
                  "taints": [{"key": "gpu", "value": "", "effect": "NoSchedule"}],
                  "allocatable": {"nvidia.com/gpu": "8", "pods": "20"}, "count": 0, "readyWithin": "1m30s"}]"""));
        assertThat(api.put("/clusters/pooled", declared.body().toString()).body())
                .isEqualTo(declared.body());
        assertThat(api.put("/clusters/pooled", "{}").body()).isEqualTo(declared.body());
        assertThat(api.put("/clusters/pooled", "{\"scalableNodes\": []}").body().get("scalableNodes"))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1  | "max": 4                                             | known ones are name, labels, taints, allocatable
            1  | "name": "a#1"                                        | [0].name
            2  | "name": "a"                                          | [1].name: an earlier pool
            51 | "name": ""                                           | more than 50 pools
            1  | "count": 5001                                        | from 0 to 5000
            1  | "count": null                                        | from 0 to 5000
            1  | "allocatable": {"gpu": 1}                            | is no resource
            1  | "allocatable": {"pods": 1.5}                         | whole number
            1  | "readyWithin": 600                                   | needs a unit
            1  | "readyWithin": "25h"                                 | at most 24h
            1  | "labels": {"kubernetes.io/hostname": "a"}            | differs from node to node
            """)
    void aWrongPoolIsNamed(int pools, String field, String detail) {
        String pool = "{\"allocatable\": {\"cpu\": 1}, \"count\": 1, " + field + "}";
        Curl.Reply reply = api.put("/clusters/bad", "{\"scalableNodes\": " + Collections.nCopies(pools, pool) + "}");

        assertThat(reply.status()).isEqualTo(422);
        assertThat(reply.text("/detail")).contains(detail);
    }
}
