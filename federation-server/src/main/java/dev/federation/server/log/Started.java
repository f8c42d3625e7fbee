package dev.federation.server.log;

import dev.federation.api.facts.PodSet;
import dev.federation.server.lifecycle.Attempt;

/** How far an attempt's pods are, as far as logs go. */
final class Started {
    private Started() {}

    /** Whether a pod runs or has run. */
    static boolean hasRun(Attempt attempt) {
        return attempt.sighting().runnables().stream()
                .anyMatch(status -> status.state().started());
    }

    /** Init containers run while their pod is still pending. */
    static boolean mayHaveLog(Attempt attempt) {
        return hasRun(attempt)
                || attempt.sighting().runnables().stream()
                        .flatMap(status -> status.pods().stream())
                        .anyMatch(pod -> pod.node() != null);
    }

    /** Whether it has a Pod or Job that ends by itself, whose log is to outlive it. */
    static boolean hasWorkThatEnds(Attempt attempt) {
        return attempt.order().revision().content().podSets().stream().anyMatch(PodSet::finishes);
    }
}
