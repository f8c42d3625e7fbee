package dev.federation.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.loop.VirtualLoop;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class LastCommitStoreTest {
    private final VirtualLoop loop = new VirtualLoop();
    private final List<String> happened = new ArrayList<>();
    private final LastCommitStore commits = new LastCommitStore(loop, kubeApi(), StateConfigMap.DEFAULT);

    /** What the API server answers to a write. */
    private int status = 200;

    @Test
    void eachOrderWaitsUntilTheNumberOfItsCommitIsStored() {
        order(7);
        order(8);
        order(9);
        loop.advance(Duration.ZERO);

        assertThat(happened).containsExactly("stored 7", "order 7", "stored 9", "order 8", "order 9");
    }

    @Test
    void aPassingFailureIsWaitedOut() {
        status = 503;
        order(7);
        loop.advance(Duration.ZERO);
        status = 200;
        loop.advance(Duration.ofSeconds(1));

        assertThat(happened).containsExactly("stored 7", "order 7");
    }

    @Test
    void withoutTheRightOrdersGoOnAndTheNumberIsStoredOnceItIsGranted() {
        status = 403;
        order(7);
        loop.advance(Duration.ZERO);
        order(8);
        assertThat(happened).containsExactly("order 7", "order 8");
        assertThat(commits.all()).isEqualTo(Map.of("ours", 8L));

        status = 200;
        loop.advance(Duration.ofMinutes(1));
        commits.record("ours", 8, false);
        loop.advance(Duration.ZERO);

        assertThat(happened).endsWith("stored 8");
    }

    private void order(long commit) {
        commits.record("ours", commit, true);
        commits.runWhenStored(() -> happened.add("order " + commit));
    }

    private KubeApi kubeApi() {
        return (KubeApi) Proxy.newProxyInstance(
                KubeApi.class.getClassLoader(), new Class<?>[] {KubeApi.class}, (proxy, method, arguments) -> {
                    if (status != 200) {
                        throw new KubeApiException(status, "Refused", "not now");
                    }
                    ObjectNode patch = (ObjectNode) arguments[3];
                    happened.add("stored " + patch.at("/data/ours").asString());
                    return patch;
                });
    }
}
