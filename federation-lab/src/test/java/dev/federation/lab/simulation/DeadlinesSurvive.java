package dev.federation.lab.simulation;

import dev.federation.api.rest.ClusterState;
import dev.federation.server.core.fleet.MemberStatus;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Deadlines;
import dev.federation.server.core.workload.Permit;
import dev.federation.server.core.workload.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** A running server is late for no stored deadline, and counts a member's silence only while it listens. */
final class DeadlinesSurvive extends Promise {
    private static final long SLACK_MILLIS = 100;

    /** When each member was last ready, by a clock that runs only while a server listens. */
    private final Map<String, Long> readyAtMillis = new HashMap<>();

    DeadlinesSurvive(Simulation world) {
        super(world);
    }

    @Override
    void committed(TurnChanges changes) {
        for (MemberStatus standing : changes.memberStatuses()) {
            if (standing.lastSeen() != null
                    && world.server.view(standing.cluster()).state() == ClusterState.READY) {
                long agoMillis = Duration.between(standing.lastSeen(), world.clock.instant())
                        .toMillis();
                readyAtMillis.put(standing.cluster(), world.server.listenedMillis() - agoMillis);
            }
            long silentMillis = world.server.listenedMillis() - readyAtMillis.getOrDefault(standing.cluster(), 0L);
            if (standing.silentFor().toMillis() > silentMillis) {
                throw broken(standing.cluster() + " counts as silent for "
                        + standing.silentFor().toMillis() + " ms, and a server has listened for " + silentMillis);
            }
        }
    }

    /** The backup's record of a member's silence is older than what this has seen. */
    @Override
    void restoring(SimulatedDatabase backup) {
        readyAtMillis.clear();
    }

    @Override
    void timePassed() {
        if (world.server.upMillis() <= SimulatedServer.WAIT_FOR_MEMBERS_MILLIS + SLACK_MILLIS) {
            return;
        }
        Instant overdue = world.clock.instant().minusMillis(SLACK_MILLIS);
        for (Workload workload : world.database.workloads()) {
            if (workload.isOnHold()) {
                continue;
            }
            Permit.Request asked = workload.permit().request();
            boolean asks = asked != null
                    && workload.outcome() == null
                    && !workload.deleting()
                    && !workload.permit().hasPassed();
            if (asks && asked.deadline().isBefore(overdue)) {
                throw broken("the permit of " + workload.key() + " should have timed out");
            }
            for (Attempt prospect : workload.attempts(Attempt::isTentative)) {
                if (Deadlines.ofPhase(prospect).orElseThrow().isBefore(overdue)) {
                    throw broken(workload.key() + " should have given its room back");
                }
            }
        }
    }
}
