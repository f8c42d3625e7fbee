package dev.federation.server.feature.checks.kind;

import dev.federation.server.core.workload.CheckResult;
import reactor.core.publisher.Flux;

/** A check whose definition has been read, and which is ready to run. */
public interface Check {
    /**
     * Emits any number of pending results, which say what the check waits for, and at most one final result. Without a
     * final result the check stays pending, and an error fails it. The subscription is cancelled once the result is no
     * longer wanted. After a restart, the same request is run again.
     */
    Flux<CheckResult> run(CheckInput input);
}
