package dev.federation.lab.faults;

import dev.federation.api.facts.PodSet;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.server.control.Changes;
import dev.federation.server.control.WorkloadChange;
import dev.federation.server.lifecycle.Attempt;
import dev.federation.server.lifecycle.Needs;
import dev.federation.server.lifecycle.Workload;
import dev.federation.server.scheduling.fit.Wanted;
import java.util.stream.Stream;

/** No placement takes its namespace over its quota. A copy that takes another's place is free. */
final class WithinQuota extends Promise {
    WithinQuota(Simulation world) {
        super(world);
    }

    @Override
    void committed(Changes changes) {
        // The order of a turn's placements is not known, so a free one may have come last.
        boolean replaces = changes.workloads().stream()
                .flatMap(change -> Stream.concat(Stream.ofNullable(change.before()), Stream.of(change.after())))
                .flatMap(workload -> workload.attempts().stream())
                .anyMatch(attempt -> attempt.departure() != null);
        for (WorkloadChange change : changes.workloads()) {
            Workload before = change.before();
            if (!replaces && ordered(change.after()) > (before == null ? 0 : counted(before, change.after()))) {
                long used = world.database.workloads().stream()
                        .mapToLong(workload -> charged(workload)
                                .mapToLong(attempt -> world.demand.millis(workload, attempt))
                                .sum())
                        .sum();
                if (used > world.database.quotaMillis()) {
                    throw broken(change.after().key() + " takes its namespace to " + used + "m of "
                            + world.database.quotaMillis());
                }
            }
        }
    }

    private static long ordered(Workload workload) {
        return charged(workload)
                .flatMap(attempt -> share(attempt).stream())
                .mapToLong(pods -> pods.replicas() * cpuMillis(pods))
                .sum();
    }

    /** Until a member confirms that a Deployment has shrunk, growing it back takes nothing more. */
    private static long counted(Workload before, Workload after) {
        long millis = 0;
        for (Attempt attempt : charged(before).toList()) {
            for (PodSet pods : share(attempt)) {
                int reported = Math.max(reported(before, attempt, pods), reportedInThisTurn(after, attempt, pods));
                millis += Math.max(pods.replicas(), reported) * cpuMillis(pods);
            }
        }
        return millis;
    }

    private static int reportedInThisTurn(Workload after, Attempt was, PodSet pods) {
        return after.attempts().stream()
                .filter(is -> is.number() == was.number()
                        && is.sighting().revision() != was.sighting().revision())
                .flatMap(is -> is.sighting().runnables().stream())
                .filter(status -> status.ref().equals(pods.ref()))
                .mapToInt(RunnableStatus::wantedPods)
                .sum();
    }

    private static int reported(Workload workload, Attempt attempt, PodSet pods) {
        Wanted wanted = Needs.pods(workload.id(), attempt).get(Needs.owner(workload.id(), attempt.number(), pods));
        return wanted == null ? 0 : wanted.count();
    }

    /** Only one candidate of a race will run. */
    private static Stream<Attempt> charged(Workload workload) {
        return workload.presences().stream()
                .filter(attempt -> attempt.takesRoom() && attempt.departure() == null)
                .limit(workload.candidates().isEmpty() ? Long.MAX_VALUE : 1);
    }
}
