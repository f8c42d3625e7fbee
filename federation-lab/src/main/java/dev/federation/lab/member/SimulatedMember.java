package dev.federation.lab.member;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.PodLogQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.client.LogStream;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Json;
import dev.federation.lab.kube.Machine;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** A simulated cluster's API server, with a scheduler, controllers and a kubelet behind it. */
public final class SimulatedMember implements KubeApi {
    /** Set to {@code true} on every simulated node, and by whoever registers a simulated cluster. */
    public static final String LABEL = "federation.dev/simulated";

    private static final String VERSION = "v1.34.3-simulated";
    private static final ResourceType NODE = new ResourceType("v1", "Node", "nodes");
    private static final List<ResourceType> COMPANIONS = List.of(
            ResourceType.SERVICE_ACCOUNT,
            new ResourceType("v1", "ConfigMap", "configmaps"),
            new ResourceType("v1", "Secret", "secrets"),
            new ResourceType("v1", "Service", "services"),
            new ResourceType("v1", "PersistentVolumeClaim", "persistentvolumeclaims"),
            new ResourceType("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets"),
            new ResourceType("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers"),
            new ResourceType("networking.k8s.io/v1", "Ingress", "ingresses"),
            new ResourceType("networking.k8s.io/v1", "NetworkPolicy", "networkpolicies"));

    private final Timeline timeline;
    private final SimulatedStore store;

    /**
     * A cluster with no nodes.
     *
     * @param name the seed of its UIDs, so each member needs its own
     * @param runTime how long a pod that finishes takes to do so
     */
    public SimulatedMember(String name, Timeline timeline, Duration runTime) {
        this.timeline = timeline;
        store = new SimulatedStore(name, timeline);
        store.observe(new SimulatedScheduler(store)::changed);
        store.observe(new SimulatedControllers(store)::changed);
        store.observe(new SimulatedVolumes(store)::changed);
        store.observe(new SimulatedKubelet(store, runTime)::changed);
        for (String namespace : List.of("kube-system", "default")) {
            create(ResourceType.NAMESPACE, "", named(namespace));
        }
    }

    public void addNode(Machine machine) {
        create(NODE, "", Json.MAPPER.valueToTree(machine.label(LABEL, "true").toNode()));
    }

    /** Unlike a watch, the observer hears of every write as it is made, with whether the object is gone. */
    public void observe(BiConsumer<ObjectNode, Boolean> observer) {
        synchronized (store) {
            store.observe(change -> observer.accept(change.object(), change.gone()));
        }
    }

    @Override
    public String clusterUid() {
        return ObjectTrees.uid(existing(ResourceType.NAMESPACE, "", "kube-system"));
    }

    @Override
    public Discovery discover() {
        Stream<ResourceType> runnables = Stream.of(RunnableKind.values()).map(ResourceType::of);
        return new Discovery(
                VERSION, Stream.concat(runnables, COMPANIONS.stream()).toList());
    }

    @Override
    public Optional<ObjectNode> get(ResourceType type, String namespace, String name) {
        synchronized (store) {
            return store.get(type.kind(), namespace, name);
        }
    }

    @Override
    public List<ObjectNode> list(ListQuery query) {
        synchronized (store) {
            return store.list(query.type().kind()).stream()
                    .filter(object -> SimulatedWatch.selects(query, object))
                    .toList();
        }
    }

    @Override
    public ObjectNode create(ResourceType type, String namespace, ObjectNode document) {
        ObjectNode object =
                document.deepCopy().put("apiVersion", type.apiVersion()).put("kind", type.kind());
        if (!namespace.isEmpty()) {
            object.withObjectProperty("metadata").put("namespace", namespace);
        }
        synchronized (store) {
            dryRun(type, namespace, object);
            ObjectNode stored = store.create(object);
            if (type.equals(ResourceType.NAMESPACE)) {
                create(ResourceType.SERVICE_ACCOUNT, ObjectTrees.name(stored), named("default"));
            }
            return stored;
        }
    }

    @Override
    public ObjectNode dryRun(ResourceType type, String namespace, ObjectNode document) {
        if (!namespace.isEmpty()) {
            existing(ResourceType.NAMESPACE, "", namespace);
        }
        String name = ObjectTrees.name(document);
        if (document.path("metadata").has("resourceVersion")) {
            ObjectNode object = existing(type, namespace, name);
            require(
                    object,
                    "resourceVersion",
                    document.at("/metadata/resourceVersion").asString());
            return ObjectTrees.merged(object, document);
        }
        if (get(type, namespace, name).isPresent()) {
            throw new KubeApiException(409, "AlreadyExists", type.kind() + " " + name + " exists already");
        }
        return document;
    }

    @Override
    public ObjectNode patch(ResourceType type, String namespace, String name, ObjectNode mergePatch) {
        synchronized (store) {
            ObjectNode object = existing(type, namespace, name);
            for (String precondition : List.of("uid", "resourceVersion")) {
                require(
                        object,
                        precondition,
                        mergePatch.path("metadata").path(precondition).stringValue(null));
            }
            return store.patch(object, mergePatch);
        }
    }

    @Override
    public void patchStatus(ResourceType type, String namespace, String name, ObjectNode mergePatch) {
        patch(type, namespace, name, mergePatch);
    }

    @Override
    public void delete(ResourceType type, String namespace, String name, Deletion deletion) {
        synchronized (store) {
            ObjectNode object = existing(type, namespace, name);
            require(object, "uid", deletion.uid());
            require(object, "resourceVersion", deletion.resourceVersion());
            if (deletion.propagation() == Propagation.ORPHAN) {
                store.dependentsOf(object).forEach(store::disown);
            }
            store.delete(object);
        }
    }

    @Override
    public Watch watch(ListQuery query, Watcher watcher) {
        SimulatedWatch watch = new SimulatedWatch(store, timeline, query, watcher);
        watch.open();
        return watch;
    }

    @Override
    public LogStream readLog(PodLogQuery query, LogListener listener) {
        SimulatedLog log =
                new SimulatedLog(store, query, listener, existing(ResourceType.POD, query.namespace(), query.pod()));
        log.open();
        return log;
    }

    private ObjectNode existing(ResourceType type, String namespace, String name) {
        return get(type, namespace, name)
                .orElseThrow(() -> new KubeApiException(404, "NotFound", type.kind() + " " + name + " is not there"));
    }

    private static void require(ObjectNode object, String field, @Nullable String expected) {
        if (expected != null
                && !expected.equals(object.path("metadata").path(field).asString(""))) {
            throw new KubeApiException(409, "Conflict", ObjectTrees.name(object) + " has another " + field + " by now");
        }
    }

    private static ObjectNode named(String name) {
        return ObjectTrees.of(Map.of("metadata", Map.of("name", name)));
    }
}
