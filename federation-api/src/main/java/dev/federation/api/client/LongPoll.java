package dev.federation.api.client;

import dev.federation.api.client.WaitResult.Outcome;
import dev.federation.api.json.Json;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.text.Durations;
import java.time.Duration;
import java.util.function.Supplier;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** A wait of any length, made of requests that are short enough for a load balancer. */
final class LongPoll {
    /** Below the 30 s after which some load balancers end any request. */
    private static final Duration LONGEST_POLL = Duration.ofSeconds(25);

    private static final int REQUEST_TIMEOUT = 408;
    private static final int FAILED_DEPENDENCY = 424;

    private final Transport transport;
    private final Retries retries;
    private final Supplier<WorkloadView> current;

    /** @param current reads the workload that is waited for */
    LongPoll(Transport transport, Retries retries, Supplier<WorkloadView> current) {
        this.transport = transport;
        this.retries = retries;
        this.current = current;
    }

    WaitResult await(RequestPath path, Duration timeout) {
        RetryLoop retryLoop = new RetryLoop(retries);
        Duration left = timeout;
        Duration longest = LONGEST_POLL;
        while (true) {
            Duration poll = left.compareTo(longest) < 0 ? left : longest;
            longest = LONGEST_POLL;
            long startNanos = System.nanoTime();
            try {
                Transport.Reply reply = transport.send("GET", path.with("timeout", Durations.format(poll)));
                return new WaitResult(Outcome.REACHED, reply.as(WorkloadView.class));
            } catch (FederationException refused) {
                if (refused.status() == FAILED_DEPENDENCY) {
                    return new WaitResult(Outcome.FAILED, workloadIn(refused));
                }
                if (refused.status() == REQUEST_TIMEOUT) {
                    retryLoop.reset();
                    left = left.minus(poll);
                    if (left.isZero()) {
                        return new WaitResult(Outcome.TIMED_OUT, workloadIn(refused));
                    }
                } else {
                    if (refused.isTemporary() && !poll.isZero() && RetryLoop.mayBeCutByProxy(startNanos)) {
                        // Next, poll with no timeout. If that works, the failure was a proxy's time limit and no
                        // outage.
                        longest = Duration.ZERO;
                    } else {
                        retryLoop.pauseOrThrow(refused);
                    }
                    left = left.minusMillis((System.nanoTime() - startNanos) / 1_000_000);
                    left = left.isNegative() ? Duration.ZERO : left;
                }
            }
        }
    }

    /**
     * The server's error body holds the workload as it was when the wait ended. A proxy's does not, so then the
     * workload is read again.
     */
    private WorkloadView workloadIn(FederationException problem) {
        try {
            JsonNode fields = Json.MAPPER.readTree(problem.body());
            return fields.has("phase") ? Json.MAPPER.treeToValue(fields, WorkloadView.class) : current.get();
        } catch (JacksonException notJson) {
            return current.get();
        }
    }
}
