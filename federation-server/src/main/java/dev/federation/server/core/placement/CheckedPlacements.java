package dev.federation.server.core.placement;

import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.Workload;

/** How a revision's checks bear on placing it. */
final class CheckedPlacements {
    private CheckedPlacements() {}

    /** False for a revision that will only be asked its checks, and has no room held meanwhile. */
    static boolean takesRoomWhenPlaced(Workload workload, int revision, String cluster) {
        if (revision == workload.revision().number() && !workload.permit().hasPassed()) {
            return workload.placed().isEmpty();
        }
        return !jobsFirst(workload, revision, cluster)
                || Permits.holdsRoomForJobs(workload, workload.revisions().get(revision));
    }

    /** Whether the revision has job checks to pass before it goes to the cluster. */
    static boolean jobsFirst(Workload workload, int revision, String cluster) {
        return Permits.needsJobs(workload, workload.revisions().get(revision), cluster);
    }

    static boolean hasJobChecks(Workload workload, int revision) {
        return !workload.revisions().get(revision).permit().jobs().isEmpty();
    }

    /** Whether its race has places left. With job checks there is no race, since the losers would run Jobs in vain. */
    static boolean moreCandidates(Workload workload, int revision) {
        int entered = workload.candidates().size();
        return entered > 0 && entered < workload.placement().candidates() && !hasJobChecks(workload, revision);
    }
}
