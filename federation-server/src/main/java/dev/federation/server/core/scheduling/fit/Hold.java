package dev.federation.server.core.scheduling.fit;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.ClaimFact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Resources;
import dev.federation.server.core.scheduling.admission.Admission;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.ClusterObjects;
import dev.federation.server.core.scheduling.model.IncomingPod;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The room kept for the pods of one runnable that are wanted and not bound yet. */
final class Hold {
    private final PodFact.Owner owner;
    private Wanted wanted;
    /** The nodes that its pods were last assumed on, which are tried first when they are assumed again. */
    private List<String> planned;

    private @Nullable AssumedPods assumed;

    /** When the hold began, in the time of its cluster's {@link QueueingHints}. */
    final long since;

    Hold(PodFact.Owner owner, Wanted wanted, List<String> planned, long since) {
        this.owner = owner;
        this.since = since;
        this.wanted = wanted;
        this.planned = new ArrayList<>(planned);
    }

    PodTemplate template() {
        return wanted.template();
    }

    Wanted wanted() {
        return wanted;
    }

    void want(Wanted pods) {
        wanted = pods;
    }

    int missing(ClusterModel cluster) {
        return wanted.missingFrom(cluster.livePods(owner));
    }

    /** The first missing pod. The missing pods are taken to be those with the highest replica numbers. */
    IncomingPod pod(ClusterModel cluster) {
        int first = wanted.count() - missing(cluster);
        return Admission.admit(withoutAwaitedVolumes(cluster.objects(), first), cluster.objects())
                .numbered(first);
    }

    /**
     * A bound PVC can reach the snapshot before its volume does. Such a PVC is ignored, so that its pods keep their
     * room in the meantime.
     */
    private PodTemplate withoutAwaitedVolumes(ClusterObjects objects, int first) {
        if (template().claims().isEmpty()) {
            return template();
        }
        return template()
                .mounting(template().claims().stream()
                        .filter(use -> IntStream.range(first, use.perPod() ? wanted.count() : first + 1)
                                .noneMatch(replica -> awaitsVolume(objects, use.nameFor(replica))))
                        .toList());
    }

    private boolean awaitsVolume(ClusterObjects objects, String claim) {
        return objects.claim(template().namespace() + "/" + claim)
                .filter(found -> found.state() == ClaimFact.State.BOUND
                        && objects.volume(found.spec().volumeName()).isEmpty())
                .isPresent();
    }

    Ledger.Held held(ClusterModel cluster) {
        return new Ledger.Held(owner, pod(cluster), missing(cluster), assumed == null ? List.of() : assumed.nodes());
    }

    Resources taken() {
        return assumed == null ? Resources.NONE : assumed.taken();
    }

    /** Takes all its assumed pods off their nodes, and remembers those nodes. */
    void forgetAll() {
        if (assumed != null) {
            planned = new ArrayList<>(assumed.nodes());
            assumed.close();
            assumed = null;
        }
    }

    /** One of its pods has been bound to this node, so a pod assumed on the same node is the one to forget. */
    void boundOn(String node) {
        if (assumed != null && hasIndependentPods()) {
            assumed.forget(node);
        } else {
            forgetAll();
            planned.remove(node);
        }
    }

    boolean isForgotten() {
        return assumed == null;
    }

    /** Whether one assumed pod can be forgotten without affecting where the others fit. */
    boolean hasIndependentPods() {
        return !template().peers().canBeMetByArrivals() && template().claims().isEmpty();
    }

    /** Forgets its pods on a node for as long as the node is overcommitted. Returns whether it forgot any. */
    boolean yieldOn(String node, ClusterModel cluster) {
        int slot = cluster.nodes().slotOf(node);
        boolean yielded = false;
        while (assumed != null
                && slot >= 0
                && cluster.nodes()
                        .resources()
                        .isOvercommitted(slot, assumed.shape().requests())
                && assumed.uses(node)) {
            yielded = true;
            if (hasIndependentPods()) {
                assumed.forget(node);
            } else {
                forgetAll();
            }
        }
        return yielded;
    }

    /** Forgets the assumed pods that are no longer missing. Returns whether there were any. */
    boolean dropSurplus(ClusterModel cluster) {
        int missing = missing(cluster);
        if (assumed == null || assumed.size() <= missing) {
            return false;
        }
        if (hasIndependentPods()) {
            assumed.trimTo(missing);
        } else {
            forgetAll();
        }
        return true;
    }

    /** Assumes pods on the planned nodes without running the filters. The plan must be for the cluster as it is now. */
    void assumeAsPlanned(ClusterModel cluster) {
        assumed = new AssumedPods(cluster, pod(cluster));
        planned.stream().limit(missing(cluster)).forEach(assumed::assume);
    }

    /**
     * Assumes the missing pods on their previous nodes, where they still fit. Returns whether it got all of those
     * places back.
     */
    boolean assumeOnPreviousNodes(ClusterModel cluster) {
        assumed = new AssumedPods(cluster, pod(cluster));
        assumed.tryNodes(planned, missing(cluster));
        return assumed.size() == planned.size();
    }

    int assumedCount() {
        return assumed == null ? 0 : assumed.size();
    }

    /** Forgets all but the first {@code count} assumed pods. */
    void keepOnly(int count, ClusterModel cluster) {
        if (assumed != null && hasIndependentPods()) {
            assumed.trimTo(count);
            return;
        }
        forgetAll();
        planned.subList(count, planned.size()).clear();
        assumeAsPlanned(cluster);
    }

    boolean isFullyAssumed(ClusterModel cluster) {
        return assumed != null && assumed.size() == missing(cluster);
    }

    /**
     * Assumes the remaining pods wherever they fit, and returns whether any did. A pod that fits nowhere holds no room
     * until some comes free.
     */
    boolean assumeRest(ClusterModel cluster) {
        int before = requireNonNull(assumed).size();
        assumed.fillTo(missing(cluster), 0);
        return assumed.size() > before;
    }
}
