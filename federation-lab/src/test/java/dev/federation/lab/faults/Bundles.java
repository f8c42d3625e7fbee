package dev.federation.lab.faults;

import dev.federation.api.json.Json;
import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.BundleReader;
import dev.federation.api.manifest.PlacementOverrides;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import tools.jackson.databind.node.ObjectNode;

/** Writes the manifests of one workload name. Its pods have one size, and no document ever comes back once changed. */
final class Bundles {
    static final String UNKNOWN_FIELD = "novelty";

    final boolean gated;

    private final Random random;
    private final String name;
    private final int cpus;
    private final Shape shape;
    private final Map<String, ObjectNode> runnables = new TreeMap<>();
    private int version;

    private enum Shape {
        POD,
        JOB,
        POD_AND_JOB,
        DEPLOYMENT,
        DEPLOYMENT_AND_JOB
    }

    Bundles(Random random, String name, int cpus) {
        this.random = random;
        this.name = name;
        this.cpus = cpus;
        this.shape = Shape.values()[random.nextInt(Shape.values().length)];
        this.gated = random.nextInt(4) == 0;
    }

    static ObjectNode namespace() {
        return object("v1", "Namespace", Users.NAMESPACE);
    }

    /** One that a member's owner runs. */
    static ObjectNode localPod(String name) {
        return object("v1", "Pod", name).set("spec", podSpec("Always", "serve", 1));
    }

    /** The next revision, which may keep one of two runnables as it is. */
    Bundle next() {
        version++;
        boolean service = shape == Shape.DEPLOYMENT || shape == Shape.DEPLOYMENT_AND_JOB;
        if (shape != Shape.JOB) {
            runnables.put("first", service ? deployment() : pod());
        }
        if (shape != Shape.POD && shape != Shape.DEPLOYMENT && (version == 1 || shape == Shape.JOB || chance(2))) {
            runnables.put("second", job());
        }
        List<ObjectNode> documents = new ArrayList<>();
        if (chance(3)) {
            documents.add(object("v1", "ConfigMap", "shared"));
        }
        if (chance(3)) {
            ObjectNode own = object("v1", "ConfigMap", name);
            own.putObject("data").put("version", "v" + version);
            documents.add(own);
        }
        documents.addAll(runnables.values());
        documents.add(placement(service));
        ObjectNode list = Json.MAPPER.createObjectNode().put("apiVersion", "v1").put("kind", "List");
        list.putArray("items").addAll(documents);
        return BundleReader.read(Json.MAPPER.writeValueAsBytes(list), Users.NAMESPACE, PlacementOverrides.NONE);
    }

    private ObjectNode pod() {
        return runnable("v1", "Pod").set("spec", finishingPod());
    }

    private ObjectNode job() {
        ObjectNode job = runnable("batch/v1", "Job");
        int pods = 1 + random.nextInt(2);
        job.putObject("spec")
                .put("parallelism", pods)
                .put("completions", pods + random.nextInt(2))
                .put("backoffLimit", 0)
                .putObject("template")
                .set("spec", finishingPod());
        return job;
    }

    private ObjectNode deployment() {
        ObjectNode deployment = runnable("apps/v1", "Deployment");
        ObjectNode spec = deployment.putObject("spec").put("replicas", 1 + random.nextInt(3));
        spec.putObject("selector").putObject("matchLabels").put("app", name);
        ObjectNode template = spec.putObject("template");
        template.putObject("metadata").putObject("labels").put("app", name);
        template.set("spec", podSpec("Always", "serve " + version / 2, cpus));
        return deployment;
    }

    private ObjectNode placement(boolean service) {
        ObjectNode placement = Json.MAPPER.createObjectNode().put("apiVersion", "federation.dev/v1");
        ObjectNode spec = placement.put("kind", "Placement").putObject("spec");
        spec.put("startWithin", chance(2) ? "5s" : "30s");
        if (!service && chance(3)) {
            spec.put("candidates", 2);
        }
        if (chance(5)) {
            spec.put("giveUpAfter", "40s");
        }
        if (gated) {
            spec.putObject("permit").put("holdFor", "10s").put("timeout", "30s");
            spec.putArray("checks").add(Users.CHECK);
        }
        return placement;
    }

    private ObjectNode finishingPod() {
        return podSpec("Never", chance(6) ? "exit 3" : "exit 0", cpus);
    }

    private ObjectNode runnable(String apiVersion, String kind) {
        return object(apiVersion, kind, name).put(UNKNOWN_FIELD, version);
    }

    private boolean chance(int oneIn) {
        return random.nextInt(oneIn) == 0;
    }

    private static ObjectNode podSpec(String restartPolicy, String command, int cpus) {
        ObjectNode spec = Json.MAPPER.createObjectNode().put("restartPolicy", restartPolicy);
        ObjectNode container =
                spec.putArray("containers").addObject().put("name", "main").put("image", "app");
        container.putArray("command").add(command);
        container.putObject("resources").putObject("requests").put("cpu", String.valueOf(cpus));
        return spec;
    }

    private static ObjectNode object(String apiVersion, String kind, String name) {
        ObjectNode object =
                Json.MAPPER.createObjectNode().put("apiVersion", apiVersion).put("kind", kind);
        object.putObject("metadata").put("name", name);
        return object;
    }
}
