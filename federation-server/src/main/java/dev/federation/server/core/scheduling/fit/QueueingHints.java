package dev.federation.server.core.scheduling.fit;

import dev.federation.api.facts.AffinityTerm;
import dev.federation.api.facts.PodSet;
import dev.federation.api.label.LabelSelector;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Says whether anything has happened in a cluster that could help pods which failed to fit it earlier, like
 * kube-scheduler's queueing hints. A pod that arrived after the failure frees only the room that it took itself, so its
 * arrival and removal help only pods that depend on it as a peer. Time is a counter of changes.
 */
public final class QueueingHints {
    /** Past this many entries, the oldest are merged. That errs towards saying that a change could help. */
    private static final int MAX_ENTRIES = 1024;

    /** Maps the time at which room was freed to the time at which it had been taken. Keys and values both increase. */
    private final NavigableMap<Long, Long> freed = new TreeMap<>();

    /** By namespace, when its pods, holds, quotas, PVCs or Services last changed. */
    private final Map<String, Long> namespaces = new HashMap<>();

    private long now;
    private long anyNamespaceAt;
    private long storageAt;
    private long everythingAt;

    /**
     * The first and the last time at which some pods were tried, and what those pods depend on.
     *
     * @param seeksOthers whether the pods have affinity to pods of other namespaces
     */
    public record Mark(long first, long last, String namespace, boolean mountsClaims, boolean seeksOthers) {
        /** A mark that covers this try and a later one. */
        public Mark and(Mark later) {
            return new Mark(
                    first, later.last, namespace, mountsClaims || later.mountsClaims, seeksOthers || later.seeksOthers);
        }
    }

    public Mark mark(String namespace, List<PodSet> podSets) {
        boolean mountsClaims = false;
        boolean seeksOthers = false;
        for (PodSet pods : podSets) {
            mountsClaims |= !pods.template().claims().isEmpty();
            seeksOthers |= seeksOtherNamespaces(pods);
        }
        return new Mark(now, now, namespace, mountsClaims, seeksOthers);
    }

    public boolean couldHelp(Mark tried) {
        long since = tried.first();
        Map.Entry<Long, Long> oldest = freed.higherEntry(since);
        return everythingAt > since
                || (oldest != null && oldest.getValue() <= tried.last())
                || namespaces.getOrDefault(tried.namespace(), 0L) > since
                || (storageAt > since && tried.mountsClaims())
                || (anyNamespaceAt > since && tried.seeksOthers());
    }

    /** Nodes, or the rules for pods, have changed. */
    void changedEverything() {
        everythingAt = ++now;
        freed.clear();
        namespaces.clear();
    }

    /** Records a change in the namespace, and returns its time. */
    long changedIn(String namespace) {
        if (namespaces.size() >= MAX_ENTRIES && !namespaces.containsKey(namespace)) {
            changedEverything();
        }
        anyNamespaceAt = ++now;
        namespaces.put(namespace, now);
        return now;
    }

    void changedStorage() {
        storageAt = ++now;
    }

    /** A pod or a hold has freed room that it took at {@code takenAt}. */
    void freed(String namespace, long takenAt) {
        changedIn(namespace);
        while (!freed.isEmpty() && freed.lastEntry().getValue() >= takenAt) {
            freed.pollLastEntry();
        }
        freed.put(now, takenAt);
        if (freed.size() > MAX_ENTRIES) {
            long oldest = freed.pollFirstEntry().getValue();
            freed.put(freed.firstKey(), oldest);
        }
    }

    private static boolean seeksOtherNamespaces(PodSet pods) {
        for (AffinityTerm term : pods.template().peers().affinity()) {
            if (!term.namespaceSelector().equals(LabelSelector.NOTHING)
                    || !term.namespaces().stream().allMatch(pods.template().namespace()::equals)) {
                return true;
            }
        }
        return false;
    }
}
