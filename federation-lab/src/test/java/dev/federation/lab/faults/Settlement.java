package dev.federation.lab.faults;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Resources;
import dev.federation.api.rest.ClusterState;
import dev.federation.api.rest.ClusterView;
import dev.federation.api.text.Quantities;
import dev.federation.server.lifecycle.Attempt;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What must come true once the faults have stopped. A member that is still silent excuses only what is in it. */
final class Settlement {
    static final String NAME = "EverythingSettles";
    static final String DESPITE_SILENCE = "SilenceDelaysNoOther";

    private final Simulation world;

    Settlement(Simulation world) {
        this.world = world;
    }

    /** The first thing that has yet to settle. */
    Optional<String> unrest() {
        if (!world.server.isUp()) {
            return Optional.of("the server is down");
        }
        if (world.sites.stream()
                .anyMatch(site -> world.database.registration(site.name).isEmpty())) {
            return Optional.of("a member is not registered");
        }
        return Stream.concat(
                        world.database.workloads().stream().map(workload -> new Resting(world, workload).unrest()),
                        speaking().map(this::unrest))
                .flatMap(Optional::stream)
                .findFirst();
    }

    private Stream<Site> speaking() {
        return world.sites.stream().filter(site -> !site.isSilent());
    }

    private Optional<String> unrest(Site site) {
        for (RealObject object : site.objects()) {
            if (object.isStandIn()
                    || !object.metadata().finalizers().isEmpty()
                    || !isWanted(site, object)
                    || (object.isDelegated() && !DocumentsArriveWhole.isWhole(world, object))) {
                return Optional.of(site.name + " is left with " + object.tree());
            }
        }
        ClusterView view = world.server.view(site.name);
        long usedMillis = site.objects().stream()
                .filter(RealObject::takesRoom)
                .mapToLong(RealObject::cpuMillis)
                .sum();
        long heldMillis = Quantities.parse(Resources.CPU, view.held().getOrDefault(Resources.CPU, "0"));
        boolean agrees = view.state() == ClusterState.READY
                && heldMillis <= awaitedMillis(site)
                && view.used()
                        .getOrDefault(Resources.CPU, "0")
                        .equals(Quantities.format(Resources.CPU, usedMillis + heldMillis));
        return agrees ? Optional.empty() : Optional.of(usedMillis + "m of CPU are in use, and the server sees " + view);
    }

    /** The room of the larger pods that rollouts which are stuck have yet to put in the place of smaller ones. */
    static long awaitedMillis(Site site) {
        long millis = 0;
        for (RealObject deployment :
                site.objects().stream().filter(RealObject::isDeployment).toList()) {
            long size = deployment.cpuMillis();
            List<RealObject> pods = site.objects().stream()
                    .filter(pod -> pod.takesRoom() && pod.runnable().equals(deployment.runnable()))
                    .toList();
            long large = pods.stream().filter(pod -> pod.cpuMillis() >= size).count();
            if (large < pods.size() && !deployment.isAvailable()) {
                millis += Math.max(0, deployment.replicas() - large) * size;
            }
        }
        return millis;
    }

    private boolean isWanted(Site site, RealObject object) {
        AttemptId attempt = object.metadata().attempt();
        if (object.metadata().federation().isEmpty()) {
            return true;
        }
        Stream<Attempt> users = object.kind().equals("ConfigMap")
                ? world.database.workloads().stream().flatMap(workload -> workload.presenceIn(site.name).stream())
                : world.committed(site, attempt).stream();
        return users.flatMap(user -> user.order().objects().stream())
                .anyMatch(named -> named.ref().id().equals(object.runnable()));
    }
}
