package dev.federation.lab.simulation;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.model.placement.Spread;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Workload;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What runs is ordered removed only on its user's request, after it has really ended, or once what replaces it has
 * really been available. The same goes for the replicas that a share gives up.
 */
final class RemovesForCause extends Promise {
    private final Set<Ending> ended = new HashSet<>();

    private record Ending(AttemptId attempt, String digest) {}

    RemovesForCause(Simulation world) {
        super(world);
    }

    @Override
    void written(Site site, RealObject object, boolean gone) {
        if (object.isDelegated() && object.hasEnded()) {
            ended.add(new Ending(object.metadata().attempt(), object.metadata().digest()));
        }
    }

    @Override
    void committed(TurnChanges changes) {
        for (WorkloadChange change : changes.workloads()) {
            Workload workload = change.after();
            for (Attempt is : workload.existing()) {
                Attempt was = earlier(change, is)
                        .filter(attempt -> attempt.goal() == Order.Goal.RUN)
                        .orElse(null);
                if (was != null && is.goal() != Order.Goal.RUN && !hasCause(change, was, is)) {
                    throw broken("attempt " + is.number() + " of " + workload.key() + " gets " + is.goal()
                            + " for no cause");
                }
                if (was != null
                        && is.goal() == Order.Goal.RUN
                        && is.spec().placement().replicas() == Spread.DIVIDED
                        && replicas(is) < replicas(was)) {
                    requireOthersToMakeUp(change, is);
                }
            }
        }
    }

    /** An earlier revision's replicas count whatever their state, and so do those that shrink in the same step. */
    private void requireOthersToMakeUp(WorkloadChange change, Attempt shrunk) {
        Workload workload = change.after();
        int revision = shrunk.order().revision();
        int serving = 0;
        for (Attempt is : workload.placed()) {
            int had = earlier(change, is).map(RemovesForCause::replicas).orElse(0);
            boolean counts = is.order().revision() != revision || hasProved(workload, is);
            serving += is.mayRun() ? (counts ? replicas(is) : Math.min(had, replicas(is))) : 0;
        }
        int wanted = Resting.replicas(
                revision == workload.revision().number()
                        ? workload.revision()
                        : workload.revisions().previous());
        // One turn may first make up what the previous revision lacked, and then update that.
        Revision previous = workload.revisions().previous();
        boolean lacked = previous != null
                && change.before().staying().stream()
                                .filter(Attempt::mayRun)
                                .mapToInt(RemovesForCause::replicas)
                                .sum()
                        < Resting.replicas(previous);
        if (serving < wanted && !lacked) {
            throw broken(workload.key() + " shrinks in " + shrunk.cluster() + ", to " + serving + " of " + wanted
                    + " replicas");
        }
    }

    private static int replicas(Attempt attempt) {
        return Resting.replicas(attempt.spec());
    }

    private boolean hasCause(WorkloadChange change, Attempt was, Attempt is) {
        Workload workload = change.after();
        if (world.users.haveJustStopped(workload)
                || (workload.revision().origin().fromScratch()
                        && world.users.haveRerun(workload)
                        && serviceDigest(was).isEmpty())) {
            return true;
        }
        if (is.goal() == Order.Goal.WITHDRAW) {
            return was.isProvisional();
        }
        return hasEnded(workload, was) || (is.eviction() != null && isReplaced(change, was));
    }

    private boolean hasEnded(Workload workload, Attempt attempt) {
        return endings(workload, attempt)
                .allMatch(ending -> ended.contains(ending) || hasVanished(workload, attempt, ending));
    }

    /** A backup that is resumed may name Pods and Jobs that a lost commit has replaced or removed. */
    private boolean hasVanished(Workload workload, Attempt attempt, Ending ending) {
        return world.users.haveResumed(workload)
                && attempt.spec().finishes()
                && world.site(attempt.cluster())
                        .objectsIn(workload.key().namespace())
                        .noneMatch(object -> object.metadata().digest().equals(ending.digest()));
    }

    private static Stream<Ending> endings(Workload workload, Attempt attempt) {
        return share(attempt).stream()
                .map(pods -> new Ending(
                        id(workload, attempt),
                        attempt.spec().find(pods.ref()).orElseThrow().digest()));
    }

    /** A Pod or Job is replaced by one that has got in, or by the outcome of one. */
    private boolean isReplaced(WorkloadChange change, Attempt old) {
        Workload workload = change.after();
        // The same turn may go on to drain the cluster of one that has made the old copy needless.
        List<Attempt> staying = workload.placed().stream()
                .filter(is -> is.mayRun() && is.number() != old.number())
                .filter(is -> is.eviction() == null
                        || earlier(change, is)
                                .filter(was -> was.eviction() == null)
                                .isPresent())
                .toList();
        if (serviceDigest(old).isEmpty()) {
            return workload.staying().stream()
                            .anyMatch(attempt -> endings(workload, attempt).anyMatch(ended::contains))
                    || staying.stream()
                            .anyMatch(attempt -> world.site(attempt.cluster()).objects().stream()
                                    .anyMatch(pod -> !pod.node().isEmpty()
                                            && id(workload, attempt)
                                                    .equals(pod.metadata().attempt())));
        }
        // The same turn may go on to update or shrink those that have made the old copy needless.
        List<Attempt> serving = staying.stream()
                .map(is -> hasProved(workload, is) ? is : earlier(change, is).orElse(is))
                .filter(attempt -> hasProved(workload, attempt))
                .toList();
        int replicas = serving.stream().mapToInt(RemovesForCause::replicas).sum();
        return !serving.isEmpty()
                && Stream.of(change.before(), workload)
                        .flatMap(state -> Stream.concat(
                                Stream.of(state.revision()),
                                Stream.ofNullable(state.revisions().previous())))
                        .anyMatch(revision ->
                                spread(revision) != Spread.DIVIDED || replicas >= Resting.replicas(revision));
    }
}
