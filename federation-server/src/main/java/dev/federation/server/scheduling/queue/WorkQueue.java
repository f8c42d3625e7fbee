package dev.federation.server.scheduling.queue;

import dev.federation.server.scheduling.Decision;
import dev.federation.server.scheduling.Rejection;
import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The requests that have no cluster yet. One that fits nowhere is parked: it blocks nothing, and is tried again only
 * when a cluster changes in a way that could help it, and only against that cluster.
 */
public final class WorkQueue {
    private final Map<Likeness, Line> lines = new LinkedHashMap<>();
    private final Map<UUID, Entry> entries = new HashMap<>();
    private final Turns awake = new Turns();
    /** By cluster name: the kinds of rejection that are in doubt. */
    private final Map<String, Set<Rejection.Cause>> doubts = new HashMap<>();

    private record Entry(Request request, Line line) {}

    /** Decides, and takes the outcomes. It may offer, withdraw and wake while it takes one. */
    public interface Listener {
        /** Among the clusters that are not already known to reject the request. */
        Decision decide(Request request, Predicate<Cluster> untried);

        /** The request has left the queue. Its room must be in the ledger when this returns. */
        void placed(Request request, Decision.Chosen decision);

        void parked(UUID request, String why);
    }

    /** Whether {@link #drain} has anything to do. */
    public boolean isRestless() {
        return !awake.isEmpty() || !doubts.isEmpty();
    }

    /** Adds the request, or replaces an earlier form of it. */
    public void offer(Request request) {
        Entry known = entries.get(request.id());
        if (known == null || !known.request().equals(request)) {
            withdraw(request.id());
            join(request, Likeness.of(request, false));
        }
    }

    public void withdraw(UUID id) {
        Entry entry = entries.remove(id);
        if (entry == null) {
            return;
        }
        Line line = entry.line();
        boolean wasAwake = awake.remove(line);
        line.requests.remove(entry.request());
        line.untold.remove(id);
        if (line.requests.isEmpty()) {
            lines.remove(line.likeness);
        } else if (wasAwake) {
            awake.add(line);
        }
    }

    /** Something about the cluster has changed that could undo rejections with these causes. */
    public void wake(String cluster, Rejection.Cause... causes) {
        if (!lines.isEmpty()) {
            Collections.addAll(
                    doubts.computeIfAbsent(cluster, unused -> EnumSet.noneOf(Rejection.Cause.class)), causes);
        }
    }

    /** The cluster is new, gone, or changed in any way. */
    public void wakeAll(String cluster) {
        wake(cluster, Rejection.Cause.values());
    }

    /** Places what fits and parks the rest, but makes no more than this many decisions. */
    public void drain(int maxDecisions, Listener listener) {
        rouse();
        for (int decisions = 0; decisions < maxDecisions && !awake.isEmpty(); decisions++) {
            Line line = awake.next();
            Request request = line.first();
            Decision decision = listener.decide(request, cluster -> !line.rejections.containsKey(cluster.name()));
            if (decision instanceof Decision.Chosen chosen) {
                withdraw(request.id());
                listener.placed(request, chosen);
            } else if (decision instanceof Decision.Nowhere nowhere) {
                park(line, nowhere.rejections()).announce(listener::parked);
            }
        }
    }

    /** Instead of {@link #drain}, for a server that places nothing: names the requests that are new since last time. */
    public void holdBack(Consumer<UUID> listener) {
        doubts.clear();
        while (!awake.isEmpty()) {
            Line line = awake.next();
            awake.remove(line);
            line.takeUntold().forEach(listener);
        }
    }

    /**
     * Returns the line that is now asleep. A request that fails by its names leaves its line, so as not to block it.
     */
    private Line park(Line line, Map<String, Rejection> rejections) {
        Line parked = line;
        if (line.likeness.alone() == null
                && rejections.values().stream().anyMatch(rejection -> rejection.cause() == Rejection.Cause.NAMES)) {
            Request request = line.first();
            withdraw(request.id());
            parked = join(request, Likeness.of(request, true));
            parked.rejections.putAll(line.rejections);
        }
        parked.rejections.putAll(rejections);
        awake.remove(parked);
        return parked;
    }

    private Line join(Request request, Likeness likeness) {
        Line line = lines.computeIfAbsent(likeness, Line::new);
        if (!line.requests.isEmpty()) {
            awake.remove(line);
        }
        line.requests.add(request);
        line.untold.add(request.id());
        awake.add(line);
        entries.put(request.id(), new Entry(request, line));
        return line;
    }

    private void rouse() {
        doubts.forEach((cluster, causes) -> {
            for (Line line : lines.values()) {
                // Service affinity looks across the fleet, so what happens to peers in one cluster bears on all.
                boolean peersMoved = causes.contains(Rejection.Cause.PEERS)
                        && !line.likeness.placement().serviceAffinity().isEmpty();
                if (peersMoved && line.rejections.values().removeIf(known -> known.cause() == Rejection.Cause.PEERS)) {
                    awake.add(line);
                }
                Rejection rejection = line.rejections.get(cluster);
                if (rejection == null || causes.contains(rejection.cause())) {
                    line.rejections.remove(cluster);
                    awake.add(line);
                }
            }
        });
        doubts.clear();
    }
}
