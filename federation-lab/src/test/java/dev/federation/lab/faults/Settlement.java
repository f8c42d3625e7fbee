package dev.federation.lab.faults;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.Resources;
import dev.federation.api.rest.ClusterState;
import dev.federation.api.rest.ClusterView;
import dev.federation.api.rest.Phase;
import dev.federation.api.text.Quantities;
import dev.federation.server.lifecycle.Attempt;
import dev.federation.server.lifecycle.Order;
import dev.federation.server.lifecycle.Revision;
import dev.federation.server.lifecycle.Status;
import dev.federation.server.lifecycle.Tickets;
import dev.federation.server.lifecycle.Workload;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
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
        return Stream.concat(
                        world.database.workloads().stream().map(this::unrest),
                        speaking().map(this::unrest))
                .flatMap(Optional::stream)
                .findFirst();
    }

    private Stream<Site> speaking() {
        return world.sites.stream().filter(site -> !site.isSilent());
    }

    private Optional<String> unrest(Workload workload) {
        if (workload.presences().stream()
                .anyMatch(attempt -> world.site(attempt.cluster()).isSilent())) {
            return Optional.empty();
        }
        Status status = Status.of(workload);
        boolean rests = !workload.deleting()
                && workload.prospects().isEmpty()
                && workload.abandoned().isEmpty()
                && workload.presence().map(attempt -> runs(workload, attempt)).orElse(true)
                && (workload.outcome() != null || isWhereItSays(workload, status));
        return rests ? Optional.empty() : Optional.of(workload.key() + " is " + status + ": " + workload.presences());
    }

    private boolean isWhereItSays(Workload workload, Status status) {
        if ("Unschedulable".equals(status.reason()) && Tickets.of(workload).isPresent()) {
            List<PodSet> pods = Tickets.of(workload).orElseThrow().request().podSets();
            return speaking().noneMatch(site -> couldTake(site, workload, pods));
        }
        Attempt attempt = workload.attempt();
        if (attempt == null
                || attempt.order().revision().number() != workload.revision().number()) {
            return false;
        }
        List<RealObject> pods = podsOf(workload, attempt);
        boolean lacks = pods.stream().anyMatch(pod -> pod.node().isEmpty());
        return lacks
                ? status.reason() != null && status.phase() != Phase.UNKNOWN
                : status.phase() == Phase.RUNNING && status.reason() == null;
    }

    private boolean couldTake(Site site, Workload workload, List<PodSet> wanted) {
        Attempt running = workload.attempt();
        if ((running != null && !running.cluster().equals(site.name))
                || workload.waiting().avoided().stream()
                        .anyMatch(avoided -> avoided.cluster().equals(site.name)
                                && avoided.until().isAfter(world.clock.instant()))) {
            return false;
        }
        Set<String> replaced = wanted.stream().map(pods -> pods.ref().id()).collect(Collectors.toSet());
        Predicate<RealObject> stays = pod -> pod.metadata().attempt() == null || !replaced.contains(pod.runnable());
        return wanted.isEmpty()
                || site.seats(Promise.cpuMillis(wanted.get(0)), stays)
                        >= wanted.stream().mapToInt(PodSet::replicas).sum();
    }

    /** All its objects are there, and each pod that has yet to end is a service's, or has no room. */
    private boolean runs(Workload workload, Attempt attempt) {
        Site site = world.site(attempt.cluster());
        Revision revision = attempt.order().revision();
        List<RealObject> pods = podsOf(workload, attempt);
        return attempt.goal() == Order.Goal.RUN
                && attempt.probation() == null
                && (!pods.isEmpty() || workload.outcome() == null)
                && revision.content().objects().stream()
                        .filter(object -> !revision.inherited().hasRun(object.ref()))
                        .allMatch(object -> site.objects().stream()
                                .anyMatch(real -> real.metadata().digest().equals(object.digest())))
                && pods.stream()
                        .allMatch(pod -> pod.node().isEmpty()
                                ? site.seats(pod.cpuMillis(), any -> true) == 0
                                : pod.runnable().startsWith("Deployment")
                                        && pod.phase().equals("Running"));
    }

    private List<RealObject> podsOf(Workload workload, Attempt attempt) {
        AttemptId id = new AttemptId(workload.id(), attempt.number());
        return world.site(attempt.cluster()).objects().stream()
                .filter(object -> object.isPod()
                        && !object.hasEnded()
                        && id.equals(object.metadata().attempt()))
                .toList();
    }

    private Optional<String> unrest(Site site) {
        for (RealObject object : site.objects()) {
            if (object.isStandIn() || !object.metadata().finalizers().isEmpty() || !isWanted(site, object)) {
                return Optional.of(site.name + " is left with " + object.tree());
            }
        }
        ClusterView view = world.server.view(site.name);
        long usedMillis = site.objects().stream()
                .filter(RealObject::takesRoom)
                .mapToLong(RealObject::cpuMillis)
                .sum();
        boolean agrees = view.state() == ClusterState.READY
                && view.held().getOrDefault(Resources.CPU, "0").equals("0")
                && view.used().getOrDefault(Resources.CPU, "0").equals(Quantities.format(Resources.CPU, usedMillis));
        return agrees ? Optional.empty() : Optional.of(usedMillis + "m of CPU are in use, and the server sees " + view);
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
