package dev.federation.server.feature.workload;

import static dev.federation.server.support.Yaml.bundle;
import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.job;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.test.web.reactive.server.EntityExchangeResult;
import tools.jackson.databind.JsonNode;

@Timeout(120)
class RunsIT {
    private static final AtomicInteger TESTS = new AtomicInteger();
    private static final String GENERATED = job("x", 1, 1).replace("{name: x}", "{generateName: build-}");

    private final RunningServer server = RunningServer.shared();
    private final Curl api = new Curl(server);
    /** The name of this test's own namespace, and of its own cluster. */
    private final String own = "runs-" + TESTS.incrementAndGet();

    private final String workloads = "/namespaces/" + own + "/workloads";
    private final String here = "?clusterSelector=federation.dev/cluster=" + own;
    private final SocketAgent agent = SocketAgent.join(server, own, 8);

    @AfterEach
    void hangUp() {
        agent.close();
    }

    @Test
    void eachPostOfAGeneratedNameIsARunWhoseJobHasThatName() {
        List<String> names = Stream.generate(
                        () -> api.post(workloads + here, GENERATED).text("/name"))
                .limit(2)
                .toList();

        assertThat(names).doesNotHaveDuplicates().allMatch(name -> name.matches("build-[0-9a-f]{10}"));
        assertThat(Stream.generate(agent::nextRun)
                        .limit(2)
                        .map(run -> run.objects().get(0).ref().name()))
                .containsExactlyElementsOf(names);
        assertThat(api.post(workloads + here, job("named", 1, 1)).text("/name")).isEqualTo("named");
        assertThat(api.post(workloads, configMap("c", "x")).text("/detail")).contains("no runnable to be named after");
    }

    @Test
    void retriesWithOneKeyMakeOneRunEvenAfterItHasFinished() {
        assertThat(IntStream.range(0, 6)
                        .parallel()
                        .mapToObj(i -> post("k", "", GENERATED).getStatus().value()))
                .containsOnly(200, 201)
                .containsOnlyOnce(201);
        agent.report(agent.nextRun(), RunnableStatus.State.SUCCEEDED, 0, null);

        assertThat(post("k", "&rerun=true", GENERATED)
                        .getResponseBody()
                        .path("phase")
                        .asString())
                .isEqualTo("Succeeded");
        assertThat(post("k", "", GENERATED.replace("app", "other"))
                        .getResponseBody()
                        .path("detail")
                        .asString())
                .contains("Idempotency-Key was used");
        EntityExchangeResult<JsonNode> other = post("another", "", GENERATED);
        assertThat(other.getResponseHeaders().getLocation())
                .hasToString("/api/v1" + workloads + "/"
                        + other.getResponseBody().path("name").asString());
        assertThat(api.get(workloads).each("revision")).containsExactly("1", "1");
    }

    @Test
    void withUniqueNamesOneFileRunsSideBySideAndIsStillTheSameContent() {
        String file = bundle(job("build", 1, 1), configMap("settings", "x"));
        String unique = here + "&uniqueNames=true";

        assertThat(api.put(workloads + "/one" + unique, file).text("/phase")).isEqualTo("Placed");
        assertThat(api.put(workloads + "/two" + unique, file.replace("'x'", "'y'"))
                        .text("/phase"))
                .isEqualTo("Placed");
        assertThat(api.put(workloads + "/one" + unique, file).text("/revision")).isEqualTo("1");
    }

    @Test
    void cancellingFailsAPipelineThatWaitsAndStopsTheWork() {
        api.put(workloads + "/j" + here, job("j", 1, 1));
        CompletableFuture<Curl.Reply> waiting = api.later("GET", workloads + "/j/wait", "");

        assertThat(api.post(workloads + "/j/cancel?revision=2", "").status()).isEqualTo(409);
        assertThat(api.post(workloads + "/j/cancel", "").status()).isEqualTo(202);

        assertThat(waiting.join().text("/reason")).isEqualTo("Cancelled");
        assertThat(agent.next(ServerMessage.Remove.class).objects()).hasSize(1);
        assertThat(api.post(workloads + "/none/cancel", "").status()).isEqualTo(404);
    }

    private EntityExchangeResult<JsonNode> post(String key, String query, String manifest) {
        return server.client(server.adminToken())
                .post()
                .uri("/api/v1" + workloads + here + query)
                .header("Idempotency-Key", key)
                .bodyValue(manifest)
                .exchange()
                .expectBody(JsonNode.class)
                .returnResult();
    }
}
