package dev.federation.agent.kube;

import static java.util.Objects.requireNonNull;

import dev.federation.api.client.LogStream;
import dev.federation.api.json.Json;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The API of a real cluster. */
public final class Fabric8KubeApi implements KubeApi, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Fabric8KubeApi.class);

    private static final String MERGE_PATCH = "application/merge-patch+json";
    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(8);

    /**
     * How long a read for a workload waits after 429s. Short, because it holds a worker and its caller retries anyway.
     */
    private static final Duration BRIEF_THROTTLE_WAIT = Duration.ofSeconds(3);

    /** The timeout makes the API server abandon a write before the agent stops waiting for it. */
    private static final String WRITE = "?fieldManager=" + FIELD_MANAGER + "&timeout="
            + CALL_TIMEOUT.minusSeconds(2).toSeconds() + "s";

    private final ApiServerHttp api;

    /** The last discovery result for each group and version, which is used while an aggregated API is down. */
    private final Map<String, List<ResourceType>> lastServed = new ConcurrentHashMap<>();

    private Fabric8KubeApi(Supplier<Config> config, List<Path> files) {
        api = new ApiServerHttp(new ReloadingClient(config, files));
    }

    /**
     * Reads the files as kubectl does, with the earlier ones winning, and reads them again whenever they change.
     *
     * @param context null for the current context
     * @throws IllegalArgumentException saying what is wrong with the files
     */
    public static Fabric8KubeApi fromKubeconfig(List<Path> files, @Nullable String context) {
        // The context is pinned, so that a later "kubectl config use-context" does not move the agent.
        String chosen = read(files, context).getCurrentContext().getName();
        return new Fabric8KubeApi(() -> read(files, chosen), files);
    }

    private static Config read(List<Path> files, @Nullable String context) {
        Config config = Config.empty();
        KubeConfigUtils.merge(
                config,
                context,
                files.stream().map(Fabric8KubeApi::parse).toArray(io.fabric8.kubernetes.api.model.Config[]::new));
        var chosen = config.getCurrentContext();
        if (chosen == null || (context != null && !context.equals(chosen.getName()))) {
            throw new IllegalArgumentException(
                    "the kubeconfig has no " + (context == null ? "current context" : "context named " + context));
        }
        if (config.getMasterUrl().startsWith(Config.DEFAULT_MASTER_URL + "/")) {
            throw new IllegalArgumentException("the kubeconfig's context " + chosen.getName() + " names no server");
        }
        return config;
    }

    /** Uses the pod's service account. The API server is in the same cluster, so no proxy is used. */
    public static Fabric8KubeApi inCluster() {
        return new Fabric8KubeApi(Fabric8KubeApi::ofThisPod, List.of());
    }

    private static Config ofThisPod() {
        Config config = Config.autoConfigure(null);
        config.setHttpProxy(null);
        config.setHttpsProxy(null);
        config.setNoProxy(new String[] {URI.create(config.getMasterUrl()).getHost()});
        return config;
    }

    @Override
    public String clusterUid() {
        api.reloadCredentials();
        return probe(ApiPaths.object(ResourceType.NAMESPACE, "", "kube-system"))
                .at("/metadata/uid")
                .stringValue("");
    }

    @Override
    public Discovery discover() {
        List<ResourceType> types = new ArrayList<>(served("v1"));
        for (JsonNode group : probe("/apis").path("groups")) {
            for (JsonNode version : group.path("versions")) {
                String apiVersion = version.path("groupVersion").stringValue("");
                try {
                    lastServed.put(apiVersion, served(apiVersion));
                } catch (KubeApiException e) {
                    if (e.code() == KubeApiException.NO_ANSWER && !lastServed.containsKey(apiVersion)) {
                        clusterUid(); // Throws if the whole API server is down, and not just this group.
                    }
                    LOG.debug("Cannot discover {}: {}", apiVersion, e.getMessage());
                }
                types.addAll(lastServed.getOrDefault(apiVersion, List.of()));
            }
        }
        return new Discovery(probe("/version").path("gitVersion").stringValue(""), types);
    }

    @Override
    public Optional<ObjectNode> get(ResourceType type, String namespace, String name) {
        try {
            return Optional.of(ApiServerHttp.parse(api.get(
                    ApiPaths.object(type, namespace, name), ApiServerHttp.JSON, CALL_TIMEOUT, BRIEF_THROTTLE_WAIT)));
        } catch (KubeApiException e) {
            if (e.notFound()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    @Override
    public List<ObjectNode> list(ListQuery query) {
        List<ObjectNode> objects = new ArrayList<>();
        PagedList.read(api, query, BRIEF_THROTTLE_WAIT, objects::add);
        return objects;
    }

    @Override
    public ObjectNode create(ResourceType type, String namespace, ObjectNode document) {
        return api.write("POST", ApiPaths.collection(type, namespace) + WRITE, ApiServerHttp.JSON, document);
    }

    @Override
    public ObjectNode dryRun(ResourceType type, String namespace, ObjectNode document) {
        String parameters = WRITE + "&dryRun=All";
        JsonNode metadata = document.path("metadata");
        return metadata.has("resourceVersion")
                ? api.write(
                        "PATCH",
                        ApiPaths.object(type, namespace, metadata.path("name").stringValue("")) + parameters,
                        MERGE_PATCH,
                        document)
                : api.write("POST", ApiPaths.collection(type, namespace) + parameters, ApiServerHttp.JSON, document);
    }

    @Override
    public ObjectNode patch(ResourceType type, String namespace, String name, ObjectNode mergePatch) {
        return api.write("PATCH", ApiPaths.object(type, namespace, name) + WRITE, MERGE_PATCH, mergePatch);
    }

    @Override
    public void patchStatus(ResourceType type, String namespace, String name, ObjectNode mergePatch) {
        api.write("PATCH", ApiPaths.object(type, namespace, name) + "/status" + WRITE, MERGE_PATCH, mergePatch);
    }

    @Override
    public void delete(ResourceType type, String namespace, String name, Deletion deletion) {
        ObjectNode options =
                Json.MAPPER.createObjectNode().put("apiVersion", "v1").put("kind", "DeleteOptions");
        options.put("propagationPolicy", deletion.propagation() == Propagation.ORPHAN ? "Orphan" : "Background");
        options.putObject("preconditions")
                .put("uid", deletion.uid())
                .put("resourceVersion", deletion.resourceVersion());
        api.write("DELETE", ApiPaths.object(type, namespace, name), ApiServerHttp.JSON, options);
    }

    @Override
    public Watch watch(ListQuery query, Watcher watcher) {
        ListThenWatch watch = new ListThenWatch(api, query, watcher, ListThenWatch.REQUEST_LIFE);
        watch.start();
        return watch;
    }

    @Override
    public LogStream readLog(PodLogQuery query, LogListener listener) {
        return api.log(ApiPaths.of(query), listener);
    }

    @Override
    public void close() {
        api.close();
    }

    private ObjectNode probe(String path) {
        return ApiServerHttp.parse(api.get(path, ApiServerHttp.JSON, PROBE_TIMEOUT, RetryAfterThrottle.ONE_LONG_WAIT));
    }

    private List<ResourceType> served(String apiVersion) {
        List<ResourceType> types = new ArrayList<>();
        for (JsonNode resource : probe(ApiPaths.groupVersion(apiVersion)).path("resources")) {
            String plural = resource.path("name").stringValue("");
            if (resource.path("namespaced").booleanValue(false) && !plural.contains("/")) {
                types.add(new ResourceType(apiVersion, resource.path("kind").stringValue(""), plural));
            }
        }
        return types;
    }

    private static io.fabric8.kubernetes.api.model.Config parse(Path file) {
        if (!Files.isReadable(file) || Files.isDirectory(file)) {
            throw new IllegalArgumentException("cannot read the kubeconfig " + file);
        }
        try {
            return requireNonNull(KubeConfigUtils.parseConfig(file.toFile()));
        } catch (RuntimeException e) {
            // The parser's own message is left out, because it quotes the file with its credentials.
            throw new IllegalArgumentException(file + " is not a kubeconfig", e);
        }
    }
}
