package dev.federation.server.core.workload.lifecycle;

import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.RunKey;
import dev.federation.server.core.workload.Workload;
import java.util.List;

/** What must hold after every event. A breach is a bug, and the step that caused it is neither stored nor sent. */
final class Invariants {
    private Invariants() {}

    static void check(Workload before, Workload after) {
        Outcome outcome = after.isLatest(before.revision()) ? before.outcome() : null;
        require(outcome == null || outcome.equals(after.outcome()), "An outcome is final");
        require(after.wasSent() || !after.hasBegun(), "No cluster runs a revision before its permit");
        for (Attempt attempt : after.attempts()) {
            require(attempt.isHeld() || attempt.number() <= after.lastAttempt(), "No attempt's number is used again");
            require(!after.deleting() || !attempt.takesRoom(), "A workload that is being deleted takes no room");
            for (RunKey run : attempt.mayRun() ? attempt.order().runs() : List.<RunKey>of()) {
                boolean was = before.runs().by(attempt, run).isPresent();
                require(!was || after.runs().by(attempt, run).isPresent(), "An attempt's Pod or Job stays created");
            }
        }
    }

    private static void require(boolean holds, String invariant) {
        if (!holds) {
            throw new IllegalStateException("Broken invariant: " + invariant);
        }
    }
}
