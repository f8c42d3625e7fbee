package dev.federation.server.scheduling.fit;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Resources;
import dev.federation.server.scheduling.admission.Admission;
import dev.federation.server.scheduling.model.ClusterModel;
import dev.federation.server.scheduling.model.IncomingPod;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The room kept for the pods of one runnable that are wanted and not bound yet. */
final class Hold {
    private final PodFact.Owner owner;
    private Wanted wanted;
    /** Where its pods sat before they were lifted, and would rather sit again. */
    private List<String> planned;

    private @Nullable Seating seating;

    Hold(PodFact.Owner owner, Wanted wanted, List<String> planned) {
        this.owner = owner;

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
        return Admission.admit(template(), cluster.catalog()).numbered(wanted.count() - missing(cluster));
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
        lift();
        planned.remove(node);
    }

    /** Takes the planned seats unchecked. For a plan that was made against the cluster as it is now. */
    void sitAsPlanned(ClusterModel cluster) {
        seating = new Seating(cluster, pod(cluster));
        planned.stream().limit(missing(cluster)).forEach(seating::seat);
    }

    /** Takes back those of its earlier seats that it still needs and that still fit. */
    void sitWhereItSat(ClusterModel cluster) {
        seating = new Seating(cluster, pod(cluster));
        seating.tryNodes(planned, missing(cluster));
    }

    int seats() {
        return seating == null ? 0 : seating.size();
    }

    /** Gives up all but its first seats. */
    void keepOnly(int seats, ClusterModel cluster) {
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
