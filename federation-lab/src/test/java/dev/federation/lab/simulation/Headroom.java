package dev.federation.lab.simulation;

import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.Resources;
import dev.federation.api.model.placement.Spread;
import dev.federation.server.core.cache.LedgerEntries;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Whether the members and the quota have room for a revision of one workload. */
final class Headroom {
    private final Simulation world;
    private final Workload workload;
    private final String namespace;
    private final Revision wanted;

    Headroom(Simulation world, Workload workload, Revision wanted) {
        this.world = world;
        this.workload = workload;
        this.namespace = workload.key().namespace();
        this.wanted = wanted;
    }

    boolean hasRoom(Site site) {
        List<PodSet> pods = needed(site);
        return pods.isEmpty()
                || seats(site, pods) >= pods.stream().mapToInt(PodSet::replicas).sum();
    }

    /** The runnables that the cluster would get, and does not have. */
    private List<PodSet> needed(Site site) {
        WorkloadSpec content = wanted.spec();
        Map<String, String> labels =
                world.database.registration(site.name).orElseThrow().labels();
        ClusterOverrides cut = new ClusterOverrides(content.variants().selectedBy(labels), Map.of(), Set.of());
        List<NamedObject> there = workload.attemptIn(site.name)
                .filter(attempt -> attempt.eviction() == null)
                .map(attempt -> attempt.spec().objects())
                .orElse(List.of());
        return content.variants().podSets(content.podSets(), cut).stream()
                .filter(pods -> workload.skippedRuns(wanted).stream()
                                .noneMatch(run -> run.object().equals(pods.ref()))
                        && !there.contains(content.find(pods.ref()).orElseThrow()))
                .toList();
    }

    long seats(Site site, List<PodSet> pods) {
        Set<String> replaced = pods.stream().map(set -> set.ref().id()).collect(Collectors.toSet());
        long size = Promise.cpuMillis(pods.get(0));
        return site.seats(
                        size,
                        pod -> pod.metadata().attempt() == null
                                || !pod.namespace().equals(namespace)
                                || !replaced.contains(pod.runnable()))
                + site.cpuMillisToCome() / size
                - (Settlement.awaitedMillis(world, site) + size - 1) / size
                - workload.attemptIn(site.name).map(this::surplusThatStays).orElse(0L);
    }

    /** A revision that only adds replicas to a rollout that is stuck frees the room of none of its old pods. */
    private long surplusThatStays(Attempt attempt) {
        long live = Resting.objectsOf(world, workload, attempt)
                .filter(pod -> pod.takesRoom() && pod.isOfService())
                .count();
        return attempt.spec().templates().equals(wanted.spec().templates())
                ? Math.max(0, live - Resting.replicas(attempt.spec()))
                : 0;
    }

    /** Whether the revision would exceed the quota, counting the most that it could ask for. */
    boolean isOverQuota() {
        long used = usedMillis();
        LongStream needs = world.sites.stream()
                .mapToLong(site -> needed(site).stream()
                        .mapToLong(pods -> pods.replicas() * largestMillis(pods))
                        .sum());
        long most = Promise.spread(wanted) == Spread.DUPLICATED
                ? needs.sum()
                : needs.max().orElseThrow();
        return used + most > world.database.quotaMillis(namespace);
    }

    /** A Deployment can make its new replicas from the template that it has now. */
    private long largestMillis(PodSet pods) {
        return workload.attempts(Attempt::mayRun).stream()
                .flatMap(attempt -> attempt.spec().podSets().stream())
                .filter(earlier -> earlier.id().equals(pods.id()))
                .mapToLong(Promise::cpuMillis)
                .reduce(Promise.cpuMillis(pods), Math::max);
    }

    /** Each runnable counts with the most of what it is ordered, what it really asks for, and its bound pods. */
    private long usedMillis() {
        Map<PodFact.Owner, Long> millis = new HashMap<>();
        List<RealObject> objects = world.sites.stream()
                .flatMap(site -> site.objectsIn(namespace))
                .filter(object -> object.metadata().attempt() != null)
                .toList();
        objects.stream()
                .filter(RealObject::takesRoom)
                .forEach(pod -> millis.merge(owner(pod), pod.cpuMillis(), Long::sum));
        objects.stream()
                .filter(RealObject::isService)
                .forEach(service -> millis.merge(owner(service), service.replicas() * service.cpuMillis(), Math::max));
        world.database
                .workloadsIn(namespace)
                .forEach(other -> other.existing()
                        .forEach(attempt -> LedgerEntries.pods(other.id(), attempt)
                                .forEach((owner, pods) -> millis.merge(
                                        owner,
                                        pods.count()
                                                * pods.template()
                                                        .resources()
                                                        .demand()
                                                        .get(Resources.CPU),
                                        Math::max))));
        world.database
                .workloadsIn(namespace)
                .forEach(other ->
                        other.attempts(Attempt::mayRun).forEach(attempt -> earlierMillis(other, attempt, millis)));
        return millis.values().stream().mapToLong(Long::longValue).sum();
    }

    /** Until an update is available, what it replaces can still make pods, and stays charged. */
    private static void earlierMillis(Workload workload, Attempt attempt, Map<PodFact.Owner, Long> millis) {
        attempt.order().fitting().earlierCosts().forEach((podSet, cost) -> {
            long pods = attempt.spec().podSets().stream()
                    .filter(set -> set.id().equals(podSet))
                    .mapToLong(PodSet::replicas)
                    .reduce(cost.pods(), Math::max);
            millis.merge(
                    new PodFact.Owner(Promise.id(workload, attempt), podSet),
                    pods * cost.each().get(Resources.CPU),
                    Math::max);
        });
    }

    private static PodFact.Owner owner(RealObject object) {
        return new PodFact.Owner(object.metadata().attempt(), object.runnable());
    }
}
