package dev.federation.lab.bench;

import dev.federation.api.json.Json;
import dev.federation.lab.kube.ControlPlane;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A real control plane, as a user who talks to it directly sees it. */
final class Plane {

    final ControlPlane programs;
    final Http api;

    Plane(ControlPlane programs, Collection<String> namespaces) throws Exception {
        this.programs = programs;
        Config config = programs.client().getConfiguration();
        api = new Http(
                config.getMasterUrl() + "api/v1",
                config.getAutoOAuthToken(),
                SSLUtils.sslContext(SSLUtils.keyManagers(config), SSLUtils.trustManagers(config))
                        .getSocketFactory());
        for (String namespace : namespaces) {
            api.send("POST", "/namespaces", "{\"metadata\": {\"name\": \"%s\"}}".formatted(namespace));
            api.send(
                    "POST", "/namespaces/" + namespace + "/serviceaccounts", "{\"metadata\": {\"name\": \"default\"}}");
        }
    }

    /** A Node or a Pod. */
    JsonNode create(JsonNode object) {
        String namespace = object.at("/metadata/namespace").asString("");
        return api.json(
                "POST", namespace.isEmpty() ? "/nodes" : "/namespaces/" + namespace + "/pods", object.toString());
    }

    void createAll(List<ObjectNode> objects) {
        Http.inParallel(8, objects.size(), i -> create(objects.get(i)));
    }

    void deletePods(String namespace, String selector) {
        api.send("DELETE", "/namespaces/" + namespace + "/pods?gracePeriodSeconds=0&labelSelector=" + selector, "");
    }

    /** Tells of each pod of the namespace that is bound from now on, for as long as the plane runs. */
    void watchBindings(String namespace, Bindings bindings) throws IOException {
        InputStream events = api.open(
                        "GET",
                        "/namespaces/" + namespace
                                + "/pods?watch=true&timeoutSeconds=7200&fieldSelector=spec.nodeName!%3D")
                .getInputStream();
        Thread reader = new Thread(() -> {
            try (BufferedReader lines = new BufferedReader(new InputStreamReader(events, StandardCharsets.UTF_8))) {
                for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                    if (line.startsWith("{\"type\":\"ADDED\"")) {
                        bindings.bound(Json.MAPPER.readTree(line).path("object"));
                    }
                }
            } catch (IOException | JacksonException ended) {
                // The plane has been stopped.
            }
        });
        reader.setDaemon(true);
        reader.start();
    }

    /** The pods that have been bound, in whichever plane. */
    static final class Bindings {

        private final Map<String, CompletableFuture<JsonNode>> byName = new ConcurrentHashMap<>();

        /** The pod as it is stored. */
        JsonNode await(JsonNode pod) {
            return of(pod).orTimeout(2, TimeUnit.MINUTES).join();
        }

        private void bound(JsonNode pod) {
            of(pod).complete(pod);
        }

        private CompletableFuture<JsonNode> of(JsonNode pod) {
            return byName.computeIfAbsent(pod.at("/metadata/name").asString(), name -> new CompletableFuture<>());
        }
    }
}
