package dev.federation.server.scheduling.fit;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.PodFact;
import dev.federation.server.scheduling.model.ClusterModel;
import dev.federation.server.scheduling.model.IncomingPod;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The room kept for the pods of one runnable that are wanted and not bound yet. */
final class Hold {
    private final PodFact.Owner owner;
    private final IncomingPod pod;
    private int wanted;
    /** Where its pods sat before they were lifted, and would rather sit again. */
    private List<String> planned;

    private @Nullable Seating seating;

    Hold(PodFact.Owner owner, IncomingPod pod, int wanted, List<String> planned) {
        this.owner = owner;
        this.pod = pod;
        this.wanted = wanted;
        this.planned = new ArrayList<>(planned);
    }

    IncomingPod pod() {
        return pod;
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
        seating = new Seating(cluster, pod);
        planned.stream().limit(missing(cluster)).forEach(seating::seat);
    }

    /** Takes back those of its earlier seats that it still needs and that still fit. */
    void sitWhereItSat(ClusterModel cluster) {
        seating = new Seating(cluster, pod);
        int missing = missing(cluster);
        for (int i = 0; i < planned.size() && seating.size() < missing; i++) {
            seating.tryNode(planned.get(i));
        }
    }

    /** Seats the rest wherever they fit. Those that fit nowhere hold nothing until room comes free. */
    void sitAnywhere(ClusterModel cluster) {
        requireNonNull(seating).fillTo(missing(cluster));
    }
}
