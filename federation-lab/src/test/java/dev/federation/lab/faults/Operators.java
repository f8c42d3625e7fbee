package dev.federation.lab.faults;

import dev.federation.api.facts.Resources;
import dev.federation.server.control.ControlPlane;
import dev.federation.server.scheduling.fleet.Registration;
import dev.federation.server.scheduling.queue.NamespaceTerms;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;

/** Bring members into the fleet, drain and weigh them, and set the namespace's quota. */
final class Operators {
    private final Simulation world;
    private final Random random;
    private final int leastCpus;
    private final boolean setsQuotas;

    Operators(Simulation world) {
        this.world = world;
        this.random = world.random;
        this.leastCpus = random.nextBoolean() ? 2 : 4;
        this.setsQuotas = random.nextInt(3) == 0;
    }

    /** The third member may come later, or never. */
    void found() {
        for (int members = 2 + random.nextInt(2); members > 0; members--) {
            join();
        }
    }

    /** To be called once a second, while there are faults. */
    void act() {
        String cluster = world.sites.get(random.nextInt(world.sites.size())).name;
        boolean known = world.database.registration(cluster).isPresent();
        int choice = random.nextInt(100);
        if (choice < 2 && world.sites.size() < Simulation.CLUSTERS.size()) {
            join();
        } else if (choice < 4 && known) {
            request("drain " + cluster, plane -> plane.evictions().drain(cluster));
        } else if (choice < 12 && known) {
            int weight = random.nextInt(8) == 0 ? 0 : 1 + random.nextInt(3);
            register(world.site(cluster), weight);
        } else if (choice < 18 && setsQuotas) {
            Resources quota = new Resources(Map.of(Resources.CPU, 1000L * (2 + random.nextInt(10))));
            request(
                    "set the quota to " + quota.amounts(),
                    plane -> plane.namespaces()
                            .change(Users.NAMESPACE, old -> new NamespaceTerms(Users.NAMESPACE, quota, 1)));
        }
    }

    /** Repeats a registration that a crash has lost. To be called once a second. */
    void attend() {
        world.sites.stream()
                .filter(site -> world.database.registration(site.name).isEmpty())
                .forEach(site -> register(site, 1));
    }

    private void join() {
        Site site = new Site(world, Simulation.CLUSTERS.get(world.sites.size()), leastCpus);
        world.sites.add(site);
        world.clock.after(10, site::startAgent);
    }

    private void register(Site site, int weight) {
        Registration registration = new Registration(site.name, Map.of(), List.of(), false, weight, site.pools);
        request(
                "open " + site.name + " with weight " + weight,
                plane -> plane.registry().register(site.name, old -> registration));
    }

    private void request(String what, Consumer<ControlPlane> work) {
        world.note("operator: " + what);
        world.server.tell(work);
    }
}
