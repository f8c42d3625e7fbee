package dev.federation.lab.simulation;

import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Workload;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** No more clusters than {@code maxConcurrent} have a revision that is unproven, and none gets one that has halted. */
final class RollsOutGradually extends Promise {
    RollsOutGradually(Simulation world) {
        super(world);
    }

    @Override
    void committed(TurnChanges changes) {
        for (WorkloadChange change : changes.workloads()) {
            if (change.before() != null) {
                judge(change, change.before(), change.after());
            }
        }
    }

    private void judge(WorkloadChange change, Workload before, Workload after) {
        Predicate<Attempt> latest =
                attempt -> attempt.order().revision() == after.revision().number();
        List<Attempt> running = after.staying().stream()
                .filter(attempt -> attempt.goal() == Order.Goal.RUN)
                .toList();
        List<Attempt> given = running.stream()
                .filter(latest)
                .filter(is -> earlier(change, is)
                        .filter(Attempt::mayRun)
                        .filter(latest)
                        .isEmpty())
                .toList();
        if (given.isEmpty()) {
            return;
        }
        if (Stream.of(before, after)
                .allMatch(state -> state.halt() != null && state.revisions().previous() != null)) {
            throw broken(
                    after.key() + " has halted, and goes on to " + given.get(0).cluster());
        }
        boolean replaces = !running.stream().allMatch(latest)
                || given.stream()
                        .anyMatch(is ->
                                earlier(change, is).filter(Attempt::mayRun).isPresent());
        long unproven = running.stream()
                .filter(latest)
                .filter(attempt -> isUnproven(after, attempt))
                .count();
        if (replaces && unproven > after.revision().spec().placement().rollout().maxConcurrent()) {
            throw broken(after.key() + " is unproven in " + unproven + " clusters");
        }
    }

    /** Whether the attempt's service has yet to be really available, with any share of the replicas. */
    private boolean isUnproven(Workload workload, Attempt attempt) {
        return serviceDigest(attempt)
                .map(RealObject::ofDocument)
                .filter(document -> !world.site(attempt.cluster())
                        .hasProved(id(workload, attempt), digest -> digest.startsWith(document)))
                .isPresent();
    }
}
