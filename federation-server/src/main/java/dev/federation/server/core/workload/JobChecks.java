package dev.federation.server.core.workload;

import dev.federation.api.model.placement.Spread;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.CheckType;
import dev.federation.api.text.Durations;
import dev.federation.server.core.workload.ClusterPermits.Awaited;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Takes a revision through its {@code job} checks in each cluster that is chosen for it. They come after all its other
 * checks, and run one at a time.
 */
final class JobChecks {
    private JobChecks() {}

    /** The cluster would get the revision now, but for its Jobs. Those that have passed there do not run again. */
    static Transition start(Workload workload, Event.Placed placed, Instant now) {
        Revision revision = workload.revision(placed.revision());
        Permit permit = ClusterPermits.permitOf(workload, revision);
        ClusterPermit started = permit.in(placed.cluster())
                .orElseGet(() -> new ClusterPermit(
                        placed.cluster(),
                        workload.permit().unusedNumber(),
                        permit.jobs().stream().map(CheckState::unanswered).toList(),
                        workload.staying().size() < workload.attempts().size(),
                        null))
                .until(now.plus(revision.content().placement().permit().timeout()));
        Workload holding = holdsRoom(workload, revision) ? Permitting.holding(workload, placed, now) : workload;
        String message = "Asking " + Permitting.listed(started.checks());
        return Transition.to(with(holding, revision, permit.with(started)))
                .noting(new HistoryEntry(now, "Waiting", message, placed.cluster(), null));
    }

    /** An update has the room of what it replaces. A hold would keep a duplicate from its other clusters. */
    static boolean holdsRoom(Workload workload, Revision revision) {
        return workload.staying().isEmpty() && revision.content().placement().replicas() != Spread.DUPLICATED;
    }

    static Optional<Transition> onVerdict(Workload workload, Event.Judged judged, Instant now) {
        return ClusterPermits.awaited(workload).stream()
                .filter(one ->
                        one.question(workload).id().equals(judged.question().id())
                                && one.deadline().isAfter(now))
                .findFirst()
                .map(one -> take(
                        workload,
                        one.revision(),
                        one.permit().with(one.check().answered(judged.verdict(), now)),
                        Outcome.CHECK_FAILED,
                        now))
                .map(taken -> judged.verdict().outcome() != CheckOutcome.PASSED
                        ? taken
                        : taken.noting(new HistoryEntry(
                                now,
                                "CheckPassed",
                                "Check " + judged.question().check() + " passed, by "
                                        + judged.verdict().by(),
                                judged.question().cluster(),
                                null)));
    }

    static Optional<Transition> atDeadline(Workload workload, Instant now) {
        return ClusterPermits.awaited(workload).stream()
                .filter(one -> !one.deadline().isAfter(now))
                .findFirst()
                .map(one -> {
                    String timeout = Durations.format(
                            one.revision().content().placement().permit().timeout());
                    CheckState check = one.check().timedOut("within " + timeout, now);
                    return take(workload, one.revision(), one.permit().with(check), Outcome.PERMIT_TIMEOUT, now);
                });
    }

    /**
     * A Job that is waited for is that of its check's present definition. If that is gone, the check fails, unless it
     * applied only because it was required.
     */
    static Transition under(Workload workload, List<CheckRule> rules, Instant now) {
        for (Awaited one : ClusterPermits.awaited(workload)) {
            List<String> named = one.revision().content().placement().permit().checks();
            List<CheckState> checks = one.permit().checks().stream()
                    .flatMap(check -> under(check, rules, named.contains(check.name()), now))
                    .toList();
            if (!checks.equals(one.permit().checks())) {
                return take(workload, one.revision(), one.permit().with(checks), Outcome.CHECK_FAILED, now)
                        .then(next -> under(next, rules, now));
            }
        }
        return Transition.to(workload);
    }

    /** A cluster that joins under this name later is another one. */
    static Workload forgetting(Workload workload, String cluster) {
        Workload next = workload;
        for (Revision revision : ClusterPermits.revisions(workload).toList()) {
            next = with(next, revision, ClusterPermits.permitOf(next, revision).without(cluster));
        }
        return next;
    }

    /**
     * Stops waiting for Jobs in clusters that their revision can no longer go to. If one of those is chosen again, the
     * wait goes on with the same Jobs. Whatever is still waited for becomes the workload's reason.
     */
    static Workload reconsidered(Workload workload) {
        Workload next = workload;
        for (Revision revision : ClusterPermits.revisions(workload).toList()) {
            Permit permit = ClusterPermits.permitOf(workload, revision);
            List<ClusterPermit> awaited = ClusterPermits.awaited(workload, revision).stream()
                    .map(Awaited::permit)
                    .toList();
            next = with(
                    next,
                    revision,
                    permit.withClusters(permit.clusters().stream()
                            .map(one -> awaited.contains(one) ? one : one.until(null))
                            .toList()));
        }
        Optional<PendingReason> why = ClusterPermits.holdup(next);
        return why.isPresent() ? next.with(next.waiting().because(why.get())) : next;
    }

    private static Stream<CheckState> under(CheckState check, List<CheckRule> rules, boolean named, Instant now) {
        if (check.hasPassed()) {
            return Stream.of(check);
        }
        Optional<CheckRule> present = rules.stream()
                .filter(rule -> rule.name().equals(check.name()) && rule.type() == CheckType.JOB)
                .filter(rule -> named || rule.required())
                .findFirst();
        if (present.isPresent()) {
            return Stream.of(check.under(present.get()));
        }
        return named ? Stream.of(check.failed("No job check of this name is defined any more", now)) : Stream.of();
    }

    private static Transition take(
            Workload workload, Revision revision, ClusterPermit answered, String reasonIfFailed, Instant now) {
        Workload next = with(
                workload, revision, ClusterPermits.permitOf(workload, revision).with(answered));
        return answered.failure()
                .map(check -> fail(next, revision, answered.cluster(), check, reasonIfFailed, now))
                .orElse(Transition.to(next));
    }

    /** What runs is left alone. The failure of an earlier revision's Job only closes that cluster to it. */
    private static Transition fail(
            Workload workload, Revision revision, String cluster, CheckState check, String reason, Instant now) {
        String told = Permitting.told(check);
        String message = cluster + ": " + told;
        if (!ClusterPermits.isLatest(workload, revision)) {
            return Transition.to(workload).noting(new HistoryEntry(now, reason, told, cluster, null));
        }
        boolean first = !workload.permit().granted();
        if (first || revision.content().finishes()) {
            boolean onlyCluster = first && workload.placement().replicas() == Spread.TOGETHER;
            return Transition.to(Permitting.stopped(workload, reason, onlyCluster ? told : message, now));
        }
        return Transition.to(
                        workload.with(new Rollout(workload.rollout().previous(), new PendingReason(reason, message))))
                .noting(new HistoryEntry(now, "Halted", reason + ": " + message, cluster, null));
    }

    /** Room that was held for Jobs is given up once none is waited for. The placer takes it again in the same turn. */
    private static Workload with(Workload workload, Revision revision, Permit permit) {
        Permit before = ClusterPermits.permitOf(workload, revision);
        if (permit.equals(before)) {
            return workload;
        }
        Workload next = workload.with(
                ClusterPermits.isLatest(workload, revision)
                        ? permit
                        : workload.permit().after(permit));
        boolean waitIsOver = waits(before) && !waits(permit) && permit.hasPassed();
        return waitIsOver && Permitting.hold(next).isPresent() ? next.releasingAll() : next;
    }

    private static boolean waits(Permit permit) {
        return permit.clusters().stream().anyMatch(one -> one.deadline() != null);
    }
}
