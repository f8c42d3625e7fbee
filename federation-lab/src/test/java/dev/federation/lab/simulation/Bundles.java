package dev.federation.lab.simulation;

import dev.federation.api.json.Json;
import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.BundleReader;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.model.placement.Spread;
import dev.federation.server.core.scheduling.cluster.Registration;
import dev.federation.server.core.workload.WorkloadKey;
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

    /** A field of a service. It names the cluster whose override removes the field again. */
    static final String OVERRIDDEN_IN = "overriddenIn";

    /** The ConfigMap that any workload may have. */
    static final String SHARED = "shared";

    final boolean gated;
    final Storage storage;

    private final Random random;
    private final Sabotage sabotage;
    private final String namespace;
    private final String name;
    private final boolean checkedByAJob;
    private final boolean overreaches;
    private final boolean podsAreAlike;
    private final Shape shape;
    private final boolean renames;
    private final Map<String, ObjectNode> runnables = new TreeMap<>();
    /** Null leaves failover to the default of the bundle's kinds. */
    private final Boolean failover;

    private Spread spread;
    private int cpus;
    private int version;
    private String serviceName;
    private boolean shares;

    /** The ConfigMap that the service's pods mount, if it {@link #renames} things. */
    private ObjectNode settings;

    private enum Shape {
        POD,
        JOB,
        POD_AND_JOB,
        SERVICE,
        SERVICE_AND_JOB
    }

    Bundles(Simulation world, WorkloadKey key, boolean podsAreAlike) {
        this.random = world.random;
        this.sabotage = world.sabotage;
        this.namespace = key.namespace();
        this.name = key.name();
        this.podsAreAlike = podsAreAlike;
        this.cpus = anySize();
        Shape service = chance(4) ? Shape.SERVICE_AND_JOB : Shape.SERVICE;
        this.shape = world.users.preferServices && !chance(4)
                ? service
                : Shape.values()[random.nextInt(Shape.values().length)];
        this.storage = world.users.keepData ? Storage.any(random, hasService()) : Storage.NONE;
        this.renames = world.users.renameObjects && hasService();
        this.serviceName = name;
        this.failover = chance(2) ? null : Boolean.valueOf(!chance(3));
        this.spread = anySpread();
        this.gated = random.nextInt(4) == 0;
        this.overreaches = world.users.overreach;
        this.checkedByAJob = world.users.nameJobChecks && chance(2);
    }

    /** The Job that the server would make from a {@code job} check's definition. */
    static Bundle checkJob(WorkloadKey key) {
        ObjectNode job = object("batch/v1", "Job", key.name());
        job.putObject("spec").put("backoffLimit", 0).putObject("template").set("spec", podSpec("Never", "exit 0", 1));
        return BundleReader.read(Json.MAPPER.writeValueAsBytes(job), key.namespace(), PlacementOverrides.NONE);
    }

    /** A pod that the member's owner runs, outside the federation. */
    static ObjectNode localPod(String name) {
        return object("v1", "Pod", name).set("spec", podSpec("Always", "serve", 1));
    }

    /** Whether a second copy may start while the first may still run. */
    boolean mayFailOver() {
        return failover == null ? isStateless() : failover;
    }

    /** The next revision, which may keep one of two runnables as it is. */
    Bundle next() {
        version++;
        cpus = isStateless() && chance(4) ? anySize() : cpus;
        spread = chance(4) ? anySpread() : spread;
        boolean service = hasService();
        shares = chance(3);
        if (renames) {
            rename();
        }
        if (shape != Shape.JOB) {
            runnables.put("first", service ? service() : pod());
        }
        if (shape != Shape.POD && shape != Shape.SERVICE && (version == 1 || shape == Shape.JOB || chance(2))) {
            runnables.put("second", job());
        }
        List<ObjectNode> documents = new ArrayList<>();
        if (shares) {
            documents.add(object("v1", "ConfigMap", SHARED));
        }
        if (chance(3)) {
            ObjectNode own = object("v1", "ConfigMap", name);
            own.putObject("data").put("version", "v" + version);
            documents.add(own);
        }
        if (renames) {
            documents.add(settings);
        }
        if (storage.isInBundle()) {
            documents.add(storage.claim(name));
        }
        documents.addAll(runnables.values());
        documents.add(placement(service));
        ObjectNode list = Json.MAPPER.createObjectNode().put("apiVersion", "v1").put("kind", "List");
        list.putArray("items").addAll(documents);
        return BundleReader.read(Json.MAPPER.writeValueAsBytes(list), namespace, PlacementOverrides.NONE);
    }

    private boolean hasService() {
        return shape == Shape.SERVICE || shape == Shape.SERVICE_AND_JOB;
    }

    private boolean isStateless() {
        return shape == Shape.SERVICE && storage == Storage.NONE;
    }

    /** A StatefulSet keeps its name, since its PVCs are named after it. */
    private void rename() {
        if (settings == null || chance(2)) {
            settings = object("v1", "ConfigMap", name + "-settings-" + version);
        }
        if (!storage.isTemplate() && chance(3)) {
            serviceName = name + "-" + version;
        }
    }

    private int anySize() {
        return podsAreAlike ? 1 : 1 + random.nextInt(2);
    }

    private Spread anySpread() {
        if (isStateless() && chance(2)) {
            return Spread.DIVIDED;
        }
        return chance(hasService() && storage == Storage.NONE ? 2 : 4) ? Spread.DUPLICATED : Spread.TOGETHER;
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

    private ObjectNode service() {
        ObjectNode service = runnable("apps/v1", storage.isTemplate() ? "StatefulSet" : "Deployment");
        service.withObjectProperty("metadata").put("name", serviceName);
        ObjectNode spec = service.putObject("spec")
                .put("replicas", chance(15) ? 0 : 1 + random.nextInt(spread == Spread.DIVIDED ? 6 : 3))
                .put("minReadySeconds", 0);
        if (storage.isTemplate()) {
            storage.addTemplateTo(spec.put("serviceName", name));
        } else {
            spec.withObject("/strategy/rollingUpdate").put("maxUnavailable", chance(3) ? 0 : 1);
        }
        if (chance(4)) {
            service.put(OVERRIDDEN_IN, anyCluster());
        }
        spec.putObject("selector").putObject("matchLabels").put("app", serviceName);
        ObjectNode template = spec.putObject("template");
        template.putObject("metadata").putObject("labels").put("app", serviceName);
        ObjectNode pod = podSpec("Always", chance(6) ? "never ready" : "serve " + version / 2, cpus);
        storage.mountIn(pod, name);
        perhapsOverreach(pod);
        if (renames) {
            mountConfigMap(pod, settings.at("/metadata/name").asString());
        }
        if (renames && shares) {
            mountConfigMap(pod, SHARED);
        }
        template.set("spec", pod);
        return service;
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
        if (sabotage == Sabotage.FORGE_CONSENT_TO_LEAVE_DATA) {
            spec.put("followClaims", false);
        }
        if (chance(6)) {
            spec.set("clusterSelector", selector("NotIn", anyCluster()));
        }
        if (service && runnables.get("first").has(OVERRIDDEN_IN)) {
            spec.putArray("overrides").add(override(runnables.get("first")));
        }
        if (!service && storage == Storage.NONE && spread == Spread.TOGETHER && chance(3)) {
            spec.put("candidates", 2);
        }
        if (chance(5)) {
            spec.put("giveUpAfter", "40s");
        }
        if (gated || checkedByAJob) {
            spec.putObject("permit").put("holdFor", "10s").put("timeout", "30s");
        }
        if (gated) {
            spec.withArrayProperty("checks").add(Users.CHECK);
        }
        if (checkedByAJob) {
            spec.withArrayProperty("checks").add(Users.JOB_CHECK);
        }
        return placement;
    }

    private ObjectNode override(ObjectNode service) {
        ObjectNode override = Json.MAPPER.createObjectNode();
        override.set(
                "clusterSelector", selector("In", service.get(OVERRIDDEN_IN).asString()));
        override.putObject("target").put("name", serviceName).set("kind", service.get("kind"));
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
        ObjectNode pod = podSpec("Never", chance(hasService() ? 3 : 6) ? "exit 3" : "exit 0", cpus);
        storage.mountIn(pod, name);
        perhapsOverreach(pod);
        return pod;
    }

    private void perhapsOverreach(ObjectNode podSpec) {
        if (overreaches && chance(6)) {
            if (chance(2)) {
                podSpec.withObject("/containers/0/securityContext").put("privileged", true);
            } else {
                podSpec.put("hostPID", true);
            }
        }
    }

    private ObjectNode runnable(String apiVersion, String kind) {
        return object(apiVersion, kind, name).put(UNKNOWN_FIELD, version);
    }

    private boolean chance(int oneIn) {
        return random.nextInt(oneIn) == 0;
    }

    private static void mountConfigMap(ObjectNode podSpec, String name) {
        podSpec.withArrayProperty("volumes")
                .addObject()
                .put("name", name)
                .putObject("configMap")
                .put("name", name);
    }

    private static ObjectNode podSpec(String restartPolicy, String command, int cpus) {
        ObjectNode spec = Json.MAPPER.createObjectNode().put("restartPolicy", restartPolicy);
        ObjectNode container =
                spec.putArray("containers").addObject().put("name", "main").put("image", "app");
        container.putArray("command").add(command);
        container.putObject("resources").putObject("requests").put("cpu", String.valueOf(cpus));
        return spec;
    }

    static ObjectNode object(String apiVersion, String kind, String name) {
        ObjectNode object =
                Json.MAPPER.createObjectNode().put("apiVersion", apiVersion).put("kind", kind);
        object.putObject("metadata").put("name", name);
        return object;
    }
}
