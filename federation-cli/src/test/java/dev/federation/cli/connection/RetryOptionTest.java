package dev.federation.cli.connection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.cli.Fedctl;
import dev.federation.cli.ScriptedServer;
import dev.federation.cli.ScriptedServerTestBase;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Commands that do not wait for a workload, while the server restarts as in a rolling upgrade. */
class RetryOptionTest extends ScriptedServerTestBase {
    private static final String CLUSTER = "{\"name\": \"east\", \"state\": \"Ready\"}";
    private static final String AWAY = "{\"detail\": \"no server is active\"}";

    static Stream<Arguments> repeatable() {
        String workload = workload("Running", "");
        return Stream.of(
                Arguments.of("apply -f - --rerun", List.of(workload)),
                Arguments.of("explain -f -", List.of("{\"chosen\": [\"east\"]}")),
                Arguments.of("get clusters", List.of("{}")),
                Arguments.of("describe build", List.of(workload, "{}")),
                Arguments.of("approve build --check ok --revision 2", List.of(workload, workload)),
                Arguments.of("register east", List.of(CLUSTER)),
                Arguments.of("cordon east", List.of(CLUSTER, CLUSTER)),
                Arguments.of("create check ok", List.of("{}")),
                Arguments.of("delete build", List.of("")),
                Arguments.of("delete cluster east --force", List.of("{}")));
    }

    @ParameterizedTest
    @MethodSource("repeatable")
    void eachRequestOutlastsALostConnectionAndA503(String command, List<String> replies) {
        replies.forEach(reply ->
                server.reply(ScriptedServer.HANG_UP, "").reply(503, AWAY).reply(200, reply));

        assertThat(fedctl(command.split(" "))).as("%s", err).isZero();

        assertThat(server.requests).hasSize(3 * replies.size());
        assertThat(Set.copyOf(server.requests)).hasSameSizeAs(replies);
        assertThat(Set.copyOf(server.idempotencyKeys)).hasSize(command.startsWith("apply") ? 1 : 0);
        assertThat(err.toString()).contains("trying again for up to 5m").hasLineCount(replies.size());
    }

    @Test
    void soDoACancellationAndLogs() {
        server.cancellation(503, AWAY).cancellation(202, workload("Failed", ""));
        server.logsSoFar("id:1\ndata:one\n\n").logsSoFar("id:2\ndata:two\n\n" + END);

        assertThat(fedctl("logs", "build")).isZero();
        assertThat(fedctl("cancel", "build")).isZero();

        assertThat(out()).startsWith("one\ntwo\n");
        assertThat(server.requests("/cancel")).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"workload", "cluster", "token", "check"})
    void whatIsMissingIsAnErrorUnlessAnEarlierTryMayHaveDeletedIt(String type) {
        server.reply(404, "{}").reply(ScriptedServer.HANG_UP, "").reply(404, "{}");

        assertThat(fedctl("delete", type, "a")).isOne();
        assertThat(fedctl("delete", type, "a")).isZero();
    }

    @Test
    void aLostListOfRemainsDoesNotPassForAnEmptyOne() {
        server.reply(ScriptedServer.HANG_UP, "").reply(404, "{}");

        assertThat(fedctl("delete", "cluster", "east", "--force")).isOne();

        assertThat(err.toString()).contains("error: cluster east is gone", "what may remain there was lost");
    }

    @ParameterizedTest
    @ValueSource(strings = {"create token --role admin", "reschedule build", "resume build", "strays east"})
    void theOthersAskOnce(String command) {
        server.reply(503, AWAY);

        assertThat(fedctl(command.split(" "))).isOne();

        assertThat(server.requests).hasSize(1);
    }

    @Test
    void theOptionSetsTheLimit() {
        server.reply(503, AWAY);

        assertThat(fedctl("delete", "build", "--retry-for", "0s")).isOne();

        assertThat(err.toString().lines()).containsExactly("error: no server is active (HTTP 503)");
    }

    @Test
    void aUrlAtWhichNothingListensFailsInOneLineWithoutWaitingOutTheLimit() {
        server.close();

        assertThat(fedctl("apply", "-f", "-")).isOne();

        assertThat(err.toString())
                .startsWith("error: no reply from http://127.0.0.1:")
                .contains("cannot connect")
                .hasLineCount(1);
    }

    @Test
    void withTheOptionItWaitsForAServerThatIsNotThereYet() throws IOException {
        int port = server.port();
        server.close();
        CompletableFuture<String> warning = new CompletableFuture<>();
        PrintWriter warnings = new PrintWriter(err) {
            @Override
            public void println(String line) {
                warning.complete(line);
            }
        };
        CompletableFuture<Integer> exit = CompletableFuture.supplyAsync(
                () -> Fedctl.commandLine(environment, InputStream.nullInputStream(), stdout, () -> false)
                        .setErr(warnings)
                        .execute("delete", "build", "--retry-for", "1m"));
        assertThat(warning.join()).endsWith("cannot connect; trying again for up to 1m");

        server = new ScriptedServer(port).reply(202, "");

        assertThat(exit.join()).isZero();
    }
}
