package dev.federation.lab.bench;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.MemberFact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.model.projection.FactSource;
import dev.federation.lab.member.SimulatedMember;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A generated cluster: seven pools over three zones, with a few nodes cordoned. Its pods are four to a node, and belong
 * to one application for every two nodes, in 50 namespaces.
 */
final class Estate {

    static final List<String> NAMESPACES =
            IntStream.range(0, 50).mapToObj(i -> "team-" + i).toList();

    static final String HOSTNAME = "kubernetes.io/hostname";
    static final String ZONE = "topology.kubernetes.io/zone";
    static final String POOL = "example.com/pool";
    static final String GPU = "nvidia.com/gpu";

    static final MemberFact MEMBER = new MemberFact(
            "v1.34.3-simulated",
            List.of("*"),
            List.of(),
            Set.of("Pod", "Deployment.apps"),
            Set.of("v1 Pod", "apps/v1 Deployment"));

    private static final int PODS_PER_NODE = 4;
    private static final int NODES_PER_APPLICATION = 2;

    /** The share is in percent of the nodes. */
    private record Pool(String name, int share, int cpus, int gibibytes, int gpus, String arch, boolean tainted) {}

    private static final List<Pool> POOLS = List.of(
            new Pool("general", 35, 16, 64, 0, "amd64", false),
            new Pool("compute", 20, 32, 64, 0, "amd64", false),
            new Pool("memory", 10, 16, 128, 0, "amd64", false),
            new Pool("large", 10, 64, 256, 0, "amd64", false),
            new Pool("arm", 10, 32, 128, 0, "arm64", false),
            new Pool("spot", 10, 16, 64, 0, "amd64", true),
            new Pool("gpu", 5, 64, 512, 8, "amd64", true));

    private final String name;
    private final Random random;
    private final List<Pool> pools = new ArrayList<>();
    private final Map<String, List<Application>> applications = new HashMap<>();
    private final List<Resident> residents = new ArrayList<>();

    private record Application(String name, ObjectNode pod, PodFact fact, boolean stateful) {}

    private record Resident(Application application, int number, String node) {}

    /**
     * The nodes that are not left roomy are 97% full by CPU.
     *
     * @param roomyPercent of the nodes. They come last, which is the worst place for a search that starts at the first
     */
    Estate(String name, int nodes, int roomyPercent) {
        this.name = name;
        random = new Random(name.hashCode());
        List<Pool> hundred = POOLS.stream()
                .flatMap(pool -> Collections.nCopies(pool.share(), pool).stream())
                .toList();
        for (int i = 0; i < nodes; i++) {
            pools.add(hundred.get(i * 37 % hundred.size()));
            Set<Application> there = new HashSet<>();
            while (there.size() < PODS_PER_NODE) {
                Application application = application(pools.get(i), i >= nodes * (100 - roomyPercent) / 100, nodes);
                if (there.add(application)) {
                    residents.add(new Resident(application, residents.size(), nodeName(i)));
                }
            }
        }
    }

    /** 90% full by CPU. */
    static Estate nearlyFull(String name, int nodes) {
        return new Estate(name, nodes, 7);
    }

    List<ObjectNode> nodes() {
        return IntStream.range(0, pools.size())
                .mapToObj(i -> node(i, nodeName(i)))
                .toList();
    }

    List<ObjectNode> pods() {
        return residents.stream().map(Estate::pod).toList();
    }

    List<Fact> nodeFacts() {
        return Stream.concat(Stream.of(MEMBER), nodes().stream().map(Estate::fact))
                .toList();
    }

    /** What an agent would make of the nodes and the pods. */
    List<Fact> facts() {
        return Stream.concat(
                        nodeFacts().stream(),
                        IntStream.range(0, residents.size()).mapToObj(this::podFact))
                .toList();
    }

    int podCount() {
        return residents.size();
    }

    PodFact podFact(int index) {
        Resident resident = residents.get(index);
        PodFact sample = resident.application().fact();
        return resident.application().stateful()
                ? (PodFact) fact(pod(resident))
                : new PodFact(sample.id() + "-" + index, resident.node(), sample.shape(), 0, null, false);
    }

    static Fact fact(JsonNode object) {
        FactSource source = object.path("kind").asString().equals("Node") ? FactSource.NODES : FactSource.PODS;
        return source.project(object, "").orElseThrow();
    }

    /** A node like the one with this index. */
    ObjectNode node(int index, String node) {
        Pool pool = pools.get(index);
        ObjectNode object = Documents.object("v1", "Node", node);
        object.withObject("/metadata/labels")
                .put(HOSTNAME, node)
                .put(ZONE, "zone-" + index % 3)
                .put(POOL, pool.name())
                .put("topology.kubernetes.io/region", "region-1")
                .put("kubernetes.io/os", "linux")
                .put("kubernetes.io/arch", pool.arch())
                .put("node.kubernetes.io/instance-type", pool.name() + "-" + pool.cpus())
                .put("example.com/rack", "rack-" + index / 40)
                .put("example.com/image", "node-image-" + index % 4)
                .put(SimulatedMember.LABEL, "true");
        ObjectNode spec = object.putObject("spec").put("unschedulable", index % 97 == 96);
        if (pool.tainted()) {
            spec.putArray("taints")
                    .addObject()
                    .put("key", POOL)
                    .put("value", pool.name())
                    .put("effect", "NoSchedule");
        }
        ObjectNode room = object.withObject("/status/allocatable")
                .put("cpu", cpuMillis(pool) + "m")
                .put("memory", (pool.gibibytes() * 1000 - index % 5 * 8) + "Mi")
                .put("ephemeral-storage", "180Gi")
                .put("hugepages-2Mi", "0")
                .put("pods", "110");
        if (pool.gpus() > 0) {
            room.put(GPU, Integer.toString(pool.gpus()));
        }
        object.withObject("/status").set("capacity", room);
        object.withArray("/status/conditions").addObject().put("type", "Ready").put("status", "True");
        return object;
    }

    private String nodeName(int index) {
        return "node-%05d.%s.internal".formatted(index, name);
    }

    private static int cpuMillis(Pool pool) {
        return pool.cpus() * 1000 - 110;
    }

    /** A few have many replicas, and most have few. */
    private Application application(Pool pool, boolean small, int nodes) {
        int count = small ? 2 * PODS_PER_NODE : 2 * PODS_PER_NODE + nodes / NODES_PER_APPLICATION * pool.share() / 100;
        List<Application> all = applications.computeIfAbsent(
                pool.name() + (small ? "-small" : ""),
                prefix -> IntStream.range(0, count)
                        .mapToObj(i -> newApplication(prefix + "-" + i, pool, small))
                        .toList());
        return all.get((int) (Math.pow(random.nextDouble(), 2) * all.size()));
    }

    /** One in ten keeps its pods on different nodes, and one in twenty gives each a label of its own. */
    private Application newApplication(String application, Pool pool, boolean small) {
        String namespace = NAMESPACES.get(random.nextInt(NAMESPACES.size()));
        int cpuMillis = small ? 10 + random.nextInt(40) : cpuMillis(pool) * (235 + random.nextInt(15)) / 1000;
        int mebibytes = small ? 64 : pool.gibibytes() * (60 + random.nextInt(160));
        ObjectNode pod = Documents.pod(namespace, application, application, cpuMillis, mebibytes);
        pod.withObject("/metadata/labels").put("pod-template-hash", Long.toHexString(random.nextLong() >>> 24));
        pod.withObject("/spec").put("restartPolicy", "Always").put("nodeName", "any");
        if (random.nextInt(10) == 0) {
            Documents.keepApart(pod);
        }
        return new Application(application, pod, (PodFact) fact(pod), random.nextInt(20) == 0);
    }

    private static ObjectNode pod(Resident resident) {
        ObjectNode pod = resident.application().pod().deepCopy();
        String name = resident.application().name() + "-" + resident.number();
        pod.withObject("/metadata").put("name", name);
        pod.withObject("/spec").put("nodeName", resident.node());
        if (resident.application().stateful()) {
            pod.withObject("/metadata/labels").put("statefulset.kubernetes.io/pod-name", name);
        }
        return pod;
    }
}
