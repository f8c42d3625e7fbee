package dev.federation.lab.faults;

import dev.federation.agent.member.ResourceType;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.simulation.SimulatedMember;
import dev.federation.lab.simulation.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import tools.jackson.databind.node.ObjectNode;

/** A simulated member, what it really holds, its troubles, and its agent's lives. */
final class Site {
    final String name;
    final SimulatedMember member;

    private final Simulation world;
    private final Pipe controllers;
    private final Map<String, Long> cpuMillisByNode = new TreeMap<>();
    private final Map<String, RealObject> objects = new LinkedHashMap<>();
    private long refusesUntilMillis;
    private long silentUntilMillis;

    Site(Simulation world, String name) {
        this.world = world;
        this.name = name;
        controllers = new Pipe(world, 15);
        member = new SimulatedMember(name, new Lagging(), Duration.ofMillis(500 + world.random.nextInt(15_000)));
        for (int node = world.random.nextInt(2); node < 2; node++) {
            int cpus = 2 + world.random.nextInt(2);
            member.addNode(Machine.named(name + node).cpu(String.valueOf(cpus)));
            cpuMillisByNode.put(name + node, cpus * 1000L);
        }
        member.create(ResourceType.NAMESPACE, "", Bundles.namespace());
        member.observe(this::written);
    }

    /** The users' and the owner's, but no Node or Namespace. */
    Collection<RealObject> objects() {
        return objects.values();
    }

    long cpuMillis() {
        return cpuMillisByNode.values().stream().mapToLong(Long::longValue).sum();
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
        if (!isSilent() && world.faults.strikes(Fault.MEMBER_FALLS_SILENT, name)) {
            silentUntilMillis =
                    random.nextBoolean() ? Long.MAX_VALUE : world.clock.elapsedMillis() + random.nextInt(30_000);
        }
    }

    private void written(ObjectNode tree, boolean gone) {
        RealObject object = RealObject.of(tree);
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
