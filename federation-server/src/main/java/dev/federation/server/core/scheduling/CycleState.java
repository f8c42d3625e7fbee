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
 * The fits that one decision has made so far. A decision that proves costly can be paused before any fit. It is then
 * started again in a later turn, and is given the earlier answers until it gets to where it was.
 *
 * <p>Those answers may be out of date by then. A misfit is put right by the change that outdated it, which wakes the
 * ticket again. A fit must be made anew before anything is placed on it.
 */
public final class CycleState {
    /** A fit of up to this {@link RequestSize} costs about as much as asking the cluster anything at all. */
    private static final int SMALL_FIT = 32;

    /** A decision is costly once its fits have passed {@link #SMALL_FIT} by this much in all. */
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

    record FitKey(int revision, String cluster, ClusterOverrides cut, boolean scaled, boolean explained) {}

    /** The number counts the probes of one cluster, since each builds on those before it. */
    record ProbeKey(int revision, String cluster, int number, String runnable, int replicas) {}

    /** Unwinds a decision whose time is up. It leaves every cluster as it was. */
    public static final class Paused extends RuntimeException {
        private static final long serialVersionUID = 1;

        Paused() {
            super(null, null, false, false);
        }
    }

    /** Whether a decision that fits this once is costly. */
    public static boolean isCostly(PlacementRequest request) {
        return RequestSize.of(request) - SMALL_FIT > COSTLY;
    }

    public boolean isCostly() {
        return costly;
    }

    /** The work that its fits have taken, in {@linkplain NodeTable#steps() steps}. */
    public long steps() {
        return steps;
    }

    /** Starts a turn. Once the decision is costly, the supplier is asked before each fit. */
    public void resume(BooleanSupplier hasTime) {
        hasTimeLeft = hasTime;
        oldFits |= fits.values().stream().anyMatch(Fit.Fits.class::isInstance);
    }

    /**
     * Forgets the fits that succeeded in earlier turns, and lets the decision run to its end. Returns whether there
     * were any, so that it must be made again.
     */
    public boolean dropOldFits() {
        hasTimeLeft = () -> true;
        boolean dropped = oldFits && fits.values().removeIf(Fit.Fits.class::isInstance);
        oldFits = false;
        return dropped;
    }

    /** By cluster name, when it was first tried. */
    public Map<String, QueueingHints.Mark> marks() {
        return marks;
    }

    /** The cluster is known to have changed. */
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

    /** Makes a fit, or throws {@link Paused} if that has to wait. */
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
