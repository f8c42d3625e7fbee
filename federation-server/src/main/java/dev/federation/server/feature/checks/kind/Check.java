package dev.federation.server.feature.checks.kind;

import dev.federation.server.core.workload.CheckResult;
import reactor.core.publisher.Flux;

/** A definition, ready to be asked. */
public interface Check {
    /**
     * Gives any number of pending verdicts, which say what it waits for, and at most one that is final. Without that
     * the check stays pending, and an error fails it. The subscription is cancelled once the answer is no longer
     * wanted. After a restart the same question is asked again.
     */
    Flux<CheckResult> run(CheckInput input);
}
