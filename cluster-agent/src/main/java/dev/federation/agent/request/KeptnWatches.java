package dev.federation.agent.request;

import static java.util.Objects.requireNonNull;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.loop.AgentLoop;
import dev.federation.api.text.Names;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Follows KeptnWorkloadVersions, with one watch for each namespace that is asked about. */
final class KeptnWatches {
    /** A watch costs a thread and a connection. */
    static final int MAX_WATCHES = 32;

    private final AgentLoop loop;
    private final KubeApi kubeApi;
    private final Predicate<String> allowedNamespace;
    /** Oldest first, which is the order in which they get a watch. */
    private final Map<String, KeptnNamespaceWatch> namespaces = new LinkedHashMap<>();

    private @Nullable ResourceType type;

    KeptnWatches(AgentLoop loop, KubeApi kubeApi, Predicate<String> allowedNamespace) {
        this.loop = loop;
        this.kubeApi = kubeApi;
        this.allowedNamespace = allowedNamespace;
    }

    /** Starts answering the request, and returns a task that stops that. */
    Runnable follow(AgentRequest.WatchKeptn request, Consumer<AgentReply> asker) {
        String name = request.namespace();
        // To the API server, an empty namespace would mean all of them.
        if (Names.dnsLabelProblem(name).isPresent() || !allowedNamespace.test(name)) {
            asker.accept(new AgentReply.Unavailable("its agent does not allow the namespace " + name));
            return () -> {};
        }
        if (!namespaces.containsKey(name)) {
            namespaces.put(name, new KeptnNamespaceWatch(loop, kubeApi, name));
            assignWatches();
        }
        KeptnNamespaceWatch namespace = requireNonNull(namespaces.get(name));
        namespace.add(request.name(), asker);
        return () -> {
            namespace.remove(request.name(), asker);
            if (namespace.isIdle()) {
                namespace.close();
                namespaces.remove(name);
                assignWatches();
            }
        };
    }

    /** Discovery lists a group's preferred version first. The fields that are read are the same in all of them. */
    void discovered(KubeApi.Discovery discovery) {
        ResourceType served = discovery.types().stream()
                .filter(candidate -> candidate.kind().equals("KeptnWorkloadVersion")
                        && candidate.apiVersion().startsWith("lifecycle.keptn.sh/"))
                .findFirst()
                .orElse(null);
        if (!Objects.equals(type, served)) {
            type = served;
            assignWatches();
        }
    }

    void close() {
        namespaces.values().forEach(KeptnNamespaceWatch::close);
        namespaces.clear();
    }

    private void assignWatches() {
        int rank = 0;
        for (KeptnNamespaceWatch namespace : namespaces.values()) {
            if (type == null) {
                namespace.suspend("the cluster serves no KeptnWorkloadVersion of lifecycle.keptn.sh");
            } else if (rank++ < MAX_WATCHES) {
                namespace.watch(type);
            } else {
                namespace.suspend(
                        "its agent watches Keptn in " + MAX_WATCHES + " other namespaces, which is its limit");
            }
        }
    }
}
