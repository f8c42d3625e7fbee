package dev.federation.lab.simulation;

import dev.federation.api.facts.Resources;
import dev.federation.api.label.Selectors;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.scheduling.cluster.NamespaceTerms;
import dev.federation.server.core.scheduling.cluster.Registration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Bring members into the fleet, drain, weigh and label them, and set the namespaces' quotas and selectors. */
final class Operators {
    private static final String TIER = "tier";

    private final Simulation world;
    private final Random random;
    private final int leastCpus;
    private final boolean setsQuotas;
    private final boolean setsSelectors;

    Operators(Simulation world) {
        this.world = world;
        this.random = world.random;
        this.leastCpus = random.nextBoolean() ? 2 : 4;
        this.setsQuotas = random.nextInt(3) == 0;
        this.setsSelectors = random.nextInt(3) == 0;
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
        } else if (choice < 22 && setsQuotas) {
            Resources quota = new Resources(Map.of(Resources.CPU, 1000L * (2 + random.nextInt(10))));
            change(
                    "quota " + quota.amounts(),
                    old -> new NamespaceTerms(old.namespace(), quota, old.weight(), old.clusterSelector()));
        } else if (choice >= 92 && setsSelectors) {
            select(cluster);
        }
    }

    private void select(String cluster) {
        List<String> selectors = List.of(
                "", TIER + "=gold", Registration.NAME_LABEL + "=" + cluster, Registration.NAME_LABEL + "!=" + cluster);
        String selector = selectors.get(random.nextInt(selectors.size()));
        int weight = 1 + random.nextInt(2);
        change(
                "clusterSelector '" + selector + "'",
                old -> new NamespaceTerms(old.namespace(), old.quota(), weight, Selectors.parse(selector)));
    }

    private void change(String what, UnaryOperator<NamespaceTerms> change) {
        String namespace = random.nextBoolean() ? Users.FIRST : Users.SECOND;
        request(
                "give " + namespace + " the " + what,
                plane -> plane.namespaces().change(namespace, change));
    }

    /** Repeats a registration that a crash or a restore has lost. To be called once a second. */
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
        Map<String, String> labels = Map.of(TIER, random.nextInt(3) == 0 ? "plain" : "gold");
        Registration registration = new Registration(site.name, labels, List.of(), false, weight, site.pools);
        request(
                "open " + site.name + " with weight " + weight + " and " + labels,
                plane -> plane.registry().register(site.name, old -> registration));
    }

    private void request(String what, Consumer<ControlPlane> work) {
        world.note("operator: " + what);
        world.server.tell(work);
    }
}
