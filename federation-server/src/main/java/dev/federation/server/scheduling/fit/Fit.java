package dev.federation.server.scheduling.fit;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import dev.federation.server.scheduling.model.Reason;
import java.util.List;
import java.util.Map;

/** Whether all the pods of a bundle fit in a cluster at once. */
public sealed interface Fit {
    /** They do, on these nodes: one per pod, by runnable as {@link ObjectRef#id()}. */
    record Fits(Map<String, List<String>> nodes) implements Fit {}

    /**
     * They do not.
     *
     * @param pods the set of which a pod found no node
     * @param seated how many of that set did
     * @param reasons why that pod fits on no node; empty unless they were asked for
     */
    record Misfit(PodSet pods, int seated, List<Reason> reasons) implements Fit {}
}
