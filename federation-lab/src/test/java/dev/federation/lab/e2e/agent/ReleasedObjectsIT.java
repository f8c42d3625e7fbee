package dev.federation.lab.e2e.agent;

import static dev.federation.lab.e2e.agent.AgentScenario.SOON;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.Agent;
import dev.federation.agent.AgentSettings;
import dev.federation.agent.kube.Fabric8KubeApi;
import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Json;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.ServerMessage;
import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.kube.SharedPlanes;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.platform.commons.support.ReflectionSupport;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * An upgraded agent meets the objects that a release's agent wrote. With {@code -Drecord=VERSION}, the agent's writes
 * for one workload of that release's database are recorded first.
 */
@ExtendWith(SharedPlanes.class)
class ReleasedObjectsIT {
    private static final Path RECORDS = Path.of("../compatibility");
    private static final String FILE = "member-writes.json";
    private static final int PODS = 8;

    private final KubeControlPlane plane = SharedPlanes.east();
    private final Fabric8KubeApi member = Fabric8KubeApi.fromKubeconfig(List.of(plane.kubeconfig()), null);
    private final ScriptedServer server = new ScriptedServer();
    private final List<Write> writes = new CopyOnWriteArrayList<>();

    /** A call that changed the member. A delete has no body. */
    record Write(String verb, ResourceType type, String namespace, String name, ObjectNode body) {}

    static List<Path> releases() throws IOException {
        try (Stream<Path> folders = Files.list(RECORDS)) {
            return folders.filter(Files::isDirectory).sorted().toList();
        }
    }

    @AfterEach
    void close() {
        member.close();
        server.close();
        plane.kubelet().startPods(false);
    }

    @ParameterizedTest
    @MethodSource("releases")
    void theObjectsOfAReleaseAreNotWrittenAgainAndNoPodRestarts(Path release) throws IOException {
        JsonNode recording = Json.MAPPER.readTree(release.resolve("database.json"));
        Delegation order = orderOfShop(recording);
        String federation =
                recording.at("/database/tables/federation_identity/0/id").asString();
        Path file = release.resolve(FILE);
        if (release.endsWith(System.getProperty("record", "none"))) {
            assertThat(Files.readString(RECORDS.resolve("SHA256SUMS")))
                    .as("the frozen records, which are never made again")
                    .doesNotContain("  " + release.getFileName() + "/");
            String text = Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(firstWritesFor(order));
            Files.writeString(file, text.replace(server.federationId, federation) + "\n");
        }
        emptyPlane();
        String released = Files.readString(file).replace(federation, server.federationId);
        Stream.of(Json.MAPPER.readValue(released, Write[].class)).forEach(this::repeat);
        SOON.until(() -> plane.pods(order.namespace()).size() == PODS);
        Map<String, String> before = generations(order);
        List<String> pods = podUids(order);

        try (Agent agent = watchedAgent()) {
            agent.start();
            apply(order);
            assertThat(writes)
                    .filteredOn(write -> write.namespace().equals(order.namespace()))
                    .isEmpty();

            apply(withAnotherGreeting(order));
        }

        assertThat(writes)
                .filteredOn(write -> write.namespace().equals(order.namespace()))
                .extracting(Write::name)
                .containsOnly("shop-settings");
        assertThat(generations(order)).isEqualTo(before);
        assertThat(podUids(order)).isEqualTo(pods);
    }

    /** Has the agent create the objects in an empty cluster, and then tells it that the server has stored that. */
    private List<Write> firstWritesFor(Delegation order) {
        emptyPlane();
        try (Agent agent = watchedAgent()) {
            agent.start();
            ObjectNode first = Json.MAPPER.valueToTree(order);
            first.get("objects").forEach(item -> ((ObjectNode) item).put("tenure", "NEW"));
            apply(Json.MAPPER.treeToValue(first.without("created"), Delegation.class));
            server.send(new ServerMessage.Stored(order.attempt(), order.created()));
            SOON.until(() -> writes.stream()
                    .anyMatch(write ->
                            write.verb().equals("patch") && write.type().equals(ResourceType.POD)));
        }
        List<Write> made = List.copyOf(writes);
        writes.clear();
        return made;
    }

    private void emptyPlane() {
        plane.reset();
        plane.addNode(Machine.named("n0"));
        plane.kubelet().startPods(true);
    }

    private void apply(Delegation order) {
        server.order(order.attempt(), new ServerMessage.Run(order));
        SOON.untilAsserted(() -> assertThat(server.reports)
                .anyMatch(report -> report instanceof Report.Progress progress
                        && progress.revision() == order.revision()
                        && progress.applied()));
    }

    private void repeat(Write write) {
        write.body().withObjectProperty("metadata").remove(List.of("uid", "resourceVersion"));
        // A Pod is refused until its namespace has been given a ServiceAccount.
        SOON.ignoreException(KubeApiException.class)
                .until(
                        () -> write.verb().equals("create")
                                ? member.create(write.type(), write.namespace(), write.body())
                                : member.patch(write.type(), write.namespace(), write.name(), write.body()),
                        Objects::nonNull);
    }

    private Agent watchedAgent() {
        KubeApi watched = (KubeApi) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {KubeApi.class}, (proxy, method, args) -> {
                    Object result = ReflectionSupport.invokeMethod(method, member, args);
                    if (List.of("create", "patch", "delete").contains(method.getName())) {
                        ObjectNode body = args[args.length - 1] instanceof ObjectNode sent ? sent.deepCopy() : null;
                        String name = args[2] instanceof String given
                                ? given
                                : body.at("/metadata/name").asString();
                        writes.add(new Write(method.getName(), (ResourceType) args[0], (String) args[1], name, body));
                    }
                    return result;
                });
        return new Agent(AgentSettings.of(server.url(), ScriptedServer.TOKEN), watched);
    }

    /** The UID and generation of each runnable. */
    private Map<String, String> generations(Delegation order) {
        Map<String, String> found = new TreeMap<>();
        for (Delegation.Item item : order.objects()) {
            RunnableKind.of(item.ref()).ifPresent(kind -> {
                JsonNode metadata = member.get(
                                ResourceType.of(kind),
                                order.namespace(),
                                item.ref().name())
                        .orElseThrow()
                        .get("metadata");
                found.put(item.ref().id(), metadata.path("uid") + " " + metadata.path("generation"));
            });
        }
        return found;
    }

    private List<String> podUids(Delegation order) {
        return plane.pods(order.namespace()).stream()
                .filter(pod -> !pod.isMarkedForDeletion())
                .map(pod -> pod.getMetadata().getUid())
                .toList();
    }

    private static Delegation orderOfShop(JsonNode recording) {
        JsonNode id = recording.at("/answers/replies/~1namespaces~1ci~1workloads~1shop/id");
        return recording
                .at("/answers/orders/east")
                .valueStream()
                .map(order -> order.path("delegation"))
                .filter(order -> order.at("/attempt/workload").equals(id))
                .map(order -> Json.MAPPER.treeToValue(order, Delegation.class))
                .findFirst()
                .orElseThrow();
    }

    /** The next revision, which changes nothing but a ConfigMap. */
    private static Delegation withAnotherGreeting(Delegation order) {
        ObjectNode next = Json.MAPPER.valueToTree(order);
        for (JsonNode item : next.get("objects")) {
            if (item.at("/ref/name").asString().equals("shop-settings")) {
                ((ObjectNode) item).put("digest", "another").put("tenure", "REVISED");
                item.withObject("/document/data").put("greeting", "Hello");
            }
        }
        return Json.MAPPER.treeToValue(next.put("revision", order.revision() + 1), Delegation.class);
    }
}
