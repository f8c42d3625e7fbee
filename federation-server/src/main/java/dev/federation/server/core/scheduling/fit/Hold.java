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
    /** Where its pods sat before they were lifted, and would rather sit again. */
    private List<String> planned;

    private @Nullable AssumedPods assumed;

    /** When it began, in the count of its cluster's {@link QueueingHints}. */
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

    /** The first of its missing pods, which are taken to be the last ones. */
    IncomingPod pod(ClusterModel cluster) {
        int first = wanted.count() - missing(cluster);
        return Admission.admit(withoutAwaitedVolumes(cluster.objects(), first), cluster.objects())
                .numbered(first);
    }

    /** A PVC can be heard of as bound before its volume is. Its pods must keep their room in that moment. */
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

    /** Takes its pods off their nodes, remembering which. */
    void forgetAll() {
        if (assumed != null) {
            planned = new ArrayList<>(assumed.nodes());
            assumed.close();
            assumed = null;
        }
    }

    /** One of its pods was bound here, so this seat is the one to give up. */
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

    /** Whether one of its pods can give up its seat with no bearing on the seats of the others. */
    boolean hasIndependentPods() {
        return !template().peers().canBeMetByArrivals() && template().claims().isEmpty();
    }

    /** Gives up seats on a node for as long as that lacks room for them. Returns whether it gave up any. */
    boolean yieldOn(String node, ClusterModel cluster) {
        int slot = cluster.nodes().slotOf(node);
        boolean gaveWay = false;
        while (assumed != null
                && slot >= 0
                && cluster.nodes()
                        .resources()
                        .isOvercommitted(slot, assumed.shape().requests())
                && assumed.uses(node)) {
            gaveWay = true;
            if (hasIndependentPods()) {
                assumed.forget(node);
            } else {
                forgetAll();
            }
        }
        return gaveWay;
    }

    /** Gives up the seats that it no longer needs. Returns whether there were any. */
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

    /** Takes the planned seats unchecked. For a plan that was made against the cluster as it is now. */
    void assumeAsPlanned(ClusterModel cluster) {
        assumed = new AssumedPods(cluster, pod(cluster));
        planned.stream().limit(missing(cluster)).forEach(assumed::assume);
    }

    /** Takes back those of its earlier seats that it still needs and that still fit. Returns whether that is all. */
    boolean assumeOnPreviousNodes(ClusterModel cluster) {
        assumed = new AssumedPods(cluster, pod(cluster));
        assumed.tryNodes(planned, missing(cluster));
        return assumed.size() == planned.size();
    }

    int assumedCount() {
        return assumed == null ? 0 : assumed.size();
    }

    /** Gives up all but its first seats. */
    void keepOnly(int seats, ClusterModel cluster) {
        if (assumed != null && hasIndependentPods()) {
            assumed.trimTo(seats);
            return;
        }
        forgetAll();
        planned.subList(seats, planned.size()).clear();
        assumeAsPlanned(cluster);
    }

    boolean isFullyAssumed(ClusterModel cluster) {
        return assumed != null && assumed.size() == missing(cluster);
    }

    /** Seats the rest where they fit, and returns whether any did. The others hold nothing until room comes free. */
    boolean assumeRest(ClusterModel cluster) {
        int before = requireNonNull(assumed).size();
        assumed.fillTo(missing(cluster), 0);
        return assumed.size() > before;
    }
}
