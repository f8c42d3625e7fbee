package dev.federation.lab.simulation;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.Resources;
import dev.federation.api.rest.ClusterState;
import dev.federation.api.rest.ClusterView;
import dev.federation.api.text.Quantities;
import dev.federation.api.wire.Report;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Workload;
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
                    || (object.isDelegated()
                            && !isDropped(site, object)
                            && !DocumentsArriveWhole.isWhole(world, object))) {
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
                && heldMillis <= awaitedMillis(world, site)
                && view.used()
                        .getOrDefault(Resources.CPU, "0")
                        .equals(Quantities.format(Resources.CPU, usedMillis + heldMillis));
        return agrees ? Optional.empty() : Optional.of(usedMillis + "m of CPU are in use, and the server sees " + view);
    }

    /** The Pods that an attempt rightly says it cannot create, since the member's owner has one of that name. */
    static Stream<PodSet> inConflict(Simulation world, Workload workload, Attempt attempt) {
        Report.Refusal refusal = attempt.observed().refusal();
        if (refusal == null || !refusal.reason().equals("Conflict") || !attempt.mayRun()) {
            return Stream.empty();
        }
        return Promise.share(attempt).stream()
                .filter(pods -> world.site(attempt.cluster())
                        .objectsIn(workload.key().namespace())
                        .anyMatch(object -> object.metadata().federation().isEmpty()
                                && object.id().equals(pods.ref().id())));
    }

    /**
     * The room of Pods that are in conflict, and of the larger pods that rollouts which are stuck have yet to put in
     * the place of smaller ones.
     */
    static long awaitedMillis(Simulation world, Site site) {
        long millis = world.database.workloads().stream()
                .flatMap(workload -> workload.existingIn(site.name).stream()
                        .flatMap(attempt -> inConflict(world, workload, attempt)))
                .mapToLong(Promise::cpuMillis)
                .sum();
        for (RealObject deployment :
                site.objects().stream().filter(RealObject::isService).toList()) {
            long size = deployment.cpuMillis();
            List<RealObject> pods = site.objectsIn(deployment.namespace())
                    .filter(pod -> pod.takesRoom() && pod.runnable().equals(deployment.runnable()))
                    .toList();
            long large = pods.stream().filter(pod -> pod.cpuMillis() >= size).count();
            if (large < pods.size() && !deployment.isAvailable()) {
                millis += Math.max(0, deployment.replicas() - large) * size;
            }
        }
        return millis;
    }

    /** Nothing looks after what only waits for its successor. */
    private boolean isDropped(Site site, RealObject object) {
        return world.committed(site, object.metadata().attempt()).stream()
                .flatMap(attempt -> attempt.order().update().dropped().stream())
                .anyMatch(dropped -> dropped.ref().id().equals(object.id()));
    }

    private boolean isWanted(Site site, RealObject object) {
        AttemptId attempt = object.metadata().attempt();
        if (object.metadata().federation().isEmpty() || object.isClaim()) {
            return true;
        }
        Stream<Attempt> users = object.kind().equals("ConfigMap")
                ? world.database
                        .workloadsIn(object.namespace())
                        .flatMap(workload -> workload.existingIn(site.name).stream())
                : world.committed(site, attempt).stream();
        return users.flatMap(user -> user.objects().stream())
                .anyMatch(named -> named.ref().id().equals(object.runnable()));
    }
}
