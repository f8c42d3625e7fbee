package dev.federation.lab.faults;

import dev.federation.api.json.Json;
import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.BundleReader;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.placement.Spread;
import dev.federation.server.scheduling.fleet.Registration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Writes the manifests of one workload name. A revision's pods have one size, and no document is written twice. */
final class Bundles {
    static final String UNKNOWN_FIELD = "novelty";

    /** Of a Deployment: the cluster whose override takes this field out again. */
    static final String OVERRIDDEN_IN = "overriddenIn";

    final boolean gated;

    private final Random random;
    private final Sabotage sabotage;
    private final String name;
    private final boolean podsAreAlike;
    private final Shape shape;
    private final Map<String, ObjectNode> runnables = new TreeMap<>();
    /** Null leaves it to the kinds. */
    private final Boolean failover;

    private Spread spread;
    private int cpus;
    private int version;

    private enum Shape {
        POD,
        JOB,
        POD_AND_JOB,
        DEPLOYMENT,
        DEPLOYMENT_AND_JOB
    }

    Bundles(Simulation world, String name, boolean podsAreAlike) {
        this.random = world.random;
        this.sabotage = world.sabotage;
        this.name = name;
        this.podsAreAlike = podsAreAlike;
        this.cpus = anySize();
        Shape service = chance(4) ? Shape.DEPLOYMENT_AND_JOB : Shape.DEPLOYMENT;
        this.shape = world.users.preferServices && !chance(4)
                ? service
                : Shape.values()[random.nextInt(Shape.values().length)];
        this.failover = chance(2) ? null : Boolean.valueOf(!chance(3));
        this.spread = anySpread();
        this.gated = random.nextInt(4) == 0;
    }

    static ObjectNode namespace() {
        return object("v1", "Namespace", Users.NAMESPACE);
    }

    /** One that a member's owner runs. */
    static ObjectNode localPod(String name) {
        return object("v1", "Pod", name).set("spec", podSpec("Always", "serve", 1));
    }

    /** Whether a second copy may start while the first may still run. */
    boolean mayFailOver() {
        return failover == null ? shape == Shape.DEPLOYMENT : failover;
    }

    /** The next revision, which may keep one of two runnables as it is. */
    Bundle next() {
        version++;
        cpus = shape == Shape.DEPLOYMENT && chance(4) ? anySize() : cpus;
        spread = chance(4) ? anySpread() : spread;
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

    private int anySize() {
        return podsAreAlike ? 1 : 1 + random.nextInt(2);
    }

    private Spread anySpread() {
        if (shape == Shape.DEPLOYMENT && chance(2)) {
            return Spread.DIVIDED;
        }
        return chance(shape == Shape.DEPLOYMENT || shape == Shape.DEPLOYMENT_AND_JOB ? 2 : 4)
                ? Spread.DUPLICATED
                : Spread.TOGETHER;
    }

    private String anyCluster() {
        return Simulation.CLUSTERS.get(random.nextInt(Simulation.CLUSTERS.size()));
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
        ObjectNode spec = deployment
                .putObject("spec")
                .put("replicas", chance(15) ? 0 : 1 + random.nextInt(spread == Spread.DIVIDED ? 6 : 3))
                .put("minReadySeconds", 0);
        spec.withObject("/strategy/rollingUpdate").put("maxUnavailable", chance(3) ? 0 : 1);
        if (chance(4)) {
            deployment.put(OVERRIDDEN_IN, anyCluster());
        }
        spec.putObject("selector").putObject("matchLabels").put("app", name);
        ObjectNode template = spec.putObject("template");
        template.putObject("metadata").putObject("labels").put("app", name);
        template.set("spec", podSpec("Always", chance(6) ? "never ready" : "serve " + version / 2, cpus));
        return deployment;
    }

    private ObjectNode placement(boolean service) {
        ObjectNode placement = Json.MAPPER.createObjectNode().put("apiVersion", "federation.dev/v1");
        ObjectNode spec = placement.put("kind", "Placement").putObject("spec");
        spec.put("startWithin", chance(2) ? "5s" : "30s");
        spec.put(
                        "replicas",
                        spread.name().charAt(0) + spread.name().substring(1).toLowerCase(Locale.ROOT))
                .put("priority", random.nextInt(2));
        spec.putObject("rollout")
                .put("maxConcurrent", chance(4) ? 2 : 1)
                .put("progressDeadline", chance(2) ? "10s" : "25s");
        if (failover != null || sabotage == Sabotage.FORGE_CONSENT_TO_FAILOVER) {
            spec.put("failover", sabotage == Sabotage.FORGE_CONSENT_TO_FAILOVER || failover);
        }
        if (chance(6)) {
            spec.set("clusterSelector", selector("NotIn", anyCluster()));
        }
        if (service && runnables.get("first").has(OVERRIDDEN_IN)) {
            spec.putArray("overrides").add(override(runnables.get("first")));
        }
        if (!service && spread == Spread.TOGETHER && chance(3)) {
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

    private ObjectNode override(ObjectNode deployment) {
        ObjectNode override = Json.MAPPER.createObjectNode();
        override.set(
                "clusterSelector", selector("In", deployment.get(OVERRIDDEN_IN).asString()));
        override.putObject("target").put("kind", "Deployment").put("name", name);
        ArrayNode patch = override.putArray("patch");
        patch.addObject().put("op", "remove").put("path", "/" + OVERRIDDEN_IN);
        if (spread != Spread.DIVIDED) {
            patch.addObject().put("op", "replace").put("path", "/spec/replicas").put("value", 1 + random.nextInt(3));
        }
        return override;
    }

    private static ObjectNode selector(String operator, String cluster) {
        ObjectNode selector = Json.MAPPER.createObjectNode();
        selector.putArray("matchExpressions")
                .addObject()
                .put("key", Registration.NAME_LABEL)
                .put("operator", operator)
                .putArray("values")
                .add(cluster);
        return selector;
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
