package dev.federation.agent.reconcile;

import dev.federation.agent.cache.StatusCause;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.reconcile.shared.RefusedException;
import dev.federation.agent.reconcile.shared.RetryLaterException;
import dev.federation.api.facts.AttemptId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs why an attempt's passes fail. A cause that repeats is logged once. */
final class PassFailureLog {
    private static final Logger LOG = LoggerFactory.getLogger(PassFailureLog.class);

    private final AttemptId id;
    private @Nullable StatusCause last;

    PassFailureLog(AttemptId id) {
        this.id = id;
    }

    StatusCause log(RuntimeException e) {
        String reason =
                e instanceof RefusedException refused ? refused.refusal().reason() : "Retrying";
        StatusCause cause = new StatusCause(reason, String.valueOf(e.getMessage()));
        if (cause.equals(last)) {
            return cause;
        }
        last = cause;
        if (e instanceof RetryLaterException) {
            LOG.atDebug().addKeyValue("workloadId", id.workload()).log("Attempt {} waits: {}", id, cause.message());
        } else if (e instanceof RefusedException || e instanceof KubeApiException) {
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
