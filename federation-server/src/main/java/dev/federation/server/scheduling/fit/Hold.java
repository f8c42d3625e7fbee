package dev.federation.server.scheduling.fit;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodTemplate;
import dev.federation.server.scheduling.admission.Admission;
import dev.federation.server.scheduling.model.ClusterModel;
import dev.federation.server.scheduling.model.IncomingPod;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The room kept for the pods of one runnable that are wanted and not bound yet. */
final class Hold {
    private final PodFact.Owner owner;
    private final PodTemplate template;
    private int wanted;
    /** Where its pods sat before they were lifted, and would rather sit again. */
    private List<String> planned;

    private @Nullable Seating seating;

    /** The template is as it was written: it is admitted anew each time, since the cluster's rules may change. */
    Hold(PodFact.Owner owner, PodTemplate template, int wanted, List<String> planned) {
        this.owner = owner;
        this.template = template;
        this.wanted = wanted;
        this.planned = new ArrayList<>(planned);
    }

    PodTemplate template() {
        return template;
    }

    int wanted() {
        return wanted;
    }

    void want(int pods) {
        wanted = pods;
    }

    int missing(ClusterModel cluster) {
        return Math.max(0, wanted - cluster.livePods(owner).size());
    }

    /** The first of its missing pods, which are taken to be the last ones. */
    IncomingPod pod(ClusterModel cluster) {
        return Admission.admit(template, cluster.catalog()).numbered(wanted - missing(cluster));
    }

    Ledger.Held held(ClusterModel cluster) {
        return new Ledger.Held(owner, pod(cluster), missing(cluster), seating == null ? List.of() : seating.nodes());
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
        int missing = missing(cluster);
        for (int i = 0; i < planned.size() && seating.size() < missing; i++) {
            seating.tryNode(planned.get(i));
        }
    }

    /** Seats the rest wherever they fit. Those that fit nowhere hold nothing until room comes free. */
    void sitAnywhere(ClusterModel cluster) {
        requireNonNull(seating).fillTo(missing(cluster), 0);
    }
}
