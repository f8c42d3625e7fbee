package dev.federation.lab.simulation;

import dev.federation.agent.StateConfigMap;
import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Resources;
import dev.federation.api.json.Json;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.member.SimulatedMember;
import dev.federation.lab.member.Timeline;
import dev.federation.server.core.scheduling.cluster.NodePool;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** A simulated member, what it really holds, its troubles, and its agent's lives. */
final class Site {
    private static final int SCALABLE_CPUS = 2;
    private static final ResourceType STORAGE_CLASS =
            new ResourceType("storage.k8s.io/v1", "StorageClass", "storageclasses");
    private static final NodePool POOL = new NodePool(
            "extra",
            Map.of("pool", "extra"),
            List.of(),
            new Resources(Map.of(Resources.CPU, SCALABLE_CPUS * 1000L, Resources.PODS, 110L)),
            1,
            Duration.ofSeconds(10));

    final String name;
    final List<NodePool> pools;
    final Owner owner;
    final SimulatedMember member;

    private final Simulation world;
    private final Pipe controllers;
    private final Map<String, Long> cpuMillisByNode = new TreeMap<>();
    private final Map<String, RealObject> objects = new LinkedHashMap<>();
    private final Set<String> edited = new HashSet<>();

    /** The digests that each service of an attempt has been available with, since its document last changed. */
    private final Map<AttemptId, Map<String, Set<String>>> proofs = new HashMap<>();

    private long heardAtMillis = Long.MAX_VALUE;
    private long scalesAtMillis;
    private long refusesUntilMillis;
    private long silentUntilMillis;

    Site(Simulation world, String name, int leastCpus) {
        this.pools = world.random.nextInt(4) == 0 ? List.of(POOL) : List.of();
        this.owner = Owner.any(world.random);
        this.world = world;
        this.name = name;
        controllers = new Pipe(world, 15);
        member = new SimulatedMember(name, new Lagging(), Duration.ofMillis(500 + world.random.nextInt(15_000)));
        for (int node = world.random.nextInt(2); node < 2; node++) {
            int cpus = leastCpus + world.random.nextInt(2);
            member.addNode(Machine.named(name + node).cpu(String.valueOf(cpus)));
            cpuMillisByNode.put(name + node, cpus * 1000L);
        }
        Users.NAMESPACES.forEach(
                namespace -> member.create(ResourceType.NAMESPACE, "", Bundles.object("v1", "Namespace", namespace)));
        member.create(STORAGE_CLASS, "", Storage.storageClass());
        member.observe(this::written);
    }

    /** The users' and the owner's objects, without those that are cluster-wide. */
    Collection<RealObject> objects() {
        return objects.values();
    }

    Stream<RealObject> objectsIn(String namespace) {
        return objects().stream().filter(object -> object.namespace().equals(namespace));
    }

    /** The member's CPU, including the node that its autoscaler can add. */
    long cpuMillis() {
        return cpuMillisByNode.values().stream().mapToLong(Long::longValue).sum() + cpuMillisToCome();
    }

    long cpuMillisToCome() {
        return pools.isEmpty() || cpuMillisByNode.containsKey(POOL.name()) ? 0 : SCALABLE_CPUS * 1000L;
    }

    /** Whether a service of the attempt has really been rolled out and available, with a digest that passes. */
    boolean hasProved(AttemptId attempt, Predicate<String> digest) {
        return proofs.getOrDefault(attempt, Map.of()).values().stream()
                .flatMap(Set::stream)
                .anyMatch(digest);
    }

    Stream<String> claims(String namespace) {
        return objectsIn(namespace)
                .filter(RealObject::isClaim)
                .map(claim -> claim.metadata().name());
    }

    boolean wasEdited(RealObject object) {
        return edited.contains(object.metadata().uid());
    }

    void heard() {
        heardAtMillis = world.clock.elapsedMillis();
    }

    /** Whether the server has had no message from it for longer than this. False until it has had one. */
    boolean isUnheardFor(long millis) {
        return world.clock.elapsedMillis() - millis > heardAtMillis;
    }

    /** How many pods of this size fit at once beside the bound pods that count. */
    long seats(long cpuMillis, Predicate<RealObject> counts) {
        Map<String, Long> free = new HashMap<>(cpuMillisByNode);
        objects().stream()
                .filter(RealObject::takesRoom)
                .filter(counts)
                .forEach(pod -> free.merge(pod.node(), -pod.cpuMillis(), Long::sum));
        return free.values().stream().mapToLong(left -> left / cpuMillis).sum();
    }

    boolean refuses() {
        return world.clock.elapsedMillis() < refusesUntilMillis;
    }

    boolean isSilent() {
        return world.clock.elapsedMillis() < silentUntilMillis;
    }

    void speakAgain() {
        silentUntilMillis = 0;
    }

    void startAgent() {
        world.note(name + ": its agent starts");
        new AgentLife(world, this).start();
    }

    /** To be called once a second. */
    void tempt() {
        Random random = world.random;
        if (world.faults.strikes(Fault.MEMBER_REFUSES, name)) {
            refusesUntilMillis = world.clock.elapsedMillis() + random.nextInt(20_000);
        }
        if (world.faults.strikes(Fault.MEMBER_STALLS, name)) {
            controllers.stall(random.nextInt(15_000));
        }
        // Silence shows most where there is something to fail over, and some member to take it.
        boolean telling = world.sites.stream().noneMatch(Site::isSilent)
                && objects().stream().anyMatch(RealObject::isService);
        if (!isSilent()
                && (telling || random.nextInt(8) == 0)
                && world.faults.strikes(Fault.MEMBER_FALLS_SILENT, name)) {
            silentUntilMillis =
                    random.nextBoolean() ? Long.MAX_VALUE : world.clock.elapsedMillis() + random.nextInt(70_000);
        }
        if (world.faults.strikes(Fault.OBJECT_DELETED, name)) {
            // Whoever deletes a StatefulSet that owns its PVCs has asked for their end.
            anyOfAService()
                    .filter(object -> !object.kind().equals("StatefulSet"))
                    .ifPresent(this::delete);
        }
        if (world.faults.strikes(Fault.OBJECT_EDITED, name)) {
            anyOfAService().ifPresent(this::edit);
        }
    }

    /** Adds its node a few seconds after a pod has found no room. To be called once a second. */
    void autoscale() {
        long nowMillis = world.clock.elapsedMillis();
        if (cpuMillisToCome() == 0
                || objects().stream()
                        .noneMatch(object -> object.isPod() && object.node().isEmpty())) {
            return;
        }
        if (scalesAtMillis == 0) {
            scalesAtMillis = nowMillis
                    + world.random.nextInt(world.faults.strikes(Fault.AUTOSCALER_FAILS, name) ? 120_000 : 8_000);
        } else if (scalesAtMillis <= nowMillis) {
            cpuMillisByNode.put(POOL.name(), SCALABLE_CPUS * 1000L);
            member.addNode(Machine.named(POOL.name()).label("pool", POOL.name()).cpu(String.valueOf(SCALABLE_CPUS)));
        }
    }

    /** A Deployment or StatefulSet, or a ConfigMap that only its workload has. */
    private Optional<RealObject> anyOfAService() {
        Set<AttemptId> services = objects().stream()
                .filter(RealObject::isService)
                .map(object -> object.metadata().attempt())
                .collect(Collectors.toSet());
        List<RealObject> found = objects().stream()
                .filter(object -> object.isService() || object.kind().equals("ConfigMap"))
                .filter(object -> services.contains(object.metadata().attempt()))
                .filter(object -> !object.metadata().name().equals(Bundles.SHARED))
                .toList();
        return found.isEmpty() ? Optional.empty() : Optional.of(found.get(world.random.nextInt(found.size())));
    }

    /** As someone with kubectl does. */
    void delete(RealObject object) {
        member.delete(
                type(object),
                object.namespace(),
                object.metadata().name(),
                new KubeApi.Deletion(object.metadata().uid(), null, KubeApi.Propagation.BACKGROUND));
    }

    private void edit(RealObject object) {
        ObjectNode patch = Json.MAPPER.createObjectNode();
        if (object.isService()) {
            patch.putObject("spec").put("minReadySeconds", 1);
        } else {
            patch.putObject("data").put("version", "edited");
        }
        edited.add(object.metadata().uid());
        member.patch(type(object), object.namespace(), object.metadata().name(), patch);
    }

    private static ResourceType type(RealObject object) {
        return new ResourceType(
                object.tree().path("apiVersion").asString(),
                object.kind(),
                object.kind().toLowerCase(Locale.ROOT) + "s");
    }

    /** Whether this is the namespace in which the agent keeps its own ConfigMap, which no promise is about. */
    static boolean isAgentsOwn(String namespace) {
        return namespace.equals(StateConfigMap.DEFAULT.namespace());
    }

    private void written(ObjectNode tree, boolean gone) {
        if (isAgentsOwn(tree.at("/metadata/namespace").asString(""))) {
            return;
        }
        RealObject object = RealObject.of(tree);
        if (object.namespace().isEmpty()) {
            world.note(name + ": " + object + " is written");
            return;
        }
        if (object.isService()) {
            String digest = object.metadata().digest();
            Set<String> proved = proofs.computeIfAbsent(object.metadata().attempt(), any -> new HashMap<>())
                    .computeIfAbsent(object.id(), any -> new HashSet<>());
            proved.removeIf(earlier -> !earlier.startsWith(RealObject.ofDocument(digest)));
            if (object.isAvailable()) {
                proved.add(digest);
            }
        }
        if (gone) {
            objects.remove(object.metadata().uid());
        } else {
            objects.put(object.metadata().uid(), object);
        }
        world.note(name + ": " + object + " " + (gone ? "is gone" : object.phase() + " " + object.node()));
        world.promises.forEach(promise -> promise.written(this, object, gone));
    }

    /** The member's scheduler, controllers and kubelet take their time, so the agent's calls race with them. */
    private final class Lagging implements Timeline {
        @Override
        public Instant instant() {
            return world.clock.instant();
        }

        @Override
        public void after(Duration delay, Runnable step) {
            if (delay.isZero()) {
                controllers.put(step);
            } else {
                world.clock.after(delay, step);
            }
        }
    }
}
