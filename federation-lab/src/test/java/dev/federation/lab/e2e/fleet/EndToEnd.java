package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.kube.SharedPlanes;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** Gives each test the run's one fleet, emptied, and a submitter with a namespace of its own. */
@ExtendWith(SharedPlanes.class)
public abstract class EndToEnd {
    private static final AtomicInteger TESTS = new AtomicInteger();

    public final KubeControlPlane east = SharedPlanes.east();
    final KubeControlPlane west = SharedPlanes.west();
    public final String namespace = "test-" + TESTS.incrementAndGet();
    /** Every pod that the test's namespace has had in either cluster, each as it was created. */
    final List<Pod> podsEverCreated = new CopyOnWriteArrayList<>();

    public Fleet fleet;
    public Api api;

    private final List<SharedIndexInformer<Pod>> watches = new ArrayList<>();

    @RegisterExtension
    private final BeforeEachCallback findTheFleet = context -> fleet = context.getRoot()
            .getStore(ExtensionContext.Namespace.GLOBAL)
            .computeIfAbsent(Fleet.class, key -> new Fleet(), Fleet.class);

    @BeforeEach
    void emptyTheFleet() {
        fleet.reset();
        String token =
                fleet.admin().issueToken("{\"role\": \"submitter\", \"namespaces\": [\"%s\"]}".formatted(namespace));
        api = new Api(fleet.server().url(), token);
        for (KubeControlPlane plane : List.of(east, west)) {
            watches.add(plane.client().pods().inNamespace(namespace).inform(new ResourceEventHandler<>() {
                @Override
                public void onAdd(Pod pod) {
                    podsEverCreated.add(pod);
                }

                @Override
                public void onUpdate(Pod before, Pod pod) {}

                @Override
                public void onDelete(Pod pod, boolean finalStateUnknown) {}
            }));
        }
    }

    @AfterEach
    void stopWatching() {
        watches.forEach(SharedIndexInformer::close);
    }

    public String path(String workload) {
        return "/namespaces/" + namespace + "/workloads/" + workload;
    }

    public void submit(String name, String manifest) {
        api.put(path(name), manifest).expect(201);
    }

    /** Submits them all at the same moment. */
    void submitAtOnce(int count, String prefix, UnaryOperator<String> manifestNamed) {
        IntStream.range(0, count)
                .mapToObj(i -> api.send("PUT", path(prefix + i), manifestNamed.apply(prefix + i)))
                .toList()
                .forEach(reply -> reply.join().expect(201));
    }

    /** Submits it, and returns the name of the cluster that it is placed in. */
    String place(String name, String manifest) {
        submit(name, manifest);
        return clusterOf(api.get(path(name) + "/wait?for=placed").expect(200));
    }

    /** Submits it, and sees that it goes there without having tried another cluster. */
    void placeAtOnceIn(KubeControlPlane plane, String name, String manifest) {
        assertThat(place(name, manifest)).isEqualTo(plane.name());
        assertThat(workload(name).at("/placements/0/attempt").asInt()).isEqualTo(1);
    }

    /** The cluster's part of the bundle's explanation. */
    JsonNode explain(KubeControlPlane plane, String manifest) {
        return api.post("/namespaces/" + namespace + "/explain?nodes=true", manifest)
                .expect(200)
                .path("clusters")
                .valueStream()
                .filter(cluster -> cluster.path("name").asString().equals(plane.name()))
                .findFirst()
                .orElseThrow();
    }

    /** Waits until the server has learnt why the bundle does not fit there. */
    void awaitObjection(KubeControlPlane plane, String manifest, String... words) {
        eventually().untilAsserted(() -> {
            JsonNode cluster = explain(plane, manifest);
            assertThat(cluster.path("reasons").toString()).contains(words);
            assertThat(cluster.path("fits").asBoolean()).isFalse();
        });
    }

    void awaitFeasibleNodes(KubeControlPlane plane, String manifest, String... nodes) {
        eventually()
                .untilAsserted(() -> assertThat(explain(plane, manifest).path("feasibleNodes"))
                        .extracting(JsonNode::asString)
                        .containsExactlyInAnyOrder(nodes));
    }

    /** Creates the test's namespace and these objects, as the cluster's owner would. */
    void createByHand(KubeControlPlane plane, String... objects) {
        plane.client()
                .resource("apiVersion: v1\nkind: Namespace\nmetadata: {name: " + namespace + "}")
                .serverSideApply();
        eventually()
                .until(() -> plane.client()
                                .serviceAccounts()
                                .inNamespace(namespace)
                                .withName("default")
                                .get()
                        != null);
        for (String object : objects) {
            plane.client().resource(object).inNamespace(namespace).create();
        }
    }

    /** The agent's word on later work comes after all that it has said so far. */
    void hearOut(KubeControlPlane plane) {
        submit("later", Manifests.only(plane, Manifests.configMap("later", "any")));
        api.get(path("later") + "/wait").expect(200);
    }

    /** Each as {@code Reason: message}. */
    List<String> events(String name) {
        return api.get(path(name) + "/events")
                .expect(200)
                .path("items")
                .valueStream()
                .map(event -> event.path("reason").asString() + ": "
                        + event.path("message").asString())
                .toList();
    }

    /** The ConfigMap named settings, or null. */
    static ConfigMap settingsIn(KubeControlPlane plane, String namespace) {
        return plane.client()
                .configMaps()
                .inNamespace(namespace)
                .withName("settings")
                .get();
    }

    JsonNode workload(String name) {
        return api.get(path(name)).expect(200);
    }

    JsonNode awaitPhase(String name, String phase) {
        eventually()
                .untilAsserted(() -> assertThat(phaseOf(workload(name)))
                        .as("%s", workload(name))
                        .isEqualTo(phase));
        return workload(name);
    }

    JsonNode awaitUnschedulable(String name) {
        return eventually().until(() -> workload(name), EndToEnd::isUnschedulable);
    }

    void awaitUnschedulable(int count) {
        eventually()
                .untilAsserted(() -> assertThat(api.get("/namespaces/" + namespace + "/workloads")
                                .expect(200)
                                .path("items")
                                .values())
                        .filteredOn(EndToEnd::isUnschedulable)
                        .hasSize(count));
    }

    void awaitGone(String name) {
        eventually().untilAsserted(() -> api.get(path(name)).expect(404));
    }

    /** Waits until the namespace has exactly this many pods there, all of them bound. */
    List<Pod> awaitBound(KubeControlPlane plane, int count) {
        eventually()
                .untilAsserted(() -> assertThat(plane.pods(namespace))
                        .extracting(pod -> pod.getSpec().getNodeName())
                        .hasSize(count)
                        .doesNotContainNull());
        return plane.pods(namespace);
    }

    void assertPodsEverCreated(String... apps) {
        eventually()
                .untilAsserted(() -> assertThat(podsEverCreated)
                        .extracting(pod -> pod.getMetadata().getLabels().get("app"))
                        .containsExactlyInAnyOrder(apps));
    }

    static String phaseOf(JsonNode workload) {
        return workload.path("phase").asString();
    }

    static String clusterOf(JsonNode workload) {
        return workload.at("/placements/0/cluster").asString();
    }

    private static boolean isUnschedulable(JsonNode workload) {
        return phaseOf(workload).equals("Pending")
                && workload.path("reason").asString("").equals("Unschedulable");
    }
}
