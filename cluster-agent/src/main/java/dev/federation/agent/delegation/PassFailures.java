package dev.federation.agent.delegation;

import dev.federation.agent.inventory.Cause;
import dev.federation.agent.member.MemberException;
import dev.federation.api.facts.AttemptId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs why an attempt's passes end early, once for each cause in a row. */
final class PassFailures {
    private static final Logger LOG = LoggerFactory.getLogger(PassFailures.class);

    private final AttemptId id;
    private @Nullable Cause last;

    PassFailures(AttemptId id) {
        this.id = id;
    }

    Cause log(RuntimeException e) {
        String reason = e instanceof Refused refused ? refused.refusal().reason() : "Retrying";
        Cause cause = new Cause(reason, String.valueOf(e.getMessage()));
        if (cause.equals(last)) {
            return cause;
        }
        last = cause;
        if (e instanceof NotYet) {
            LOG.atDebug().addKeyValue("workloadId", id.workload()).log("Attempt {} waits: {}", id, cause.message());
        } else if (e instanceof Refused || e instanceof MemberException) {
            LOG.atInfo()
                    .addKeyValue("workloadId", id.workload())
                    .log("Attempt {} cannot go on, and will try again: {}", id, cause.message());
        } else {
            LOG.atError()
                    .addKeyValue("workloadId", id.workload())
                    .setCause(e)
                    .log("Attempt {} failed unexpectedly, and will try again", id);
        }
        return cause;
    }
}
