package dev.federation.server.core.scheduling;

import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.fit.Fit;
import dev.federation.server.core.scheduling.fit.QueueingHints;
import dev.federation.server.core.scheduling.model.NodeTable;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * The fits that one scheduling decision has made so far. A decision that proves costly can be paused before any fit. It
 * is restarted in a later turn of the loop, and gets the cached results until it reaches the point where it paused.
 *
 * <p>A cached result may be out of date by then. A stale failure is harmless, because the change that outdated it wakes
 * the workload again. A stale success must be computed again before anything is placed on it.
 */
public final class CycleState {
    /** A fit of up to this {@link RequestSize} costs little more than the fixed overhead of any fit. */
    private static final int SMALL_FIT = 32;

    /** A decision is costly once the amounts by which its fits exceed {@link #SMALL_FIT} add up to more than this. */
    private static final int COSTLY = 500;

    private static final int STEPS_OF_ANY_FIT = 16;

    private final Map<FitKey, Fit> fits = new HashMap<>();
    private final Map<ProbeKey, Integer> probes = new HashMap<>();
    private final Map<String, QueueingHints.Mark> marks = new HashMap<>();

    private BooleanSupplier hasTimeLeft = () -> true;
    private long spent;
    private long steps;
    private boolean costly;
    private boolean oldFits;

    record FitKey(int revision, String cluster, ClusterOverrides overrides, boolean scaled, boolean explained) {}

    /**
     * A probe asks whether some number of replicas fits. {@code number} is its position among the probes of one
     * cluster, because each probe builds on those before it.
     */
    record ProbeKey(int revision, String cluster, int number, String runnable, int replicas) {}

    /** Thrown to pause a decision whose time is up. Every cluster is left unchanged. */
    public static final class Paused extends RuntimeException {
        private static final long serialVersionUID = 1;

        Paused() {
            super(null, null, false, false);
        }
    }

    /** Whether a single fit of this request makes a decision costly. */
    public static boolean isCostly(PlacementRequest request) {
        return RequestSize.of(request) - SMALL_FIT > COSTLY;
    }

    public boolean isCostly() {
        return costly;
    }

    /** The work that the fits have taken, in {@linkplain NodeTable#steps() steps}. */
    public long steps() {
        return steps;
    }

    /** Starts or resumes the decision. Once the decision is costly, {@code hasTime} is asked before each fit. */
    public void resume(BooleanSupplier hasTime) {
        hasTimeLeft = hasTime;
        oldFits |= fits.values().stream().anyMatch(Fit.Fits.class::isInstance);
    }

    /**
     * Forgets the successful fits if some date from earlier turns, and lets the decision run on without pausing.
     * Returns whether it forgot any, in which case the caller must decide again.
     */
    public boolean dropOldFits() {
        hasTimeLeft = () -> true;
        boolean dropped = oldFits && fits.values().removeIf(Fit.Fits.class::isInstance);
        oldFits = false;
        return dropped;
    }

    /** By cluster name, when this decision tried the cluster. */
    public Map<String, QueueingHints.Mark> marks() {
        return marks;
    }

    /** Drops the cached results for a cluster that is known to have changed. */
    public void forget(Cluster cluster) {
        fits.keySet().removeIf(key -> key.cluster().equals(cluster.name()));
        probes.clear();
    }

    Fit fit(FitKey key, Supplier<Fit> work) {
        return cached(fits, key, work);
    }

    int probe(ProbeKey key, Supplier<Integer> work) {
        return cached(probes, key, work);
    }

    /** Runs a fit and counts its cost, or throws {@link Paused} if the decision is out of time. */
    <T> T spendOn(PlacementRequest request, Cluster cluster, Supplier<T> fit) {
        long more = Math.max(0, RequestSize.of(request) - SMALL_FIT);
        costly |= spent + more > COSTLY;
        if (costly && !hasTimeLeft.getAsBoolean()) {
            throw new Paused();
        }
        spent += more;
        QueueingHints.Mark mark = cluster.ledger().queueingHints().mark(request.namespace(), request.podSets());
        marks.merge(cluster.name(), mark, QueueingHints.Mark::and);
        NodeTable nodes = cluster.ledger().model().nodes();
        long before = nodes.steps();
        T answer = fit.get();
        steps += STEPS_OF_ANY_FIT + more + nodes.steps() - before;
        return answer;
    }

    private static <K, V> V cached(Map<K, V> answers, K key, Supplier<V> work) {
        V answer = answers.get(key);
        if (answer == null) {
            answer = work.get();
            answers.put(key, answer);
        }
        return answer;
    }
}
