package dev.federation.lab.simulation;

import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.model.placement.Spread;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.Phase;
import dev.federation.server.core.scheduling.cluster.Registration;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.EvictionReason;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.core.workload.status.WorkloadStatus;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Whether one workload has come to rest: it is finished, runs wherever it should, or waits for a true reason. */
final class Resting {
    private final Simulation world;
    private final Workload workload;
    private final WorkloadStatus status;
    private final List<Attempt> staying;

    /** The revision that new copies are made of. Null if none is to be made. */
    private final Revision wanted;

    Resting(Simulation world, Workload workload) {
        this.world = world;
        this.workload = workload;
        this.status = WorkloadStatus.of(workload);
        this.staying = workload.staying().stream().filter(Attempt::mayRun).toList();
        Revision previous = workload.revisions().previous();
        boolean goesOn = workload.outcome() == null && (workload.halt() == null || previous == null);
        this.wanted = goesOn ? workload.revision() : previous;
    }

    /** The replicas of the revision's service; zero if it has none. */
    static int replicas(Revision revision) {
        return replicas(revision.spec());
    }

    static int replicas(WorkloadSpec spec) {
        return spec.podSets().stream()
                .filter(pods -> !pods.finishes())
                .mapToInt(PodSet::replicas)
                .sum();
    }

    Optional<String> unrest() {
        return Optional.ofNullable(objection()).map(why -> workload.key() + " " + why + ", and is " + status);
    }

    private String objection() {
        if (workload.isOnHold() && !workload.settled()) {
            return "is held";
        }
        if (workload.staying().stream().anyMatch(attempt -> attempt.goal() != Order.Goal.NONE && isAway(attempt))) {
            return shouldHaveFailedOver() ? "has not failed over" : null;
        }
        if (workload.deleting()) {
            return workload.existing().stream().allMatch(this::isAway) ? null : "is not gone";
        }
        for (Attempt attempt : workload.existing()) {
            if (!isAway(attempt)
                    && Settlement.inConflict(world, workload, attempt).findAny().isPresent()) {
                return null;
            }
            if (!isAway(attempt) && !runs(attempt)) {
                return "does not run as ordered in " + attempt.cluster();
            }
            if (!isAway(attempt)
                    && attempt.mayRun()
                    && !attempt.order().update().dropped().isEmpty()
                    && isAvailable(attempt)) {
                return "keeps what it has dropped in " + attempt.cluster();
            }
            if (attempt.mayRun() && attempt.eviction() != null && !mayLinger(attempt)) {
                return "has an old copy in " + attempt.cluster();
            }
        }
        if (wanted == null) {
            return null;
        }
        if ("OverQuota".equals(holdup())) {
            return headroom().isOverQuota() ? null : "is within its quota";
        }
        // Its reason is then that the revision before it has no room.
        if (!workload.revision().wasSent() && namesTheQuota() && headroom().isOverQuota()) {
            return null;
        }
        if (updates()
                && !workload.isReverting()
                && isOverdue()
                && !staying.stream().allMatch(this::isWanted)) {
            return "neither goes on nor halts";
        }
        if (!isComplete()) {
            return couldGoOn() ? "could go on" : status.reason() == null ? "does not say what it lacks" : null;
        }
        boolean lacks = staying.stream().anyMatch(attempt -> !isAvailable(attempt));
        boolean honest = workload.outcome() != null
                || (lacks
                        ? status.reason() != null && status.phase() != Phase.UNKNOWN
                        : status.phase() == Phase.RUNNING
                                && (status.reason() == null || isStuckForGood() || awaitsRemoval()));
        return honest ? null : lacks ? "lacks pods" : "lacks nothing";
    }

    private String holdup() {
        return workload.queue().why() == null ? null : workload.queue().why().reason();
    }

    private boolean namesTheQuota() {
        return holdup() != null && workload.queue().why().message().startsWith("Over the quota");
    }

    /** A halt lasts while the previous revision stands in, or once a job check of a spread bundle has failed. */
    private boolean isStuckForGood() {
        boolean checkFailed = List.of("CheckFailed", "PermitTimeout").contains(status.reason())
                && wanted.permit().clusters().stream()
                        .anyMatch(jobs -> jobs.failure().isPresent());
        return (checkFailed && Promise.spread(wanted) != Spread.TOGETHER)
                || wanted.number() != workload.revision().number()
                || staying.stream().anyMatch(attempt -> !isWanted(attempt));
    }

    private boolean awaitsRemoval() {
        return "Moving".equals(status.reason())
                && workload.attempts(Attempt::isAbandoned).stream().anyMatch(this::isAway);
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
                && workload.revision().wasSent()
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
        Revision kept = workload.revision().wasSent() || workload.revisions().previous() == null
                ? wanted
                : workload.revisions().previous();
        boolean covered = !staying.isEmpty() && (Promise.spread(kept) != Spread.DIVIDED || coversEachService(kept));
        boolean hasReason = isAway(old)
                || old.eviction() == EvictionReason.DISPLACED
                || registration(world.site(old.cluster())).cordoned();
        return covered
                ? (isAway(old) && Promise.spread(kept) == Spread.DUPLICATED)
                        || !staying.stream().allMatch(this::isAvailable)
                : hasReason;
    }

    /** The replicas of a Deployment that the revision has renamed replace none of its own. */
    private boolean coversEachService(Revision revision) {
        return revision.spec().podSets().stream()
                .allMatch(
                        pods -> shares(service -> service.id().equals(pods.ref().id())) >= pods.replicas());
    }

    private int shares(Predicate<RealObject> counts) {
        return staying.stream()
                .flatMap(this::objectsOf)
                .filter(RealObject::isService)
                .filter(counts)
                .mapToInt(RealObject::replicas)
                .sum();
    }

    private boolean isWanted(Attempt attempt) {
        return attempt.order().revision() == wanted.number();
    }

    /** After a halt or a refused revision, what is there stays as it is, and only what is missing is made up.
     * A cancelled update is undone like any other update. */
    private boolean updates() {
        return workload.isReverting() || (workload.outcome() == null && workload.halt() == null);
    }

    private boolean isComplete() {
        if (staying.isEmpty() || (updates() && !staying.stream().allMatch(this::isWanted))) {
            return false;
        }
        return switch (Promise.spread(wanted)) {
            case TOGETHER -> !updates() || staying.size() == 1;
            case DIVIDED ->
                updates() ? shares(any -> true) == replicas(wanted) : shares(any -> true) >= replicas(wanted);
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
                .anyMatch(object -> object.isService() && !object.isAvailable());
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
        List<Site> sites = open().filter(site -> !isAvoided(site) && hasItsData(site) && isAdmitted(site))
                .toList();
        Predicate<Site> outdated = site -> updates()
                && staying.stream().anyMatch(attempt -> attempt.cluster().equals(site.name) && !isWanted(attempt));
        Predicate<Site> empty = site -> workload.existingIn(site.name).isEmpty();
        return switch (Promise.spread(wanted)) {
            case TOGETHER ->
                sites.stream()
                        .filter(staying.isEmpty() ? empty : outdated.and(this::runsNothingTwice))
                        .anyMatch(headroom()::hasRoom);
            case DUPLICATED -> sites.stream().filter(empty.or(outdated)).anyMatch(headroom()::hasRoom);
            case DIVIDED ->
                updates()
                        && sites.stream()
                                        .filter(site -> registration(site).weight() > 0)
                                        .filter(empty.or(site -> staying.stream()
                                                .anyMatch(attempt ->
                                                        attempt.cluster().equals(site.name))))
                                        .mapToLong(site -> headroom()
                                                .seats(site, wanted.spec().podSets()))
                                        .sum()
                                >= Math.max(1, replicas(wanted));
        };
    }

    /**
     * Whether both the member's owner and the revision's job check allow it there. A check's own Job is for one member.
     */
    private boolean isAdmitted(Site site) {
        boolean checkFailed = wanted.permit().clusters().stream()
                .filter(jobs -> jobs.cluster().equals(site.name))
                .flatMap(jobs -> jobs.checks().stream())
                .anyMatch(check -> check.outcome() == CheckOutcome.FAILED);
        return site.owner.allows(workload.key().namespace())
                && wanted.spec().objects().stream()
                        .map(object -> world.users.document(object.digest()))
                        .allMatch(site.owner::allows)
                && !checkFailed
                && (workload.answers() == null || workload.answers().cluster().equals(site.name));
    }

    /** A PVC that the bundle only names must be there. One that keeps together does not start beside data elsewhere. */
    private boolean hasItsData(Site site) {
        Predicate<Site> hasClaims = any ->
                any.claims(workload.key().namespace()).anyMatch(claim -> world.users.mountClaim(workload, claim));
        if (world.users.storage(workload) == Storage.NAMED_CLAIM && !hasClaims.test(site)) {
            return false;
        }
        if (Promise.spread(wanted) != Spread.TOGETHER) {
            // A spread revision that selects none of the workload's clusters waits, rather than leave its data there.
            List<Site> present = staying.stream()
                    .map(attempt -> world.site(attempt.cluster()))
                    .toList();
            return staying.stream().anyMatch(this::isWanted)
                    || present.stream().anyMatch(this::isSelected)
                    || present.stream().noneMatch(hasClaims);
        }
        return workload.attemptIn(site.name).isPresent()
                || world.sites.stream()
                        .filter(hasClaims.or(any -> GoesToItsData.isOrderedByAnother(world, workload, any.name)))
                        .allMatch(site::equals);
    }

    private boolean runsNothingTwice(Site site) {
        List<NamedObject> there =
                workload.attemptIn(site.name).orElseThrow().spec().objects();
        return staying.stream()
                .flatMap(attempt -> attempt.spec().objects().stream())
                .filter(object ->
                        object.ref().kind().equals("Job") || object.ref().kind().equals("Pod"))
                .filter(wanted.spec().objects()::contains)
                .allMatch(there::contains);
    }

    /** The clusters that are selected, and take work. */
    private Stream<Site> open() {
        return world.sites.stream()
                .filter(site -> !site.isSilent() && !registration(site).cordoned() && isSelected(site));
    }

    private boolean isSelected(Site site) {
        return world.database.selects(workload.key().namespace(), site.name)
                && wanted.spec()
                        .placement()
                        .clusterSelector()
                        .matches(registration(site).labels());
    }

    private Registration registration(Site site) {
        return world.database.registration(site.name).orElseThrow();
    }

    private boolean isAvoided(Site site) {
        return workload.queue().avoided().stream()
                .anyMatch(avoided ->
                        avoided.cluster().equals(site.name) && avoided.until().isAfter(world.clock.instant()));
    }

    private boolean isAvailable(Attempt attempt) {
        return objectsOf(attempt)
                .allMatch(object -> object.isService()
                        ? object.isAvailable()
                        : !object.isPod() || !object.node().isEmpty());
    }

    /** All its objects are there, and each pod that has yet to end is a service's, or has no room. */
    private boolean runs(Attempt attempt) {
        Site site = world.site(attempt.cluster());
        List<RealObject> pods = objectsOf(attempt)
                .filter(object -> object.isPod() && !object.hasEnded())
                .toList();
        return attempt.goal() == Order.Goal.RUN
                && (!attempt.isProvisional() || attempt.eviction() != null)
                && (!attempt.spec().finishes()
                        || workload.outcome() == null
                        || staying.stream().flatMap(this::objectsOf).anyMatch(pod -> pod.isPod() && !pod.hasEnded()))
                && attempt.spec().objects().stream()
                        .filter(object -> !attempt.order().skips(object.ref()) && !mayBeGone(attempt, object))
                        .allMatch(object -> site.objectsIn(workload.key().namespace())
                                .anyMatch(real -> real.metadata().digest().equals(object.digest())))
                && pods.stream()
                        .allMatch(pod -> pod.node().isEmpty()
                                ? site.seats(pod.cpuMillis(), any -> true) + site.cpuMillisToCome() == 0
                                : pod.isOfService() && pod.phase().equals("Running"));
    }

    /**
     * A Pod or Job that a lost commit removed is not made again when the backup is resumed. Nor are its companions, if
     * the bundle has no service. Neither is a Job that a cancelled update had replaced.
     */
    private boolean mayBeGone(Attempt attempt, NamedObject object) {
        boolean needless = attempt.spec().finishes()
                && RunnableKind.of(object.ref()).isEmpty()
                && objectsOf(attempt).noneMatch(pod -> pod.isPod() && !pod.hasEnded());
        boolean cutShort = attempt.observed()
                .of(object.digest())
                .filter(run -> "Vanished".equals(run.reason()))
                .isPresent();
        return cutShort
                || world.users.haveResumed(workload)
                        && (needless || workload.runs().createdBy(attempt).contains(object.digest()));
    }

    private Headroom headroom() {
        return new Headroom(world, workload, wanted);
    }

    private Stream<RealObject> objectsOf(Attempt attempt) {
        return objectsOf(world, workload, attempt);
    }

    /** Without those that it has dropped, and their pods. */
    static Stream<RealObject> objectsOf(Simulation world, Workload workload, Attempt attempt) {
        return world.site(attempt.cluster()).objects().stream()
                .filter(object -> attempt.order().update().dropped().stream()
                        .noneMatch(dropped -> dropped.ref().id().equals(object.runnable())))
                .filter(object ->
                        Promise.id(workload, attempt).equals(object.metadata().attempt()));
    }
}
