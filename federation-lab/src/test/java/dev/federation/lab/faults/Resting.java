package dev.federation.lab.faults;

import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.Resources;
import dev.federation.api.placement.Spread;
import dev.federation.api.rest.Phase;
import dev.federation.server.lifecycle.Attempt;
import dev.federation.server.lifecycle.Content;
import dev.federation.server.lifecycle.Departure;
import dev.federation.server.lifecycle.Needs;
import dev.federation.server.lifecycle.Order;
import dev.federation.server.lifecycle.Revision;
import dev.federation.server.lifecycle.Status;
import dev.federation.server.lifecycle.Workload;
import dev.federation.server.scheduling.fleet.Cut;
import dev.federation.server.scheduling.fleet.NamedObject;
import dev.federation.server.scheduling.fleet.Registration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Whether one workload has come to rest: it is finished, runs wherever it should, or waits for a true reason. */
final class Resting {
    private final Simulation world;
    private final Workload workload;
    private final Status status;
    private final List<Attempt> staying;

    /** What new copies are made of. Null if none is to be made. */
    private final Revision wanted;

    Resting(Simulation world, Workload workload) {
        this.world = world;
        this.workload = workload;
        this.status = Status.of(workload);
        this.staying = workload.staying().stream().filter(Attempt::stands).toList();
        Revision previous = workload.rollout().previous();
        boolean goesOn = workload.outcome() == null && (workload.rollout().halt() == null || previous == null);
        this.wanted = goesOn ? workload.revision() : previous;
    }

    /** Of its Deployment; zero if it has none. */
    static int replicas(Revision revision) {
        return revision.content().podSets().stream()
                .filter(pods -> !pods.finishes())
                .mapToInt(PodSet::replicas)
                .sum();
    }

    Optional<String> unrest() {
        return Optional.ofNullable(objection()).map(why -> workload.key() + " " + why + ", and is " + status);
    }

    private String objection() {
        if (workload.staying().stream().anyMatch(attempt -> attempt.goal() != Order.Goal.NONE && isAway(attempt))) {
            return shouldHaveFailedOver() ? "has not failed over" : null;
        }
        if (workload.deleting()) {
            return workload.presences().stream().allMatch(this::isAway) ? null : "is not gone";
        }
        for (Attempt attempt : workload.presences()) {
            if (!isAway(attempt) && !runs(attempt)) {
                return "does not run as ordered in " + attempt.cluster();
            }
            if (attempt.stands() && attempt.departure() != null && !mayLinger(attempt)) {
                return "has an old copy in " + attempt.cluster();
            }
        }
        if (wanted == null) {
            return null;
        }
        if ("OverQuota".equals(holdup())) {
            return isOverQuota() ? null : "is within its quota";
        }
        // Its reason is then that the revision before it has no room.
        if (!workload.permit().granted() && namesTheQuota() && isOverQuota()) {
            return null;
        }
        if (updates() && isOverdue() && !staying.stream().allMatch(this::isWanted)) {
            return "neither goes on nor halts";
        }
        if (!isComplete()) {
            return couldGoOn() ? "could go on" : status.reason() == null ? "does not say what it lacks" : null;
        }
        boolean lacks = staying.stream().anyMatch(attempt -> !isAvailable(attempt));
        boolean honest = workload.outcome() != null
                || (lacks
                        ? status.reason() != null && status.phase() != Phase.UNKNOWN
                        : status.phase() == Phase.RUNNING && (status.reason() == null || isStuckForGood()));
        return honest ? null : lacks ? "lacks pods" : "lacks nothing";
    }

    private String holdup() {
        return workload.waiting().why() == null
                ? null
                : workload.waiting().why().reason();
    }

    private boolean namesTheQuota() {
        return holdup() != null && workload.waiting().why().message().startsWith("Over the quota");
    }

    /** A rollout stays halted while the previous revision stands in for it. */
    private boolean isStuckForGood() {
        return wanted.number() != workload.revision().number()
                || staying.stream().anyMatch(attempt -> !isWanted(attempt));
    }

    private boolean isAway(Attempt attempt) {
        return world.site(attempt.cluster()).isSilent();
    }

    private boolean shouldHaveFailedOver() {
        List<Site> silent = world.sites.stream().filter(Site::isSilent).toList();
        boolean allWereSeen = world.sites.stream()
                .allMatch(site -> world.server.view(site.name).lastSeen() != null);
        return workload.outcome() == null
                && !workload.deleting()
                && workload.permit().granted()
                && world.users.mayFailOver(workload)
                && allWereSeen
                && 2 * silent.size() <= world.sites.size()
                && staying.stream().anyMatch(attempt -> attempt.goal() == Order.Goal.RUN && isAway(attempt));
    }

    /** An old copy stays while it has a reason to leave, and nothing available to make way for. */
    private boolean mayLinger(Attempt old) {
        if (wanted == null || (isAway(old) && Promise.spread(wanted) == Spread.DUPLICATED)) {
            return true;
        }
        Revision kept = workload.permit().granted() || workload.rollout().previous() == null
                ? wanted
                : workload.rollout().previous();
        boolean covered = !staying.isEmpty() && (Promise.spread(kept) != Spread.DIVIDED || shares() >= replicas(kept));
        boolean hasReason = isAway(old)
                || old.departure() == Departure.DISPLACED
                || registration(world.site(old.cluster())).cordoned();
        return covered
                ? (isAway(old) && Promise.spread(kept) == Spread.DUPLICATED)
                        || !staying.stream().allMatch(this::isAvailable)
                : hasReason;
    }

    private int shares() {
        return staying.stream()
                .flatMap(this::objectsOf)
                .filter(RealObject::isDeployment)
                .mapToInt(RealObject::replicas)
                .sum();
    }

    private boolean isWanted(Attempt attempt) {
        return attempt.order().revision().number() == wanted.number();
    }

    /** After a halt or a refused revision, what is there stays as it is, and only what is missing is made up. */
    private boolean updates() {
        return workload.outcome() == null && workload.rollout().halt() == null;
    }

    private boolean isComplete() {
        if (staying.isEmpty() || (updates() && !staying.stream().allMatch(this::isWanted))) {
            return false;
        }
        return switch (Promise.spread(wanted)) {
            case TOGETHER -> !updates() || staying.size() == 1;
            case DIVIDED -> updates() ? shares() == replicas(wanted) : shares() >= replicas(wanted);
            case DUPLICATED ->
                open().allMatch(site -> workload.attemptIn(site.name).isPresent());
        };
    }

    private boolean isHeldUp() {
        return staying.stream().anyMatch(attempt -> isWanted(attempt) && !isAvailable(attempt));
    }

    /** Only services have a deadline. A Job whose next pod has no room is waited for, and says so. */
    private boolean isOverdue() {
        return staying.stream()
                .filter(this::isWanted)
                .flatMap(this::objectsOf)
                .anyMatch(object -> object.isDeployment() && !object.isAvailable());
    }

    /** No further cluster is owed a revision whose Job has failed, even if that came out after the next was sent. */
    private boolean hasFailedSomewhere() {
        return staying.stream()
                .filter(this::isWanted)
                .flatMap(this::objectsOf)
                .anyMatch(object -> object.isDelegated() && object.hasEnded() && !object.hasSucceeded());
    }

    /** Whether a cluster has room for the next step, and no copy that is in trouble holds that up. */
    private boolean couldGoOn() {
        if (isHeldUp() || hasFailedSomewhere()) {
            return false;
        }
        List<Site> sites = open().filter(site -> !isAvoided(site)).toList();
        Predicate<Site> outdated = site -> updates()
                && staying.stream().anyMatch(attempt -> attempt.cluster().equals(site.name) && !isWanted(attempt));
        Predicate<Site> empty = site -> workload.presenceIn(site.name).isEmpty();
        return switch (Promise.spread(wanted)) {
            case TOGETHER ->
                sites.stream()
                        .filter(staying.isEmpty() ? empty : outdated.and(this::runsNothingTwice))
                        .anyMatch(this::hasRoom);
            case DUPLICATED -> sites.stream().filter(empty.or(outdated)).anyMatch(this::hasRoom);
            case DIVIDED ->
                updates()
                        && sites.stream()
                                        .filter(site -> registration(site).weight() > 0)
                                        .filter(empty.or(site -> staying.stream()
                                                .anyMatch(attempt ->
                                                        attempt.cluster().equals(site.name))))
                                        .mapToLong(site ->
                                                seats(site, wanted.content().podSets()))
                                        .sum()
                                >= Math.max(1, replicas(wanted));
        };
    }

    private boolean runsNothingTwice(Site site) {
        List<NamedObject> there =
                workload.attemptIn(site.name).orElseThrow().content().objects();
        return staying.stream()
                .flatMap(attempt -> attempt.content().objects().stream())
                .filter(object ->
                        object.ref().kind().equals("Job") || object.ref().kind().equals("Pod"))
                .filter(wanted.content().objects()::contains)
                .allMatch(there::contains);
    }

    /** The clusters that are selected, and take work. */
    private Stream<Site> open() {
        return world.sites.stream()
                .filter(site -> !site.isSilent()
                        && !registration(site).cordoned()
                        && wanted.content()
                                .placement()
                                .clusterSelector()
                                .matches(registration(site).labels()));
    }

    private Registration registration(Site site) {
        return world.database.registration(site.name).orElseThrow();
    }

    private boolean isAvoided(Site site) {
        return workload.waiting().avoided().stream()
                .anyMatch(avoided ->
                        avoided.cluster().equals(site.name) && avoided.until().isAfter(world.clock.instant()));
    }

    private boolean hasRoom(Site site) {
        List<PodSet> pods = needed(site);
        return pods.isEmpty()
                || seats(site, pods) >= pods.stream().mapToInt(PodSet::replicas).sum();
    }

    /** The runnables that the cluster would get, and does not have. */
    private List<PodSet> needed(Site site) {
        Content content = wanted.content();
        Cut cut = new Cut(content.variants().selectedBy(registration(site).labels()), Map.of());
        List<NamedObject> there = workload.attemptIn(site.name)
                .map(attempt -> attempt.content().objects())
                .orElse(List.of());
        return content.variants().podSets(content.podSets(), cut).stream()
                .filter(pods -> !wanted.inherited().hasRun(pods.ref())
                        && !there.contains(content.find(pods.ref()).orElseThrow()))
                .toList();
    }

    private long seats(Site site, List<PodSet> pods) {
        Set<String> replaced = pods.stream().map(set -> set.ref().id()).collect(Collectors.toSet());
        long size = Promise.cpuMillis(pods.get(0));
        return site.seats(size, pod -> pod.metadata().attempt() == null || !replaced.contains(pod.runnable()))
                + site.cpuMillisToCome() / size
                - (Settlement.awaitedMillis(site) + size - 1) / size
                - workload.attemptIn(site.name).map(this::surplusThatStays).orElse(0L);
    }

    /** A revision that only adds replicas to a rollout that is stuck frees the room of none of its old pods. */
    private long surplusThatStays(Attempt attempt) {
        long live = objectsOf(attempt)
                .filter(pod -> pod.takesRoom() && pod.runnable().startsWith("Deployment"))
                .count();
        return attempt.content().templates().equals(wanted.content().templates())
                ? Math.max(0, live - replicas(attempt.order().revision()))
                : 0;
    }

    /** Judged by the most that it could ask for. */
    private boolean isOverQuota() {
        long used = world.database.workloads().stream()
                .flatMap(other -> other.presences().stream()
                        .flatMap(attempt -> Needs.pods(other.id(), attempt).values().stream()))
                .mapToLong(pods ->
                        pods.count() * pods.template().resources().demand().get(Resources.CPU))
                .sum();
        LongStream needs = world.sites.stream()
                .mapToLong(site -> needed(site).stream()
                        .mapToLong(pods -> pods.replicas() * Promise.cpuMillis(pods))
                        .sum());
        long most = Promise.spread(wanted) == Spread.DUPLICATED
                ? needs.sum()
                : needs.max().orElseThrow();
        return used + most > world.database.quotaMillis();
    }

    private boolean isAvailable(Attempt attempt) {
        return objectsOf(attempt)
                .allMatch(object -> object.isDeployment()
                        ? object.isAvailable()
                        : !object.isPod() || !object.node().isEmpty());
    }

    /** All its objects are there, and each pod that has yet to end is a service's, or has no room. */
    private boolean runs(Attempt attempt) {
        Site site = world.site(attempt.cluster());
        Revision revision = attempt.order().revision();
        List<RealObject> pods = objectsOf(attempt)
                .filter(object -> object.isPod() && !object.hasEnded())
                .toList();
        return attempt.goal() == Order.Goal.RUN
                && (attempt.probation() == null || attempt.departure() != null)
                && (!attempt.content().finishes()
                        || workload.outcome() == null
                        || staying.stream().flatMap(this::objectsOf).anyMatch(pod -> pod.isPod() && !pod.hasEnded()))
                && revision.content().objects().stream()
                        .filter(object -> !revision.inherited().hasRun(object.ref()))
                        .allMatch(object -> site.objects().stream()
                                .anyMatch(real -> real.metadata().digest().equals(object.digest())))
                && pods.stream()
                        .allMatch(pod -> pod.node().isEmpty()
                                ? site.seats(pod.cpuMillis(), any -> true) + site.cpuMillisToCome() == 0
                                : pod.runnable().startsWith("Deployment")
                                        && pod.phase().equals("Running"));
    }

    private Stream<RealObject> objectsOf(Attempt attempt) {
        return world.site(attempt.cluster()).objects().stream()
                .filter(object ->
                        Promise.id(workload, attempt).equals(object.metadata().attempt()));
    }
}
