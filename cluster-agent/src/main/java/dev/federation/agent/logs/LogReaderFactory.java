package dev.federation.agent.logs;

import dev.federation.agent.cache.ClusterCache;
import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.PodLogQuery;
import dev.federation.agent.loop.AgentLoop;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Creates log readers, and limits them to the allowed namespaces and to a total number of open requests. */
public final class LogReaderFactory {
    private static final int MAX_FOLLOWS = 256;
    /** Counted apart from followed streams, so that reading an ended container never waits for a running one. */
    private static final int MAX_READS = 64;

    private final AgentLoop loop;
    private final KubeApi kubeApi;
    private final Predicate<String> allowedNamespace;
    private final Supplier<ClusterCache> cache;
    private final RequestSlots follows = new RequestSlots(MAX_FOLLOWS);
    private final RequestSlots reads = new RequestSlots(MAX_READS);

    public LogReaderFactory(
            AgentLoop loop, KubeApi kubeApi, Predicate<String> allowedNamespace, Supplier<ClusterCache> cache) {
        this.loop = loop;
        this.kubeApi = kubeApi;
        this.allowedNamespace = allowedNamespace;
        this.cache = cache;
    }

    /** Reads only the pods that bear this federation's marks for the attempt. */
    public AttemptLogReader follow(AgentRequest.FollowLogs request, Consumer<AgentReply> asker) {
        AttemptLogReader logs = new AttemptLogReader(loop, cache.get(), request.namespace(), this, asker);
        logs.start(request);
        return logs;
    }

    KubeApi.LogStream open(PodLogQuery query, KubeApi.LogListener listener) {
        if (!allowedNamespace.test(query.namespace())) {
            throw new KubeApiException(
                    403, "NotAllowed", "the agent does not allow the namespace " + query.namespace());
        }
        return kubeApi.readLog(query, listener);
    }

    RequestSlots follows() {
        return follows;
    }

    RequestSlots reads() {
        return reads;
    }
}
