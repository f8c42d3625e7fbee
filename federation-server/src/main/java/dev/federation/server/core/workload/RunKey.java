package dev.federation.server.core.workload;

import dev.federation.api.facts.ObjectRef;
import dev.federation.server.core.scheduling.request.NamedObject;

/**
 * Identifies a Pod or Job that is to run once. Revisions that have the same key share the run.
 *
 * @param generation the number of the revision that asked for this run. A rerun has a new one, and so has a Job that
 *     comes back after a revision dropped it. Zero for a run that release 0.1.0 asked for
 */
public record RunKey(ObjectRef object, String digest, int generation) {

    public NamedObject named() {
        return new NamedObject(object, digest);
    }
}
