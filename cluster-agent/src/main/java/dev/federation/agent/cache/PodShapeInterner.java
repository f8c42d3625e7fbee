package dev.federation.agent.cache;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodShape;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;

/** Saves memory by letting equal pods share one {@link PodShape}, for as long as any of them exists. */
final class PodShapeInterner {
    private final Map<PodShape, WeakReference<PodShape>> known = new WeakHashMap<>();

    synchronized Fact intern(Fact fact) {
        if (!(fact instanceof PodFact pod)) {
            return fact;
        }
        PodShape shared = known.computeIfAbsent(pod.shape(), WeakReference::new).get();
        return pod.sharing(pod.node(), requireNonNullElse(shared, pod.shape()));
    }
}
