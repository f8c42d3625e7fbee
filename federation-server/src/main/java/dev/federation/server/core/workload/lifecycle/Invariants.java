package dev.federation.server.core.workload.lifecycle;

import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.RunKey;
import dev.federation.server.core.workload.Workload;
import java.util.List;
import java.util.Objects;

/** What must hold after every event. A breach is a bug, and the step that caused it is neither stored nor sent. */
final class Invariants {
    private Invariants() {}

    static void check(Workload before, Workload after) {
        boolean sameRevision = before.revision().number() == after.revision().number();
        require(
                !sameRevision || before.outcome() == null || Objects.equals(before.outcome(), after.outcome()),
                "An outcome is final");
        require(after.revision().wasSent() || !after.hasBegun(), "No cluster runs a revision before its permit");
        for (Attempt attempt : after.attempts()) {
            require(
                    attempt.isHeld() || attempt.number() <= after.lastAttempt(),
                    "An attempt's number is not used again");
            require(!after.deleting() || !attempt.takesRoom(), "A workload that is being deleted takes no room");
            for (RunKey run : attempt.mayRun() ? attempt.order().runs() : List.<RunKey>of()) {
                require(
                        before.runs().by(attempt, run).isEmpty()
                                || after.runs().by(attempt, run).isPresent(),
                        "An attempt's Pod or Job stays created");
            }
        }
    }

    private static void require(boolean holds, String invariant) {
        if (!holds) {
            throw new IllegalStateException("Broken invariant: " + invariant);
        }
    }
}
