package dev.federation.cli.command.workload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.cli.ScriptedServerTestBase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AnswerCommandTest extends ScriptedServerTestBase {
    private static final String WAITING = workload("Waiting", """
            , "checks": [{"name": "scan", "type": "http", "outcome": "Pending"},
                         {"name": "sign-off", "type": "external", "outcome": "Pending"}]""");
    private static final String REVISIONS = """
            {"items": [{"revision": 3, "manifest": [{"containers": [{"image": "later"}]}]},
                       {"revision": 2, "manifest": [{"kind": "Pod", "containers": [{"image": "shop:2"}]}]}]}""";

    @Test
    void anAnswerGoesToTheRevisionThatWasGiven() {
        server.reply(200, WAITING).reply(409, "{\"detail\": \"The latest is 2\"}");

        assertThat(fedctl("approve", "build", "--revision", "1")).isOne();

        assertThat(server.requests.get(1)).contains("/checks/sign-off", "\"revision\":1", "Passed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"approve", "reject"})
    void withNoTerminalTheRevisionMustBeGiven(String command) {
        stdin = "yes\n";

        assertThat(fedctl(command, "build")).isEqualTo(2);

        assertThat(err.toString()).contains("--revision is required");
        assertThat(server.requests).isEmpty();
    }

    @Test
    void aTerminalShowsTheRevisionThatItAnswers() {
        onTerminal = true;
        stdin = "y\n";
        server.reply(200, WAITING).reply(200, REVISIONS).reply(200, workload("Placed", ""));

        assertThat(fedctl("approve", "build")).isZero();

        assertThat(out())
                .containsSubsequence("kind: Pod", "Images: shop:2", "Pass check sign-off for revision 2? [y/N]")
                .doesNotContain("later");
        assertThat(server.requests("PUT")).singleElement().asString().contains("\"revision\":2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\n", "n\n", "yes but\n"})
    void anythingButYesAnswersNothing(String typed) {
        onTerminal = true;
        stdin = typed;
        server.reply(200, WAITING).reply(200, REVISIONS);

        assertThat(fedctl("approve", "build")).isOne();

        assertThat(server.requests("PUT")).isEmpty();
    }
}
