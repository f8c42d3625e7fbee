package dev.federation.agent.reconcile;

import static dev.federation.agent.Yamls.tree;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.document.DocumentRenderer;
import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.loop.VirtualLoop;
import dev.federation.agent.reconcile.shared.CompanionRegistry;
import dev.federation.agent.reconcile.shared.MemberCluster;
import dev.federation.agent.reconcile.shared.WorkerPool;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FinalizerRemoverTest {
    private final VirtualLoop loop = new VirtualLoop();
    private final Set<String> refused = new HashSet<>();
    private final List<String> released = new ArrayList<>();
    private final FinalizerRemover finalizers = new FinalizerRemover(
            loop,
            new WorkerPool(loop),
            new MemberCluster(kubeApi(), "f", null, new CompanionRegistry(), Set.of(), Set.of(), loop::now));

    @Test
    void releasesThatFailHoldUpNoOtherAndAreTriedAgain() {
        refused.addAll(List.of("a", "b"));
        Stream.of("a", "b", "c").forEach(name -> stored(name, "Pending"));

        loop.advance(Duration.ofSeconds(1));
        assertThat(released).containsExactly("c");

        refused.clear();
        loop.advance(Duration.ofSeconds(2));
        assertThat(released).containsExactly("c", "a", "b");
    }

    @Test
    void withoutACalmOnlyAPodThatHasYetToStartWaitsAndForTenSecondsAtMost() {
        stored("running", "Running");
        for (int i = 0; i < 199; i++) {
            stored("pending", "Pending");
            loop.advance(Duration.ofMillis(50));
        }
        assertThat(released).containsExactly("running");

        stored("pending", "Pending");
        loop.advance(Duration.ofMillis(50));
        assertThat(released).containsExactly("running", "pending");
    }

    private void stored(String name, String phase) {
        ObservedPod pod = ObservedPod.of(tree("{metadata: {name: %s, uid: %s, finalizers: [%s]}, status: {phase: %s}}"
                .formatted(name, name, DocumentRenderer.FINALIZER, phase)));
        finalizers.objectChanged(pod, Set.of(pod.metadata().digest()));
    }

    private KubeApi kubeApi() {
        return (KubeApi) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {KubeApi.class}, (proxy, method, args) -> {
                    assertThat(method.getName()).isEqualTo("patch");
                    String pod = (String) args[2];
                    if (refused.contains(pod)) {
                        throw new KubeApiException(503, "ServiceUnavailable", "not now");
                    }
                    released.add(pod);
                    return null;
                });
    }
}
