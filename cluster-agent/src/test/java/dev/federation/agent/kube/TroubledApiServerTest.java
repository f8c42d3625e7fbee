package dev.federation.agent.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.json.Json;
import io.fabric8.kubernetes.client.Config;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Faults that a real API server cannot be made to show on cue. */
class TroubledApiServerTest extends ScriptedApiServer {
    @Test
    void anExpiredWatchListsAgainAndIsNoProblem() throws Exception {
        script.add(new Answer(200, "", "{\"type\": \"ERROR\", \"object\": {\"code\": 410}}\n"));
        script.add(new Answer(410, "", "{}"));
        script.add(new Answer(200, "", ADDED));

        opened.add(0, member().watch(NODES, this));

        expect("listed", "listed", "listed", "changed");
    }

    @Test
    void aThrottledWatchGoesOnWhereItWasAndIsNoProblem() throws Exception {
        script.add(new Answer(429, "1", "{}"));
        script.add(new Answer(200, "", ADDED));

        opened.add(0, member().watch(NODES, this));

        expect("listed", "changed");
    }

    @Test
    void afterARetryAfterThatCallIsNotMadeAgainAndOthersAre() throws Exception {
        script.add(new Answer(429, "60", "{}"));
        script.add(new Answer(201, "", "{}"));
        KubeApi kubeApi = member();

        for (int call = 0; call < 3; call++) {
            assertThatThrownBy(() -> kubeApi.create(ResourceType.POD, "ci", Json.MAPPER.createObjectNode()))
                    .isInstanceOfSatisfying(
                            KubeApiException.class,
                            e -> assertThat(e.isTransient()).isTrue());
        }

        assertThat(script).hasSize(1);
        assertThat(kubeApi.clusterUid()).isEqualTo("uid");
        kubeApi.create(ResourceType.NAMESPACE, "", Json.MAPPER.createObjectNode());
        assertThat(script).isEmpty();
    }

    @Test
    void aWatchCacheThatIsNotReadyHoldsUpNoOtherCallAndIsNoProblem() throws Exception {
        script.add(new Answer(429, "30", "{}"));
        KubeApi kubeApi = member();
        opened.add(0, kubeApi.watch(ListQuery.all(ResourceType.POD), this));
        expect("listed");
        while (Thread.getAllStackTraces().values().stream()
                .flatMap(Arrays::stream)
                .noneMatch(frame -> frame.getClassName().equals(ApiServerHttp.class.getName())
                        && frame.getMethodName().equals("pause"))) {
            assertThat(heard.poll(20, TimeUnit.MILLISECONDS))
                    .as("until the watch waits")
                    .isNull();
        }

        script.add(new Answer(201, "", "{}"));
        kubeApi.create(ResourceType.POD, "ci", Json.MAPPER.createObjectNode());
        assertThat(kubeApi.list(ListQuery.all(ResourceType.POD))).isEmpty();
        assertThat(kubeApi.clusterUid()).isEqualTo("uid");
        script.add(new Answer(200, "", ADDED));
        opened.add(0, kubeApi.watch(NODES, this));

        expect("listed", "changed");
    }

    /** Only the watch hangs: the API server still answers all other calls. */
    @Test
    void aWatchThatFallsSilentIsAProblemUntilItHasListedAgain() throws Exception {
        Config config = Config.empty();
        config.setMasterUrl(url());
        config.setOauthToken(token);
        ApiServerHttp api = new ApiServerHttp(new ReloadingClient(() -> config, List.of()));
        ListThenWatch watch = new ListThenWatch(api, NODES, this, Duration.ofSeconds(1));
        opened.addAll(List.of(watch, api));

        watch.start();

        expect("listed", "broken", "listed");
    }

    @Test
    void aRotatedServiceAccountTokenIsReloaded() throws Exception {
        Path file = Files.writeString(folder.resolve("token"), token);
        Map<String, String> pod = Map.of(
                Config.KUBERNETES_MASTER_SYSTEM_PROPERTY, url(),
                Config.KUBERNETES_AUTH_TRYKUBECONFIG_SYSTEM_PROPERTY, "false",
                Config.KUBERNETES_AUTH_SERVICEACCOUNT_TOKEN_FILE_SYSTEM_PROPERTY, file.toString());
        pod.forEach(System::setProperty);
        opened.add(() -> pod.keySet().forEach(System::clearProperty));
        Fabric8KubeApi kubeApi = Fabric8KubeApi.inCluster();
        opened.add(kubeApi);
        assertThat(kubeApi.clusterUid()).isEqualTo("uid");

        token = "second";
        Files.writeString(file, token);
        script.add(new Answer(200, "", ADDED));

        assertThat(kubeApi.clusterUid()).isEqualTo("uid");
        opened.add(0, kubeApi.watch(NODES, this));
        expect("listed", "changed");
    }
}
