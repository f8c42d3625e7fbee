package dev.federation.agent.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.Yamls;
import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.agent.loop.VirtualLoop;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.Protocol;
import dev.federation.api.wire.ServerMessage;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class OpenRequestsTest {
    private static final AgentReply MISSING = new AgentReply.Unavailable("it does not exist yet");

    private final VirtualLoop loop = new VirtualLoop();
    private final Map<ListQuery, KubeApi.Watcher> watches = new LinkedHashMap<>();
    private final Map<Long, AgentReply> latest = new HashMap<>();
    private Optional<ObjectNode> owner = Optional.empty();

    /** A cluster that fails any call except {@code watch}, and {@code get} of an object of the apps group. */
    private final KubeApi kubeApi = (KubeApi) Proxy.newProxyInstance(
            KubeApi.class.getClassLoader(), new Class<?>[] {KubeApi.class}, (proxy, method, arguments) -> {
                if (method.getName().equals("get")) {
                    assertThat(((ResourceType) arguments[0]).apiVersion()).isEqualTo("apps/v1");
                    return owner;
                }
                assertThat(method.getName()).isEqualTo("watch");
                assertThat(watches.put((ListQuery) arguments[0], (KubeApi.Watcher) arguments[1]))
                        .isNull();
                return (KubeApi.Watch) () -> watches.remove((ListQuery) arguments[0]);
            });

    private final OpenRequests requests =
            new OpenRequests(loop, kubeApi, name -> !name.equals("private"), () -> null, latest::put);

    @Test
    void requestsInOneNamespaceShareAWatchThatEndsWithTheLast() {
        serve("v1");
        ask(1, "shop", "a");
        ask(2, "shop", "b");
        list(version("a", "Progressing"), version("other", "Succeeded"));
        assertThat(latest).isEqualTo(Map.of(1L, new AgentReply.KeptnStatus("Progressing"), 2L, MISSING));

        requests.receive(new ServerMessage.Cancel(1));
        latest.clear();
        see(watcher -> watcher.changed(version("a", "Succeeded")));
        see(watcher -> watcher.changed(version("b", "Failed")));
        assertThat(latest).isEqualTo(Map.of(2L, new AgentReply.KeptnStatus("Failed")));

        requests.receive(new ServerMessage.Cancel(2));
        assertThat(watches).isEmpty();
    }

    @Test
    void whatWasDeletedOrCannotBeSeenIsNotReportedFromMemory() {
        serve("v1");
        ask(1, "shop", "a");
        list(version("a", "Pending"), version("b", "Succeeded"));
        see(watcher -> watcher.deleted(version("a", "Pending")));
        assertThat(latest).containsEntry(1L, MISSING);

        see(watcher -> watcher.broken("cannot watch keptnworkloadversions: forbidden"));
        ask(2, "shop", "b");
        assertThat(latest.values())
                .containsOnly(new AgentReply.Unavailable("its agent cannot watch keptnworkloadversions: forbidden"));

        list();
        assertThat(latest).isEqualTo(Map.of(1L, MISSING, 2L, MISSING));
    }

    @Test
    void theWatchFollowsWhicheverVersionIsServedAlsoIfThatComesLater() {
        ask(1, "shop", "a");
        assertThat(latest.get(1L).toString()).contains("serves no KeptnWorkloadVersion");
        assertThat(watches).isEmpty();

        serve("v1alpha4");
        KubeApi.Watcher old = watches.values().iterator().next();
        list();
        serve("v1", "v1alpha4");
        assertThat(watches.keySet())
                .extracting(query -> query.type().apiVersion())
                .containsExactly("lifecycle.keptn.sh/v1");
        list(version("a", "Pending"));
        old.changed(version("a", "Succeeded"));
        loop.advance(Duration.ZERO);
        assertThat(latest).containsEntry(1L, new AgentReply.KeptnStatus("Pending"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"private", ""})
    void aNamespaceThatIsNotAllowedIsNotWatched(String namespace) {
        serve("v1");
        ask(1, namespace, "a");

        assertThat(latest)
                .containsEntry(1L, new AgentReply.Unavailable("its agent does not allow the namespace " + namespace));
        assertThat(watches).isEmpty();
    }

    @Test
    void aNamespaceBeyondTheLimitWaitsForItsTurn() {
        serve("v1");
        long last = KeptnWatches.MAX_WATCHES;
        for (long id = 0; id <= last; id++) {
            ask(id, "team-" + id, "a");
        }
        assertThat(watches).hasSize(KeptnWatches.MAX_WATCHES);
        assertThat(latest.get(last).toString()).contains("its limit");

        requests.receive(new ServerMessage.Cancel(0));
        assertThat(watches.keySet())
                .extracting(ListQuery::namespace)
                .hasSize(KeptnWatches.MAX_WATCHES)
                .contains("team-" + last);
    }

    @Test
    void requestsAreBoundedAndEndWithTheConnection() {
        serve("v1");
        long last = Protocol.MAX_OPEN_REQUESTS;
        for (long id = 0; id <= last; id++) {
            ask(id, "shop", "a");
        }
        list();
        assertThat(latest).containsEntry(last - 1, MISSING);
        assertThat(latest.get(last).toString()).contains("requests open already");

        requests.close();
        assertThat(watches).isEmpty();
        ask(last, "shop", "a");
        list();
        assertThat(latest).containsEntry(last, MISSING);
    }

    @ParameterizedTest
    @CsvSource({
        "ReplicaSet, 10, 12, false",
        "ReplicaSet, 12, 12, true",
        "StatefulSet, 10, 10, false",
        "StatefulSet, 10, 12, true"
    })
    void aSuccessComesWithTheImagesOfItsOwnerAndWhetherThoseCameLater(
            String kind, int created, int changed, boolean newer) {
        serve("v1");
        owner = owner("u1", created, changed);
        ask(1, "shop", "a");

        list(succeeded(kind));

        assertThat(latest.get(1L))
                .isEqualTo(new AgentReply.KeptnStatus(
                        "Succeeded",
                        new AgentReply.KeptnStatus.Owner(kind + " web", List.of("init:1", "web:3"), newer)));
    }

    @Test
    void aNamesakeOfTheOwnerDoesNotCountAndTheOwnerIsLookedForAgain() {
        serve("v1");
        owner = owner("other", 10, 10);
        ask(1, "shop", "a");
        list(succeeded("ReplicaSet"));
        assertThat(latest.get(1L).toString()).contains("ReplicaSet web is gone");

        owner = owner("u1", 10, 10);
        loop.advance(Duration.ofSeconds(5));

        assertThat(latest.get(1L)).isInstanceOf(AgentReply.KeptnStatus.class);
    }

    @Test
    void aReferenceToWhatIsNoRunnableIsNotFollowed() {
        serve("v1");
        ask(1, "shop", "a");

        list(succeeded("Secret"));

        assertThat(latest.get(1L).toString()).contains("names no object whose images");
    }

    /** A version that has succeeded, and whose evaluation began at 11 o'clock. */
    private static ObjectNode succeeded(String ownerKind) {
        return Yamls.tree("""
                {metadata: {name: a}, spec: {resourceReference: {kind: %s, name: web, uid: u1}},
                 status: {preDeploymentEvaluationStatus: Succeeded,
                          preDeploymentEvaluationTaskStatus: [{startTime: "2030-01-01T11:00:00Z"}]}}
                """.formatted(ownerKind));
    }

    private static Optional<ObjectNode> owner(String uid, int createdHour, int changedHour) {
        return Optional.of(Yamls.tree("""
                {metadata: {uid: %s, creationTimestamp: "2030-01-01T%d:00:00Z",
                            managedFields: [{time: "2030-01-01T%d:00:00Z", fieldsV1: {"f:spec": {"f:image": {}}}}]},
                 spec: {template: {spec: {initContainers: [{image: "init:1"}], containers: [{image: "web:3"}]}}}}
                """.formatted(uid, createdHour, changedHour)));
    }

    private void serve(String... versions) {
        requests.discovered(new KubeApi.Discovery(
                "v1.34.3",
                Stream.of(versions)
                        .map(version -> new ResourceType(
                                "lifecycle.keptn.sh/" + version, "KeptnWorkloadVersion", "keptnworkloadversions"))
                        .toList()));
    }

    private void ask(long id, String namespace, String name) {
        requests.receive(new ServerMessage.Ask(id, new AgentRequest.WatchKeptn(namespace, name)));
    }

    private void list(ObjectNode... objects) {
        see(watcher -> {
            watcher.listing();
            Stream.of(objects).forEach(watcher::changed);
            watcher.listed();
        });
    }

    private void see(Consumer<KubeApi.Watcher> event) {
        assertThat(watches).hasSize(1);
        watches.values().forEach(event);
        loop.advance(Duration.ZERO);
    }

    private static ObjectNode version(String name, String status) {
        return Yamls.tree(
                "{metadata: {name: %s}, status: {preDeploymentEvaluationStatus: %s}}".formatted(name, status));
    }
}
