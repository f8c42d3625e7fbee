package dev.federation.lab.e2e.differential;

import static dev.federation.lab.e2e.differential.Documents.object;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.federation.api.json.Json;
import dev.federation.lab.kube.KubeControlPlane;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Learns which nodes kube-scheduler accepts. An extender rejects each node that passed the filters, with a reason that
 * names it, so that no pod is ever bound and its {@code PodScheduled} condition holds the whole answer.
 */
final class RealScheduler implements AutoCloseable {
    private static final Pattern PASSED = Pattern.compile("passed\\[(.+?)]");
    private static final String UNBOUND = "?fieldSelector=spec.nodeName%3D";

    private final KubeApi kube;
    private final HttpServer extender;

    RealScheduler(KubeControlPlane plane, KubeApi kube) throws IOException {
        this.kube = kube;
        extender = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        extender.createContext("/filter", RealScheduler::rejectAll);
        extender.start();
        plane.configureScheduler("""
                percentageOfNodesToScore: 100
                profiles: [{plugins: {postFilter: {disabled: [{name: "*"}]}}}]
                extenders:
                - {urlPrefix: "http://127.0.0.1:%d", filterVerb: filter, nodeCacheCapable: true, httpTimeout: 1m}
                """.formatted(extender.getAddress().getPort()));
    }

    /** Awaits the answer for each unbound pod, by name, and removes those pods. */
    Map<String, Answer> collect() {
        JsonNode pods = DifferentialIT.eventually()
                .until(
                        () -> kube.get("/api/v1/pods" + UNBOUND).path("items"),
                        all -> all.valueStream()
                                .allMatch(pod -> pod.path("status").has("conditions")));
        pods.valueStream()
                .map(KubeApi::podsBeside)
                .distinct()
                .forEach(collection -> kube.deleteAll(collection + UNBOUND));
        return pods.valueStream().collect(Collectors.toMap(Documents::nameOf, RealScheduler::answer));
    }

    @Override
    public void close() {
        extender.stop(0);
    }

    private static Answer answer(JsonNode pod) {
        String message = pod.at("/status/conditions/0/message").asString();
        List<String> nodes = PASSED.matcher(message)
                .results()
                .map(match -> match.group(1))
                .sorted()
                .toList();
        return new Answer(!nodes.isEmpty(), nodes, message);
    }

    private static void rejectAll(HttpExchange exchange) throws IOException {
        try (exchange) {
            ObjectNode reasons = object();
            for (JsonNode node : Json.MAPPER
                    .readTree(exchange.getRequestBody().readAllBytes())
                    .path("NodeNames")) {
                reasons.put(node.asString(), "passed[" + node.asString() + "]");
            }
            byte[] reply = Json.MAPPER.writeValueAsBytes(
                    object("NodeNames", List.of(), "FailedAndUnresolvableNodes", reasons));
            exchange.sendResponseHeaders(200, reply.length);
            exchange.getResponseBody().write(reply);
        }
    }
}
