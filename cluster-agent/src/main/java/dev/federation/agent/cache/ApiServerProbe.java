package dev.federation.agent.cache;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.loop.AgentLoop;
import dev.federation.agent.loop.Backoff;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Polls the API server to learn whether it is up, which cluster it is, and which resources it serves. */
public final class ApiServerProbe {
    private static final Duration EVERY = Duration.ofSeconds(5);
    private static final Duration DISCOVER_EVERY = Duration.ofSeconds(30);

    private final AgentLoop loop;
    private final KubeApi kubeApi;
    private final Runnable answered;
    private final Backoff backoff;
    private @Nullable String clusterUid;
    private KubeApi.Discovery discovery = new KubeApi.Discovery("", List.of());
    private @Nullable String problem = "the agent has not reached its API server yet";
    private Instant nextDiscovery = Instant.MIN;

    /** The callback runs on the loop after every probe, failed or not. */
    public ApiServerProbe(AgentLoop loop, KubeApi kubeApi, Runnable answered) {
        this.loop = loop;
        this.kubeApi = kubeApi;
        this.answered = answered;
        this.backoff = new Backoff(Duration.ofMillis(200), Duration.ofSeconds(3), loop.random());
    }

    public void start() {
        KubeApi.Discovery fresh = problem == null && loop.now().isBefore(nextDiscovery) ? discovery : null;
        loop.offload(() -> {
            try {
                String uid = kubeApi.clusterUid();
                KubeApi.Discovery served = fresh != null ? fresh : kubeApi.discover();
                loop.post(() -> succeeded(uid, served, fresh == null));
            } catch (RuntimeException e) {
                loop.post(() -> failed(e));
            }
        });
    }

    /** The UID from the last successful probe; null before the first. */
    public @Nullable String clusterUid() {
        return clusterUid;
    }

    public KubeApi.Discovery discovery() {
        return discovery;
    }

    public @Nullable String problem() {
        return problem;
    }

    private void succeeded(String uid, KubeApi.Discovery served, boolean discovered) {
        clusterUid = uid;
        discovery = served;
        problem = null;
        if (discovered) {
            nextDiscovery = loop.now().plus(DISCOVER_EVERY);
        }
        backoff.reset();
        loop.postAfter(EVERY, this::start);
        answered.run();
    }

    private void failed(RuntimeException e) {
        problem = "cannot read from the API server: " + e.getMessage();
        loop.postAfter(backoff.next(), this::start);
        answered.run();
    }
}
