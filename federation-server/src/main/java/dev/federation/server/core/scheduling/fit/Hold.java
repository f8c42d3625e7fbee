package dev.federation.server.core.scheduling.fit;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.ClaimFact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Resources;
import dev.federation.server.core.scheduling.admission.Admission;
import dev.federation.server.core.scheduling.model.Catalog;
import dev.federation.server.core.scheduling.model.ClusterModel;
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

    private @Nullable Seating seating;

    /** When it began, in the count of its cluster's {@link ChangeLog}. */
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
        return Admission.admit(withoutAwaitedVolumes(cluster.catalog(), first), cluster.catalog())
                .numbered(first);
    }

    /** A PVC can be heard of as bound before its volume is. Its pods must keep their room in that moment. */
    private PodTemplate withoutAwaitedVolumes(Catalog catalog, int first) {
        if (template().claims().isEmpty()) {
            return template();
        }
        return template()
                .mounting(template().claims().stream()
                        .filter(use -> IntStream.range(first, use.perPod() ? wanted.count() : first + 1)
                                .noneMatch(replica -> awaitsVolume(catalog, use.nameFor(replica))))
                        .toList());
    }

    private boolean awaitsVolume(Catalog catalog, String claim) {
        return catalog.claim(template().namespace() + "/" + claim)
                .filter(found -> found.state() == ClaimFact.State.BOUND
                        && catalog.volume(found.spec().volumeName()).isEmpty())
                .isPresent();
    }

    Ledger.Held held(ClusterModel cluster) {
        return new Ledger.Held(owner, pod(cluster), missing(cluster), seating == null ? List.of() : seating.nodes());
    }

    Resources taken() {
        return seating == null ? Resources.NONE : seating.taken();
    }

    /** Takes its pods off their nodes, remembering which. */
    void lift() {
        if (seating != null) {
            planned = new ArrayList<>(seating.nodes());
            seating.close();
            seating = null;
        }
    }

    /** One of its pods was bound here, so this seat is the one to give up. */
    void boundOn(String node) {
        if (seating != null && hasIndependentPods()) {
            seating.unseat(node);
        } else {
            lift();
            planned.remove(node);
        }
    }

    boolean isLifted() {
        return seating == null;
    }

    /** Whether one of its pods can give up its seat with no bearing on the seats of the others. */
    boolean hasIndependentPods() {
        return !template().peers().canBeMetByArrivals() && template().claims().isEmpty();
    }

    /** Gives up seats on a node for as long as that lacks room for them. Returns whether it gave up any. */
    boolean makeWayOn(String node, ClusterModel cluster) {
        int slot = cluster.nodes().slotOf(node);
        boolean gaveWay = false;
        while (seating != null
                && slot >= 0
                && cluster.nodes().room().isOvercommitted(slot, seating.shape().requests())
                && seating.uses(node)) {
            gaveWay = true;
            if (hasIndependentPods()) {
                seating.unseat(node);
            } else {
                lift();
            }
        }
        return gaveWay;
    }

    /** Gives up the seats that it no longer needs. Returns whether there were any. */
    boolean dropSurplus(ClusterModel cluster) {
        int missing = missing(cluster);
        if (seating == null || seating.size() <= missing) {
            return false;
        }
        if (hasIndependentPods()) {
            seating.trimTo(missing);
        } else {
            lift();
        }
        return true;
    }

    /** Takes the planned seats unchecked. For a plan that was made against the cluster as it is now. */
    void sitAsPlanned(ClusterModel cluster) {
        seating = new Seating(cluster, pod(cluster));
        planned.stream().limit(missing(cluster)).forEach(seating::seat);
    }

    /** Takes back those of its earlier seats that it still needs and that still fit. Returns whether that is all. */
    boolean sitWhereItSat(ClusterModel cluster) {
        seating = new Seating(cluster, pod(cluster));
        seating.tryNodes(planned, missing(cluster));
        return seating.size() == planned.size();
    }

    int seats() {
        return seating == null ? 0 : seating.size();
    }

    /** Gives up all but its first seats. */
    void keepOnly(int seats, ClusterModel cluster) {
        if (seating != null && hasIndependentPods()) {
            seating.trimTo(seats);
            return;
        }
        lift();
        planned.subList(seats, planned.size()).clear();
        sitAsPlanned(cluster);
    }

    boolean isSeated(ClusterModel cluster) {
        return seating != null && seating.size() == missing(cluster);
    }

    /** Seats the rest where they fit, and returns whether any did. The others hold nothing until room comes free. */
    boolean sitAnywhere(ClusterModel cluster) {
        int before = requireNonNull(seating).size();
        seating.fillTo(missing(cluster), 0);
        return seating.size() > before;
    }
}
