package dev.federation.lab.bench;

import dev.federation.api.json.Json;
import dev.federation.lab.kube.KubeControlPlane;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import java.io.BufferedReader;
import java.io.IOException;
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

    final KubeControlPlane programs;
    final Http api;

    Plane(KubeControlPlane programs, Collection<String> namespaces) throws Exception {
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
    void watchBindings(String namespace, Bindings bindings) {
        String pods = "/namespaces/" + namespace + "/pods?fieldSelector=spec.nodeName!%3D";
        String listed = api.get(pods).at("/metadata/resourceVersion").asString();
        Thread reader = new Thread(() -> {
            // The API server ends a watch that falls behind in a burst.
            String version = listed;
            while (version != null) {
                version = follow(pods + "&watch=true&resourceVersion=", version, bindings);
            }
        });
        reader.setDaemon(true);
        reader.start();
    }

    /** Returns the version to go on from; null once the plane has been stopped. */
    private String follow(String watch, String from, Bindings bindings) {
        String version = from;
        try (BufferedReader lines = new BufferedReader(
                new InputStreamReader(api.open("GET", watch + from).getInputStream(), StandardCharsets.UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.startsWith("{\"type\":\"ADDED\"")) {
                    JsonNode pod = Json.MAPPER.readTree(line).path("object");
                    version = pod.at("/metadata/resourceVersion").asString();
                    bindings.bound(pod);
                } else if (line.startsWith("{\"type\":\"ERROR\"")) {
                    throw new IllegalStateException("the watch failed: " + line);
                }
            }
            return version;
        } catch (IOException | JacksonException stopped) {
            return null;
        }
    }

    /** The pods that have been bound, in whichever plane. */
    static final class Bindings {

        private final Map<String, CompletableFuture<JsonNode>> byName = new ConcurrentHashMap<>();

        /** The pod as it is stored. */
        JsonNode await(JsonNode pod) {
            return of(pod).orTimeout(1, TimeUnit.MINUTES).join();
        }

        private void bound(JsonNode pod) {
            of(pod).complete(pod);
        }

        private CompletableFuture<JsonNode> of(JsonNode pod) {
            return byName.computeIfAbsent(pod.at("/metadata/name").asString(), name -> new CompletableFuture<>());
        }
    }
}
