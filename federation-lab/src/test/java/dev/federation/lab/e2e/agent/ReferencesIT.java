package dev.federation.lab.e2e.agent;

import static dev.federation.lab.e2e.agent.Manifests.configMap;
import static dev.federation.lab.e2e.agent.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.kube.KubeApiException;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import org.junit.jupiter.api.Test;

class ReferencesIT extends AgentScenario {
    private static final String NEEDS_SECRET = "{name: a, secret: {secretName: keys}}";

    @Test
    void nothingRunsUntilAMissingSecretIsThere() {
        Delegation work = run(pod("first", "1m"), mounting(NEEDS_SECRET));

        Report.Refusal refusal = refusal(work);
        assertThat(refusal.reason()).isEqualTo("MissingReference");
        assertThat(refusal.message()).contains("Secret", "keys");
        assertThat(refusal.everywhere()).isFalse();
        assertThat(pods()).isEmpty();

        createByHand("{apiVersion: v1, kind: Secret, metadata: {name: keys}}");
        bound(work);
    }

    @Test
    void whatIsOptionalOrInTheBundleOrInEveryNamespaceIsNotLookedFor() {
        bound(run(configMap("own", "a: b"), mounting("""
                {name: a, secret: {secretName: keys, optional: true}}, {name: b, configMap: {name: own}}""")));
        calls.clear();

        bound(run(mounting("{name: a, configMap: {name: kube-root-ca.crt}}").replace("name: needy", "name: other")));

        assertThat(calls).doesNotContain("get ConfigMap");
    }

    @Test
    void aSecretThatTheAgentMayNotReadIsTakenToBeThere() {
        interceptor = (call, real) -> {
            if (call.equals("get Secret")) {
                throw new KubeApiException(403, "Forbidden", "secrets \"keys\" is forbidden");
            }
            return real.call();
        };

        bound(run(mounting(NEEDS_SECRET)));

        assertThat(calls).contains("get Secret");
    }

    private static String mounting(String volumes) {
        return pod("needy", "1m").replace("restartPolicy:", "volumes: [" + volumes + "], restartPolicy:");
    }
}
