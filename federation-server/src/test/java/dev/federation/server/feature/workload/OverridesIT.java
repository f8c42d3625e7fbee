package dev.federation.server.feature.workload;

import static dev.federation.server.support.Yaml.bundle;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.server.support.Curl;
import dev.federation.server.support.NoBlocking;
import dev.federation.server.support.Receiver;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import dev.federation.server.support.TestFacts;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@Timeout(120)
@ExtendWith({NoBlocking.class, OutputCaptureExtension.class})
class OverridesIT {
    private static final String WORKLOAD = "/namespaces/overridden/workloads/j";
    private static final String BUNDLE = bundle("""
            {apiVersion: v1, kind: Secret, stringData: {password: swordfish-plain}, metadata: {name: s, annotations:
              {kubectl.kubernetes.io/last-applied-configuration: '{"stringData": {"password": "swordfish-old"}}',
               example.com/original: swordfish-copy}}}
            """, job("j", 1, 1), placement("""
            clusterSelector: {matchLabels: {federation.dev/cluster: overridden}}, checks: [gate], overrides: [
              {clusterSelector: {matchLabels: {region: eu}}, target: {kind: Secret, name: s},
               patch: [{op: replace, path: /stringData/password, value: swordfish-eu}]},
              {clusterSelector: {matchLabels: {region: eu}}, target: {kind: Job, name: j},
               patch: [{op: replace, path: /spec/template/spec/containers/0/image, value: eu.example.com/app}]}]"""));

    private final RunningServer server = RunningServer.shared();
    private final Curl api = new Curl(server);

    @Test
    void theCheckAndTheAgentGetWhatIsPatchedAndNobodyElseASecretsValue(CapturedOutput log) throws Exception {
        List<Object> seen = new ArrayList<>();
        try (Receiver receiver = new Receiver();
                SocketAgent agent = SocketAgent.join(server, "overridden", 4)) {
            agent.add(TestFacts.memberWith("Secret"));
            api.put("/clusters/overridden", "{\"labels\": {\"region\": \"eu\"}}");
            api.put("/namespaces/overridden/checks/gate", """
                    {"type": "http", "url": "%s",
                     "secret": "whsec_hunter2+hunter2+hunter2+hunter2+"}""".formatted(receiver.url()));
            seen.add(api.put(WORKLOAD, BUNDLE));

            Receiver.Request question = receiver.next();
            assertThat(question.json().findValue("images").toString()).contains("eu.example.com/app");
            seen.add(question.body());
            question.answer(200, "{\"outcome\": \"Passed\"}");

            assertThat(agent.nextRun().toString())
                    .contains("swordfish-eu", "eu.example.com/app")
                    .doesNotContain("swordfish-plain");
        }

        Curl.Reply history = api.get(WORKLOAD + "/revisions");
        assertThat(history.text("/items/0/manifest/0/stringData/password")).isEqualTo("(hidden)");
        assertThat(history.body().findValuesAsString("value")).containsExactly("(hidden)", "eu.example.com/app");
        seen.add(history);
        Stream.of(WORKLOAD, WORKLOAD + "/events", "/audit").map(api::get).forEach(seen::add);
        seen.add(api.post("/namespaces/overridden/explain", BUNDLE));
        Curl.Reply refused = api.put(WORKLOAD + "-wrong", BUNDLE.replace("/stringData/password", "/data/none"));
        assertThat(refused.status()).isEqualTo(422);
        seen.add(refused);
        assertThat(seen + log.getAll() + server.database().dump())
                .doesNotContain("swordfish", HexFormat.of().formatHex("swordfish".getBytes(StandardCharsets.UTF_8)));
    }
}
